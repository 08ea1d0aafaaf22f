package format

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"testing"
)

func FuzzPLY(f *testing.F)  { fuzzReader(f, "ply") }
func FuzzPCD(f *testing.F)  { fuzzReader(f, "pcd") }
func FuzzSTL(f *testing.F)  { fuzzReader(f, "stl") }
func FuzzOBJ(f *testing.F)  { fuzzReader(f, "obj") }
func FuzzOFF(f *testing.F)  { fuzzReader(f, "off") }
func FuzzNPY(f *testing.F)  { fuzzReader(f, "npy") }
func FuzzLAS(f *testing.F)  { fuzzReader(f, "las") }
func FuzzXYZ(f *testing.F)  { fuzzReader(f, "xyz", "pts") }
func FuzzJSON(f *testing.F) { fuzzReader(f, "json") }

// fuzzReader mutates files of the given formats. Each must give one of our errors or a
// shape that survives a trip through PLY, and claim memory in proportion to its size.
func fuzzReader(f *testing.F, formats ...string) {
	for _, e := range encodings() {
		if slices.Contains(formats, e.format) {
			f.Add(e.encode(e.kept(grid(3))))
		}
	}
	for _, format := range formats {
		for _, c := range readables()[format] {
			f.Add([]byte(c.data))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		budget := int64(len(data)) * 28 * lzfMostGrowth / 3 // three packed bytes become a point and a label
		s, err := Read(t.Context(), data, Options{Labels: true, Reserve: func(bytes int64) error {
			if budget -= bytes; budget < 0 {
				return errors.New("memory out of proportion")
			}
			return nil
		}})
		if errors.Is(err, ErrBroken) || errors.Is(err, ErrUnknown) || errors.Is(err, ErrUnsupported) {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		var file bytes.Buffer
		if err := WritePLY(&file, s, s.Labels, nil, nil); err != nil {
			t.Fatal(err)
		}
		if again, err := Read(t.Context(), file.Bytes(), Options{}); err != nil || !sameShape(s, again) {
			t.Fatalf("the shape changed in a trip through PLY: %v", err)
		}
	})
}

func FuzzNumber(f *testing.F) {
	for _, word := range []string{"0", "-1.5e-3", "9007199254740993", "0.1234567890123456789e30", ".5", "1e-400"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		got, n := leadingNumber([]byte(word))
		if want, err := strconv.ParseFloat(swap(word[:n], ",", "."), 64); n > 0 && (errors.Is(err, strconv.ErrSyntax) || math.Float64bits(got) != math.Float64bits(want)) {
			t.Fatalf("%q: got %v, want %v, %v", word[:n], got, want, err)
		}
	})
}
