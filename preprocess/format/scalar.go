package format

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/x448/float16"
)

// scalar is the type of a binary number. The zero value is no type.
type scalar struct {
	kind      byte // 'i', 'u' or 'f', as NumPy and PCD name them
	size      int
	bigEndian bool
}

// numeric reports whether value can read the type.
func (t scalar) numeric() bool {
	integer := t.kind == 'i' || t.kind == 'u'
	return (integer || t.kind == 'f') && (t.size == 2 || t.size == 4 || t.size == 8) || integer && t.size == 1
}

// value reads the number that starts data.
func (t scalar) value(data []byte) float64 {
	var raw uint64
	switch t.size {
	case 1:
		raw = uint64(data[0])
	case 2:
		raw = uint64(binary.LittleEndian.Uint16(data))
	case 4:
		raw = uint64(binary.LittleEndian.Uint32(data))
	default:
		raw = binary.LittleEndian.Uint64(data)
	}
	unused := uint(64-8*t.size) & 63
	if t.bigEndian {
		raw = bits.ReverseBytes64(raw) >> unused
	}
	switch {
	case t.kind == 'i':
		return float64(int64(raw<<unused) >> unused)
	case t.kind == 'u':
		return float64(raw)
	case t.size == 4:
		return float64(math.Float32frombits(uint32(raw)))
	case t.size == 8:
		return math.Float64frombits(raw)
	default:
		return float64(float16.Frombits(uint16(raw)).Float32())
	}
}

// fillAxis reads one coordinate of each point from values that lie stride bytes apart.
func (t scalar) fillAxis(points [][3]float64, axis role, data []byte, stride int) {
	switch t {
	case scalar{kind: 'f', size: 4}:
		for i := range points {
			points[i][axis] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[i*stride:])))
		}
	case scalar{kind: 'f', size: 8}:
		for i := range points {
			points[i][axis] = math.Float64frombits(binary.LittleEndian.Uint64(data[i*stride:]))
		}
	default:
		for i := range points {
			points[i][axis] = t.value(data[i*stride:])
		}
	}
}
