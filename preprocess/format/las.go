package format

import "encoding/binary"

// Offsets in the public header block of LAS 1.0 to 1.4.
const (
	lasMinorVersion = 25
	lasPointsStart  = 96
	lasPointFormat  = 104
	lasRecordSize   = 105
	lasLegacyCount  = 107
	lasScales       = 131
	lasOffsets      = 155
	lasShortHeader  = 227
	lasCount        = 247 // from 1.4
)

// readLAS reads any point format: each starts with x, y and z as scaled 32-bit integers.
func (d *decoder) readLAS(data []byte) error {
	d.shape.Format = "las"
	le := binary.LittleEndian
	if len(data) < lasShortHeader {
		return truncated("it ends inside the LAS header")
	}
	if data[lasPointFormat]&0xc0 != 0 {
		return unsupported("LAZ (compressed LAS)", "run `laszip -i in.laz -o out.las` or `pdal translate in.laz out.las`")
	}
	first, size := int(le.Uint32(data[lasPointsStart:])), int(le.Uint16(data[lasRecordSize:]))
	if first > len(data) {
		return truncated("it ends before its points")
	}
	if first < lasShortHeader || size < 12 {
		return broken("the LAS header puts records of %d bytes at byte %d", size, first)
	}
	count := int(le.Uint32(data[lasLegacyCount:]))
	if data[lasMinorVersion] >= 4 && first >= lasCount+8 {
		count = max(count, int(min(le.Uint64(data[lasCount:]), 1<<40)))
	}
	t := xyzTable(count, scalar{kind: 'i', size: 4})
	t.fields = append(t.fields, field{scalar: scalar{size: 1}, repeat: size - 12, role: roleNone})
	if err := d.readBinaryPoints(t, data[first:]); err != nil {
		return err
	}
	var scale, offset [3]float64
	for axis := range 3 {
		double := scalar{kind: 'f', size: 8}
		scale[axis], offset[axis] = double.value(data[lasScales+8*axis:]), double.value(data[lasOffsets+8*axis:])
	}
	for i := range d.shape.Points {
		for axis := range 3 {
			v := &d.shape.Points[i][axis]
			*v = float64(*v*scale[axis]) + offset[axis] // the conversion forbids a fused multiply-add, so every CPU agrees
		}
	}
	return nil
}
