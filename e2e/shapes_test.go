package e2e

import (
	"bytes"
	"compress/gzip"
	encoding "encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
)

type point = [3]float64

// grain is the step of pebble's coordinates, which every format then holds exactly.
const grain = 1.0 / 64

// pebble returns n points on a lopsided closed surface. Each three in a row make a small triangle.
func pebble(n int, seed uint64) []point {
	random := rand.New(rand.NewPCG(seed, 0))
	points := make([]point, n)
	var turn, height float64
	for i := range points {
		if i%3 == 0 {
			turn, height = 2*math.Pi*random.Float64(), math.Acos(2*random.Float64()-1)
		}
		u, v := turn+0.05*float64(i%3/2), height+0.05*float64(i%3%2)
		x, y, z := math.Sin(v)*math.Cos(u), math.Sin(v)*math.Sin(u), math.Cos(v)
		for axis, c := range (point{500*x + 90*y*y, 300*y + 80*z*z, 200*z + 70*x*x}) {
			points[i][axis] = math.Round(c/grain) * grain
		}
	}
	return points
}

// fileFormat writes points in one of the formats that the server reads.
type fileFormat struct {
	name, format string
	mesh         bool
	encode       func([]point) []byte
}

func fileFormats() []fileFormat {
	return []fileFormat{
		{"binary PLY", "ply", false, binaryPLY},
		{"text PLY", "ply", false, func(p []point) []byte { return appendRows(plyHeader("ascii", p), p, "", " ", "\n") }},
		{"binary PCD", "pcd", false, func(p []point) []byte { return appendFloats(pcdHeader("binary", p), p) }},
		{"text PCD", "pcd", false, func(p []point) []byte { return appendRows(pcdHeader("ascii", p), p, "", " ", "\n") }},
		{"NPY", "npy", false, npyFile},
		{"LAS", "las", false, lasFile},
		{"CSV", "xyz", false, csvFile},
		{"JSON", "json", false, func(p []point) []byte {
			text := appendRows([]byte(`{"points": [`), p, "[", ", ", "],")
			return append(text[:len(text)-1], "]}"...)
		}},
		{"binary STL", "stl", true, binarySTL},
		{"text STL", "stl", true, textSTL},
		{"OBJ", "obj", true, func(p []point) []byte { return appendFaces(appendRows(nil, p, "v ", " ", "\n"), p, "f", 1) }},
		{"OFF", "off", true, func(p []point) []byte {
			return appendFaces(appendRows(fmt.Appendf(nil, "OFF\n%d %d 0\n", len(p), len(p)/3), p, "", " ", "\n"), p, "3", 0)
		}},
	}
}

func appendRows(text []byte, points []point, before, between, after string) []byte {
	for _, p := range points {
		for axis, lead := range [3]string{before, between, between} {
			text = strconv.AppendFloat(append(text, lead...), p[axis], 'g', -1, 64)
		}
		text = append(text, after...)
	}
	return text
}

func appendFaces(text []byte, points []point, lead string, first int) []byte {
	for i := first; i+3 <= len(points)+first; i += 3 {
		text = fmt.Appendf(text, "%s %d %d %d\n", lead, i, i+1, i+2)
	}
	return text
}

func appendFloats(data []byte, points []point) []byte {
	for _, p := range points {
		for _, c := range p {
			data = encoding.LittleEndian.AppendUint32(data, math.Float32bits(float32(c)))
		}
	}
	return data
}

func plyHeader(layout string, points []point) []byte {
	return fmt.Appendf(nil, "ply\nformat %s 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty float z\nend_header\n", layout, len(points))
}

func pcdHeader(layout string, points []point) []byte {
	return fmt.Appendf(nil, "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH %d\nHEIGHT 1\nPOINTS %[1]d\nDATA %s\n", len(points), layout)
}

func binaryPLY(points []point) []byte {
	return appendFloats(plyHeader("binary_little_endian", points), points)
}

func csvFile(points []point) []byte { return appendRows([]byte("x,y,z\n"), points, "", ",", "\n") }

func npyFile(points []point) []byte {
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, 3), }", len(points))
	return appendFloats(fmt.Appendf([]byte("\x93NUMPY\x01\x00\x76\x00"), "%-117s\n", header), points)
}

// lasFile writes LAS 1.2 with point format 0.
func lasFile(points []point) []byte {
	const headerSize, recordSize = 227, 20
	order, data := encoding.LittleEndian, make([]byte, headerSize+recordSize*len(points))
	copy(data, "LASF")
	data[24], data[25], data[94], data[96], data[105] = 1, 2, headerSize, headerSize, recordSize
	order.PutUint32(data[107:], uint32(len(points)))
	for axis := range 3 {
		order.PutUint64(data[131+8*axis:], math.Float64bits(grain))
		for i, p := range points {
			order.PutUint32(data[headerSize+recordSize*i+4*axis:], uint32(int32(p[axis]/grain)))
		}
	}
	return data
}

func binarySTL(points []point) []byte {
	data := encoding.LittleEndian.AppendUint32(make([]byte, 80), uint32(len(points)/3))
	for i := 0; i+3 <= len(points); i += 3 {
		data = append(appendFloats(append(data, make([]byte, 12)...), points[i:i+3]), 0, 0)
	}
	return data
}

func textSTL(points []point) []byte {
	text := []byte("solid pebble\n")
	for i := 0; i+3 <= len(points); i += 3 {
		text = appendRows(append(text, "facet normal 0 0 0\nouter loop\n"...), points[i:i+3], "vertex ", " ", "\n")
		text = append(text, "endloop\nendfacet\n"...)
	}
	return append(text, "endsolid pebble\n"...)
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	must(w.Write(data))
	must(0, w.Close())
	return out.Bytes()
}
