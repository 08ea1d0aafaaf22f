package format

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
)

// WritePLY writes a shape as a binary PLY with every point and face in order, and every coordinate exact:
// as floats if they all fit, and otherwise as doubles. labels and faceLabels index classes, or are -1.
// Each that is not nil adds the properties label, red, green and blue to its element.
func WritePLY(w io.Writer, s *Shape, labels, faceLabels []int32, classes []string) error {
	if labels != nil && len(labels) != len(s.Points) || faceLabels != nil && len(faceLabels) != len(s.FaceEnds) {
		return fmt.Errorf("%d and %d labels do not fit %d points and %d faces", len(labels), len(faceLabels), len(s.Points), len(s.FaceEnds))
	}
	le := binary.LittleEndian
	out := bufio.NewWriterSize(w, 64<<10)
	double, long := needsDoubles(s), hasLongFace(s)
	record := plyHeaderFor(s, double, long, labels != nil, faceLabels != nil, classes)
	if _, err := out.Write(record); err != nil {
		return err
	}
	for i, p := range s.Points {
		record = record[:0]
		for _, v := range p {
			if double {
				record = le.AppendUint64(record, math.Float64bits(v))
			} else {
				record = le.AppendUint32(record, math.Float32bits(float32(v)))
			}
		}
		if _, err := out.Write(appendLabel(record, labels, i)); err != nil {
			return err
		}
	}
	for i := range s.FaceEnds {
		face := s.Face(i)
		if long {
			record = le.AppendUint32(record[:0], uint32(len(face)))
		} else {
			record = append(record[:0], byte(len(face)))
		}
		for _, corner := range face {
			record = le.AppendUint32(record, corner)
		}
		if _, err := out.Write(appendLabel(record, faceLabels, i)); err != nil {
			return err
		}
	}
	return out.Flush()
}

func plyHeaderFor(s *Shape, double, long, pointLabels, faceLabels bool, classes []string) []byte {
	const labelProperties = "property int label\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
	coordinate, length := "float", "uchar"
	if double {
		coordinate = "double"
	}
	if long {
		length = "uint"
	}
	h := []byte("ply\nformat binary_little_endian 1.0\n")
	for i, class := range classes {
		escaped := strconv.QuoteToASCII(class) // a PLY header is ASCII, and a name must not end its line
		h = fmt.Appendf(h, "comment label %d %s\n", i, escaped[1:len(escaped)-1])
	}
	h = fmt.Appendf(h, "element vertex %d\nproperty %[2]s x\nproperty %[2]s y\nproperty %[2]s z\n", len(s.Points), coordinate)
	if pointLabels {
		h = append(h, labelProperties...)
	}
	if len(s.FaceEnds) > 0 {
		h = fmt.Appendf(h, "element face %d\nproperty list %s int vertex_indices\n", len(s.FaceEnds), length)
		if faceLabels {
			h = append(h, labelProperties...)
		}
	}
	return append(h, "end_header\n"...)
}

func needsDoubles(s *Shape) bool {
	for i := range s.Points {
		for _, v := range &s.Points[i] {
			if float64(float32(v)) != v && !math.IsNaN(v) {
				return true
			}
		}
	}
	return false
}

func hasLongFace(s *Shape) bool {
	for i := range s.FaceEnds {
		if len(s.Face(i)) > math.MaxUint8 {
			return true
		}
	}
	return false
}

// palette holds red, green and blue for each label, in an order that keeps the first few far apart.
const palette = "\x3b\x82\xf6" + "\xf5\x9e\x0b" + "\x10\xb9\x81" + "\xef\x44\x44" + "\xa8\x55\xf7" + "\x22\xd3\xee" +
	"\xf4\x72\xb6" + "\xa3\xe6\x35" + "\x92\x5b\x2c" + "\xfd\xe0\x47" + "\x1e\x3a\x8a" + "\x0f\x76\x6e" +
	"\xfd\xba\x9c" + "\x9f\x12\x39" + "\xc4\xb5\xfd" + "\x6b\x7d\x1a"

// appendLabel adds a record's label and its colour, which is grey for -1.
func appendLabel(record []byte, labels []int32, i int) []byte {
	if labels == nil {
		return record
	}
	record = binary.LittleEndian.AppendUint32(record, uint32(labels[i]))
	if labels[i] < 0 {
		return append(record, 128, 128, 128)
	}
	at := 3 * int(labels[i]) % len(palette)
	return append(record, palette[at], palette[at+1], palette[at+2])
}
