package format

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func faces(s *Shape) (all [][]uint32) {
	for i := range s.FaceEnds {
		all = append(all, s.Face(i))
	}
	return all
}

func samePoints(a, b [][3]float64) bool {
	return slices.EqualFunc(a, b, func(p, q [3]float64) bool { return slices.EqualFunc(p[:], q[:], same) })
}

func sameShape(a, b *Shape) bool {
	return samePoints(a.Points, b.Points) && slices.Equal(a.Corners, b.Corners) && slices.Equal(a.FaceEnds, b.FaceEnds)
}

func TestReadable(t *testing.T) {
	for format, cases := range readables() {
		for _, c := range cases {
			t.Run(format+"/"+c.name, func(t *testing.T) {
				s, err := Read(t.Context(), []byte(c.data), Options{})
				if err != nil {
					t.Fatal(err)
				}
				if c.points == nil {
					c.points = four()
				}
				if s.Format != format || !samePoints(s.Points, c.points) || !slices.EqualFunc(faces(s), c.faces, slices.Equal) {
					t.Errorf("got %s %v %v, want %v %v", s.Format, s.Points, faces(s), c.points, c.faces)
				}
			})
		}
	}
}

func TestRefused(t *testing.T) {
	small := Options{Reserve: func(bytes int64) error {
		if bytes > 1<<20 {
			return errors.New("a count in the header was trusted")
		}
		return nil
	}}
	for _, c := range refusals() {
		t.Run(c.name, func(t *testing.T) {
			_, err := Read(t.Context(), []byte(c.data), small)
			if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) {
				t.Errorf("got %v, want %v that says %q", err, c.kind, c.says)
			}
		})
	}
}

func drawShape(t *rapid.T, coordinate *rapid.Generator[float64], mostCorners int) *Shape {
	s := &Shape{}
	for _, p := range rapid.SliceOfN(rapid.SliceOfN(coordinate, 3, 3), 3, 40).Draw(t, "points") {
		s.Points = append(s.Points, [3]float64(p))
	}
	face := rapid.SliceOfN(rapid.Uint32Range(0, uint32(len(s.Points)-1)), 3, mostCorners)
	for _, corners := range rapid.SliceOfN(face, 0, 10).Draw(t, "faces") {
		s.Corners = append(s.Corners, corners...)
		s.FaceEnds = append(s.FaceEnds, uint32(len(s.Corners)))
	}
	return s
}

// kept is what the encoding keeps of a shape.
func (e encoding) kept(s *Shape) *Shape {
	switch {
	case e.soup:
		return soup(s.Points)
	case e.faces:
		return s
	default:
		return &Shape{Points: s.Points}
	}
}

// TestRoundTrip draws from fixed seeds, so that every run tries the same shapes.
func TestRoundTrip(t *testing.T) {
	coordinate := rapid.Map(rapid.IntRange(-1<<20, 1<<20), func(n int) float64 { return float64(n) / 1024 })
	shapes := rapid.Custom(func(t *rapid.T) *Shape { return drawShape(t, coordinate, 7) })
	for seed := range 200 {
		shape := shapes.Example(seed)
		for _, e := range encodings() {
			want := e.kept(shape)
			if got, err := Read(t.Context(), e.encode(want), Options{}); err != nil || got.Format != e.format || !sameShape(got, want) {
				t.Fatalf("%s, seed %d: got %v, %v; want %v", e.name, seed, got, err, want)
			}
		}
	}
}

// grid is a mesh large enough to cross every chunk and window of the readers. It has two triangles a point.
func grid(side int) *Shape {
	s := &Shape{}
	for i := range uint32(side * side) {
		s.Points = append(s.Points, [3]float64{float64(int(i) % side), float64(int(i) / side), float64(i*i%4093) / 1024})
		if w := uint32(side); i%w > 0 && i >= w {
			s.Corners = append(s.Corners, i, i-1, i-w, i-1, i-w-1, i-w)
			s.FaceEnds = append(s.FaceEnds, uint32(len(s.Corners)-3), uint32(len(s.Corners)))
		}
	}
	return s
}

