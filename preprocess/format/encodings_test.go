package format

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
)

// encoding is one way to save a shape, written apart from the readers so that it can test them.
type encoding struct {
	name, format string
	faces        bool // it keeps faces
	soup         bool // it keeps only triangles, each with points of its own
	encode       func(*Shape) []byte
}

// encodings all keep coordinates that are multiples of 1/1024 and under 2048 exactly.
func encodings() []encoding {
	return []encoding{
		{name: "ply-text", format: "ply", faces: true, encode: func(s *Shape) []byte {
			return appendFaceRows(appendRows(plyStart(s, "ascii", "float"), s, "", " ", "\n"), s)
		}},
		{name: "ply-little", format: "ply", faces: true, encode: func(s *Shape) []byte {
			return appendBinaryFaces(appendFloats(plyStart(s, "binary_little_endian", "float"), s), s, binary.LittleEndian)
		}},
		{name: "ply-big-double", format: "ply", faces: true, encode: func(s *Shape) []byte {
			return appendBinaryFaces(pack(plyStart(s, "binary_big_endian", "double"), binary.BigEndian, s.Points), s, binary.BigEndian)
		}},
		{name: "pcd-text", format: "pcd", encode: func(s *Shape) []byte { return appendRows(pcdStart(s, "ascii"), s, "", " ", "\n") }},
		{name: "pcd-binary", format: "pcd", encode: func(s *Shape) []byte { return appendFloats(pcdStart(s, "binary"), s) }},
		{name: "pcd-compressed", format: "pcd", encode: func(s *Shape) []byte {
			var columns []byte
			for axis := range 3 {
				for _, p := range s.Points {
					columns = appendFloat(columns, p[axis])
				}
			}
			return appendLZF(pcdStart(s, "binary_compressed"), columns)
		}},
		{name: "stl-text", format: "stl", soup: true, encode: func(s *Shape) []byte {
			b := []byte("solid part\n")
			for i := 0; i < len(s.Points); i += 3 {
				b = append(b, "  facet normal 0 0 1\n    outer loop\n"...)
				b = appendRows(b, &Shape{Points: s.Points[i : i+3]}, "      vertex ", " ", "\n")
				b = append(b, "    endloop\n  endfacet\n"...)
			}
			return append(b, "endsolid part\n"...)
		}},
		{name: "stl-binary", format: "stl", soup: true, encode: func(s *Shape) []byte { return binarySTL("part", len(s.Points)/3, s) }},
		{name: "obj", format: "obj", faces: true, encode: func(s *Shape) []byte {
			b := appendRows([]byte("mtllib part.mtl\n"), s, "v ", " ", "\n")
			for i := range s.FaceEnds {
				b = append(b, 'f')
				for _, corner := range s.Face(i) {
					b = fmt.Appendf(b, " %d//1", corner+1)
				}
				b = append(b, '\n')
			}
			return b
		}},
		{name: "off", format: "off", faces: true, encode: func(s *Shape) []byte {
			return appendFaceRows(appendRows(fmt.Appendf(nil, "OFF\n%d %d 0\n", len(s.Points), len(s.FaceEnds)), s, "", " ", "\n"), s)
		}},
		{name: "npy", format: "npy", encode: func(s *Shape) []byte {
			return npy(fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, 3), }", len(s.Points)), s.Points)
		}},
		{name: "las", format: "las", encode: func(s *Shape) []byte { return las(s, 4) }},
		{name: "xyz", format: "xyz", encode: func(s *Shape) []byte { return appendRows(nil, s, "", " ", "\n") }},
		{name: "csv", format: "xyz", encode: func(s *Shape) []byte { return appendRows([]byte("name,x,y,z\r\n"), s, "p,", ",", "\r\n") }},
		{name: "json", format: "json", encode: func(s *Shape) []byte {
			return append(bytes.TrimSuffix(appendRows([]byte(`{"points": [`), s, "[", ", ", "],"), []byte(",")), "]}"...)
		}},
	}
}

func appendRows(b []byte, s *Shape, before, between, after string) []byte {
	for _, p := range s.Points {
		for axis, lead := range []string{before, between, between} {
			b = strconv.AppendFloat(append(b, lead...), p[axis], 'g', -1, 64)
		}
		b = append(b, after...)
	}
	return b
}

func appendFaceRows(b []byte, s *Shape) []byte {
	for i := range s.FaceEnds {
		b = strconv.AppendInt(b, int64(len(s.Face(i))), 10)
		for _, corner := range s.Face(i) {
			b = strconv.AppendInt(append(b, ' '), int64(corner), 10)
		}
		b = append(b, '\n')
	}
	return b
}

