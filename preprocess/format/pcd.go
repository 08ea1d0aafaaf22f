package format

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// isPCD looks for a FIELDS line among the header lines that start the file.
func isPCD(data []byte) bool {
	s := scanner{data: start(data, sniffed)}
	for s.skipComments() {
		switch lowered(s.word()) {
		case "fields", "columns":
			return true
		case "version", "width", "height", "viewpoint", "points":
			s.restOfLine()
		default:
			return false
		}
	}
	return hasPrefixFold(data, "# .pcd")
}

func (d *decoder) readPCD(data []byte) error {
	d.shape.Format = "pcd"
	s := &scanner{data: data}
	t, err := d.readPCDHeader(s)
	if err != nil {
		return err
	}
	switch encoding := lowered(s.word()); encoding {
	case "ascii":
		s.restOfLine()
		if err := d.startPoints(t, t.textRoom(s.rest())); err != nil {
			return err
		}
		return d.readText(t, s)
	case "binary":
		return d.readBinaryPoints(t, s.payload())
	case "binary_compressed":
		return d.readCompressedPCD(t, s.payload())
	default:
		return s.broken("DATA is %s, not ascii, binary or binary_compressed", quote(encoding))
	}
}

// readPCDHeader stops after the keyword DATA.
func (d *decoder) readPCDHeader(s *scanner) (*table, error) {
	t := &table{name: "point"}
	width, height, points := 0, 1, -1
	for s.skipComments() {
		var err error
		switch keyword := lowered(s.word()); keyword {
		case "fields", "columns":
			for t.fields = nil; !s.atLineEnd() && len(t.fields) < mostFields; {
				t.fields = append(t.fields, field{name: lowered(s.word()), scalar: scalar{kind: 'f', size: 4}, repeat: 1, role: roleNone})
			}
		case "size", "type", "count":
			for i := 0; i < len(t.fields) && err == nil; i++ {
				err = t.fields[i].readPCDAttribute(keyword, s)
			}
		case "width":
			width, err = s.count()
		case "height":
			height, err = s.count()
		case "points":
			points, err = s.count()
		case "data":
			if t.rows = points; points < 0 {
				t.rows = int(min(float64(width)*float64(height), 1<<40))
			}
			t.fields = slices.DeleteFunc(t.fields, func(f field) bool { return f.repeat == 0 })
			return t, d.checkHeader(s.pos)
		}
		s.restOfLine()
		if err := cmp.Or(err, d.checkHeader(s.pos)); err != nil {
			return nil, err
		}
	}
	return nil, truncated("the PCD header has no DATA line")
}

func (f *field) readPCDAttribute(keyword string, s *scanner) error {
	if keyword == "type" {
		word := s.word()
		if len(word) == 0 {
			return s.missing()
		}
		f.scalar.kind = word[0] | 0x20
		return nil
	}
	n, err := s.count()
	switch {
	case n > 1<<20:
		return s.broken("field %s has a %s of %d", quote(f.name), keyword, n)
	case keyword == "size":
		f.scalar.size = n
	default:
		f.repeat = n
	}
	return err
}

// readCompressedPCD reads two sizes and an LZF stream, which holds one whole field after another.
func (d *decoder) readCompressedPCD(t *table, data []byte) error {
	if t.rows == 0 {
		return d.startPoints(t, 0)
	}
	if len(data) < 8 {
		return truncated("it ends before its compressed points")
	}
	packed, size := int(binary.LittleEndian.Uint32(data)), int(binary.LittleEndian.Uint32(data[4:]))
	if data = data[8:]; packed > len(data) {
		return truncated("it declares %d compressed bytes and has %d", packed, len(data))
	}
	if size/t.rows != t.leastSize() { // PCL leaves padding out of the stream
		t.fields = slices.DeleteFunc(t.fields, func(f field) bool { return f.name == "_" })
	}
	if size/t.rows != t.leastSize() || size%t.rows != 0 || size > packed*lzfMostGrowth {
		return broken("%d compressed bytes that unpack to %d do not fit %d points of %d bytes", packed, size, t.rows, t.leastSize())
	}
	if err := d.startPoints(t, t.rows); err != nil {
		return err
	}
	stream := newLZF(data[:packed], size)
	for i := range t.fields {
		f := &t.fields[i]
		for done, total := 0, t.rows*f.size(); done < total; done += lzfPiece {
			piece, err := stream.next(min(lzfPiece, total-done))
			if err := cmp.Or(err, d.ctx.Err()); err != nil {
				return err
			}
			d.storeColumn(f, done/f.size(), (done+len(piece))/f.size(), piece, f.size())
		}
	}
	return nil
}
