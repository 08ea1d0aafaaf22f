package format

import "slices"

// leastSize is the size of a binary record whose lists are empty.
func (t *table) leastSize() (size int) {
	for i := range t.fields {
		size += t.fields[i].size() + t.fields[i].length.size
	}
	return size
}

// binaryRoom is the most records that data can hold.
func (t *table) binaryRoom(data []byte) int {
	if size := t.leastSize(); size > 0 {
		return len(data) / size
	}
	return t.rows
}

// readBinaryPoints reads a table of points that starts data.
func (d *decoder) readBinaryPoints(t *table, data []byte) error {
	if err := d.startPoints(t, t.binaryRoom(data)); err != nil {
		return err
	}
	_, err := d.readBinary(t, data)
	return err
}

// readBinary reads the table that starts data, and returns what follows it.
func (d *decoder) readBinary(t *table, data []byte) ([]byte, error) {
	if room := t.binaryRoom(data); t.rows > room {
		return nil, tooFew(t.name, t.rows, room)
	}
	if slices.ContainsFunc(t.fields, func(f field) bool { return f.isList() }) {
		return d.readBinaryLists(t, data)
	}
	stride := t.leastSize()
	for from := 0; from < t.rows && stride > 0; from += chunk {
		offset := from * stride
		for i := range t.fields {
			d.storeColumn(&t.fields[i], from, min(from+chunk, t.rows), data[offset:], stride)
			offset += t.fields[i].size()
		}
		if err := d.ctx.Err(); err != nil {
			return nil, err
		}
	}
	return data[t.rows*stride:], nil
}

// storeColumn keeps one field of a range of rows, whose values lie stride bytes apart.
func (d *decoder) storeColumn(f *field, from, to int, data []byte, stride int) {
	if f.role <= roleZ {
		f.scalar.fillAxis(d.shape.Points[from:to], f.role, data, stride)
	} else if f.role == roleLabel {
		for row := from; row < to; row++ {
			d.store(row, f.role, f.scalar.value(data[(row-from)*stride:]))
		}
	}
}

// readBinaryLists is readBinary for records whose size varies.
func (d *decoder) readBinaryLists(t *table, data []byte) ([]byte, error) {
	var f *field
	pos := 0
	next := func() (float64, error) {
		pos += f.scalar.size
		return f.scalar.value(data[pos-f.scalar.size:]), nil
	}
	for row := range t.rows {
		for i := range t.fields {
			f = &t.fields[i]
			n := float64(f.repeat)
			if pos += f.length.size; f.isList() && pos <= len(data) {
				n = f.length.value(data[pos-f.length.size:])
			}
			if !(n >= 0) {
				return nil, broken("%s record %d has a list of length %v", quote(t.name), row, n)
			}
			if n*float64(f.scalar.size) > float64(len(data)-pos) {
				return nil, tooFew(t.name, t.rows, row)
			}
			switch f.role {
			case roleNone:
				pos += int(n) * f.scalar.size
			case roleFace, roleStrip:
				if err := d.storeList(f.role, int(n), next); err != nil {
					return nil, err
				}
			default:
				d.store(row, f.role, f.scalar.value(data[pos:]))
				pos += f.scalar.size
			}
		}
		if err := d.step(); err != nil {
			return nil, err
		}
	}
	return data[pos:], nil
}