func appendFloat(b []byte, v float64) []byte {
	return binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(v)))
}

func appendFloats(b []byte, s *Shape) []byte {
	for _, p := range s.Points {
		b = appendFloat(appendFloat(appendFloat(b, p[0]), p[1]), p[2])
	}
	return b
}

func appendBinaryFaces(b []byte, s *Shape, order binary.AppendByteOrder) []byte {
	for i := range s.FaceEnds {
		b = append(b, byte(len(s.Face(i))))
		for _, corner := range s.Face(i) {
			b = order.AppendUint32(b, corner)
		}
	}
	return b
}

// pack appends values of fixed size.
func pack(b []byte, order binary.ByteOrder, values ...any) []byte {
	for _, v := range values {
		var err error
		if b, err = binary.Append(b, order, v); err != nil {
			panic(err)
		}
	}
	return b
}

func plyStart(s *Shape, encoding, number string) []byte {
	return fmt.Appendf(nil, "ply\nformat %s 1.0\nelement vertex %d\nproperty %[3]s x\nproperty %[3]s y\nproperty %[3]s z\n"+
		"element face %d\nproperty list uchar int vertex_indices\nend_header\n", encoding, len(s.Points), number, len(s.FaceEnds))
}

func pcdStart(s *Shape, encoding string) []byte {
	return fmt.Appendf(nil, "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"+
		"WIDTH %d\nHEIGHT 1\nPOINTS %[1]d\nDATA %s\n", len(s.Points), encoding)
}

// appendLZF appends the two sizes and a greedy LZF stream.
func appendLZF(b, data []byte) []byte {
	var out []byte
	var latest [1 << 16]int
	literals := 0 // where the bytes that no match covers start
	flush := func(to int) {
		for literals < to {
			n := min(32, to-literals)
			out = append(append(out, byte(n-1)), data[literals:literals+n]...)
			literals += n
		}
	}
	for i := 0; i+3 <= len(data); i++ {
		slot := &latest[uint16(int(data[i])*7919+int(data[i+1])*251+int(data[i+2]))]
		from, n := *slot, 0
		*slot = i
		for from < i && i-from <= lzfWindow && n < lzfLongest && i+n < len(data) && data[from+n] == data[i+n] {
			n++
		}
		if n < 3 {
			continue
		}
		flush(i)
		back := i - from - 1
		if out = append(out, byte(min(n-2, 7)<<5|back>>8)); n >= 9 {
			out = append(out, byte(n-9))
		}
		out = append(out, byte(back))
		literals, i = i+n, i+n-1
	}
	flush(len(data))
	return append(pack(b, binary.LittleEndian, uint32(len(out)), uint32(len(data))), out...)
}

func binarySTL(title string, count int, s *Shape) []byte {
	b := binary.LittleEndian.AppendUint32(fmt.Appendf(nil, "%-80s", title), uint32(count))
	for i := 0; i < len(s.Points); i += 3 {
		b = append(appendFloats(append(b, make([]byte, 12)...), &Shape{Points: s.Points[i : i+3]}), 0, 0)
	}
	return b
}

func npy(header string, values ...any) []byte {
	b := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)+1))
	return pack(append(b, header+"\n"...), binary.LittleEndian, values...)
}

// las writes version 1.minor, with a scale of 1/1024 and an offset of 100.
func las(s *Shape, minor byte) []byte {
	le := binary.LittleEndian
	b := append([]byte("LASF"), make([]byte, 371)...)
	b[24], b[25] = 1, minor
	le.PutUint32(b[96:], 375)
	le.PutUint16(b[105:], 20)
	if minor < 4 {
		le.PutUint32(b[107:], uint32(len(s.Points)))
	} else {
		le.PutUint64(b[247:], uint64(len(s.Points)))
	}
	pack(b[:131], le, []float64{1.0 / 1024, 1.0 / 1024, 1.0 / 1024, 100, 100, 100})
	for _, p := range s.Points {
		for _, v := range p {
			b = le.AppendUint32(b, uint32(int32((v-100)*1024)))
		}
		b = append(b, make([]byte, 8)...)
	}
	return b
}

// soup gives every three points a face.
func soup(points [][3]float64) *Shape {
	s := &Shape{Points: points[:len(points)/3*3]}
	for i := range s.Points {
		if s.Corners = append(s.Corners, uint32(i)); i%3 == 2 {
			s.FaceEnds = append(s.FaceEnds, uint32(i+1))
		}
	}
	return s
}