func TestLargeFiles(t *testing.T) {
	mesh := grid(300)
	for _, e := range encodings() {
		t.Run(e.name, func(t *testing.T) {
			want := e.kept(mesh)
			data := e.encode(want)
			var got *Shape
			var err error
			var reserved int64
			total := allocated(func() {
				got, err = Read(t.Context(), data, Options{Reserve: func(bytes int64) error { reserved += bytes; return nil }})
			})
			if err != nil || !sameShape(got, want) {
				t.Fatalf("the shape came back changed: %v", err)
			}
			if held := 24*cap(got.Points) + 4*cap(got.Corners) + 4*cap(got.FaceEnds); reserved < int64(held) {
				t.Errorf("reserved %d bytes and holds %d", reserved, held)
			}
			// The constant leaves room for the race detector, which empties regexp's pools.
			if most := 56*len(want.Points) + 4<<20; total > uint64(most) {
				t.Errorf("allocated %d bytes, want at most %d", total, most)
			}

			cancelled, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := Read(cancelled, data, Options{}); !errors.Is(err, context.Canceled) {
				t.Errorf("cancelled: got %v", err)
			}
			full := errors.New("full")
			if _, err := Read(t.Context(), data, Options{Reserve: func(int64) error { return full }}); !errors.Is(err, full) {
				t.Errorf("no memory: got %v", err)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	for _, e := range encodings() {
		s := e.kept(grid(6))
		data, points, faces := e.encode(s), len(s.Points), len(s.FaceEnds)
		if _, err := Read(t.Context(), data, Options{MaxPoints: points, MaxFaces: faces, MaxHeader: 400}); err != nil {
			t.Errorf("%s at the limits: %v", e.name, err)
		}
		over := map[LimitError]Options{{"points", points - 1}: {MaxPoints: points - 1}}
		if faces > 0 {
			over[LimitError{"faces", faces - 1}] = Options{MaxFaces: faces - 1}
		}
		if slices.Contains([]string{"ply", "pcd", "npy", "off"}, e.format) {
			over[LimitError{"header", 8}] = Options{MaxHeader: 8}
		}
		for want, options := range over {
			_, err := Read(t.Context(), data, options)
			if got, ok := errors.AsType[*LimitError](err); !ok || *got != want {
				t.Errorf("%s: got %v, want %v", e.name, err, &want)
			}
		}
	}
}

// TestTruncated cuts each file at every byte. Where the format lets a reader know, it refuses all but a whole file.
func TestTruncated(t *testing.T) {
	for _, e := range encodings() {
		if e.format == "xyz" || e.format == "obj" {
			continue // with no count and no end mark, a cut after a row is a whole file
		}
		want := e.kept(grid(3))
		data := e.encode(want)
		for cut := range data {
			got, err := Read(t.Context(), data[:cut], Options{})
			lastWord := isText(data) && !bytes.ContainsAny(bytes.TrimSpace(data[cut:]), " \n")
			afterFacet := e.name == "stl-text" && bytes.Contains(data[max(0, cut-len("endfacet\nendsolid part\n")):cut], []byte("endfacet")) &&
				!bytes.Contains(data[bytes.LastIndex(data[:cut], []byte("endfacet")):cut], []byte(" f"))
			if err == nil && !afterFacet && (!lastWord || len(got.Points) != len(want.Points)) {
				t.Errorf("%s cut at %d of %d bytes gives %d points", e.name, cut, len(data), len(got.Points))
			}
		}
	}
}

func TestLabels(t *testing.T) {
	for _, data := range []string{
		textPLY + vertexXYZ + "property uchar label\n" + endPLY + rows("X Y Z N\n"),
		"FIELDS label x y z\nPOINTS 4\nDATA ascii\n" + rows("N X Y Z\n"),
		string(appendLZF([]byte("FIELDS x y z label\nSIZE 4 4 4 2\nTYPE F F F U\nPOINTS 4\nDATA binary_compressed\n"), []byte(little("", [12]float32{}, []uint16{0, 1, 2, 3})))),
	} {
		for wanted, want := range map[bool][]int32{true: {0, 1, 2, 3}, false: nil} {
			if s, err := Read(t.Context(), []byte(data), Options{Labels: wanted}); err != nil || !slices.Equal(s.Labels, want) {
				t.Errorf("%q: got %v, %v; want labels %v", data, s, err, want)
			}
		}
	}
}

func TestSummary(t *testing.T) {
	s := Shape{Points: append(four(), [3]float64{99, math.NaN(), 0}, [3]float64{math.Inf(-1), 0, 0}), Corners: make([]uint32, 10), FaceEnds: []uint32{3, 8, 10}}
	got := s.Summary()
	if got.Points != 6 || got.ValidPoints != 4 || got.Triangles != 4 || !slices.Equal(append(got.Min, got.Max...), []float64{-7, -2, -6, 10, 8, 12}) {
		t.Errorf("got %+v", got)
	}
}

func TestNumbersEqualStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, word := range rapid.SliceOfN(rapid.StringMatching(`[-+]?[0-9]{1,12}(\.[0-9]{0,14})?([eE][-+]?[0-9]{1,2})?`), 50, 50).Draw(t, "words") {
			want, err := strconv.ParseFloat(word, 64)
			if got, n := leadingNumber([]byte(word + " 1234567")); err != nil || n != len(word) || math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%s: got %v, want %v", word, got, want)
			}
		}
	})
}

func TestWritePLYKeepsEverything(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		coordinate := rapid.OneOf(rapid.Just(math.NaN()), rapid.Map(rapid.Float32(), func(v float32) float64 { return float64(v) }))
		if rapid.Bool().Draw(rt, "doubles") {
			coordinate = rapid.OneOf(coordinate, rapid.Float64())
		}
		want := drawShape(rt, coordinate, 5)
		if rapid.Bool().Draw(rt, "long face") {
			want.Corners = append(want.Corners, make([]uint32, 300)...)
			want.FaceEnds = append(want.FaceEnds, uint32(len(want.Corners)))
		}
		labels := rapid.SliceOfN(rapid.Int32Range(-1, 50), len(want.Points), len(want.Points)).Draw(rt, "labels")
		var file bytes.Buffer
		if err := WritePLY(&file, want, labels, make([]int32, len(want.FaceEnds)), []string{"seat", "two\nend_header\nlines"}); err != nil {
			rt.Fatal(err)
		}
		if got, err := Read(t.Context(), file.Bytes(), Options{Labels: true}); err != nil || !sameShape(got, want) || !slices.Equal(got.Labels, labels) {
			rt.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}
