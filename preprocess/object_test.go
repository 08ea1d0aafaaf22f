package preprocess

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

func object(t *testing.T, shape *format.Shape, up Up) *Object {
	t.Helper()
	o, err := NewObject(t.Context(), shape, up, DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// shared is the share of a's points that b has too.
func shared(a, b *Object) float64 {
	tree, same := newTree(b.Points), 0
	for _, p := range a.Points {
		if squaredDistance(&p, &b.Points[tree.closest(float64(p[0]), float64(p[1]), float64(p[2]))]) < 1e-8 {
			same++
		}
	}
	return float64(same) / float64(len(a.Points))
}

func TestPoseUnitsAndOrderDoNotMatter(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, shape := range map[string]*format.Shape{"mesh": wedge(), "short cloud": dome(300), "cloud": dome(5000), "long cloud": dome(60_000)} {
		for _, up := range []Up{{}, {0, 0, 1}} {
			turn := anyRotation(rng)
			other, otherUp := placed(shape, turn, 1000), Up((&frame{axes: turn, scale: 1}).apply(up))
			if name != "mesh" {
				other = shuffled(other, rng)
			}
			a, b := object(t, shape, up), object(t, other, otherUp)
			if share := shared(a, b); share < 0.95 || math.Abs(b.Extents[0]/a.Extents[0]-1000) > 0.01 {
				t.Errorf("%s, up %q: %.3f of the points are the same, with extents %v and %v", name, up, share, a.Extents, b.Extents)
			}
		}
	}
}

func TestAMirrorImageStaysOne(t *testing.T) {
	mirror := placed(dome(1000), rotation{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 1)
	if share := shared(object(t, dome(1000), Up{}), object(t, mirror, Up{})); share > 0.1 {
		t.Errorf("%.2f of the points are the same", share)
	}
}

func TestDensityIsEvenedOut(t *testing.T) {
	sheet, rng := new(format.Shape), rand.New(rand.NewPCG(1, 1))
	for i := range 12_000 { // three times as dense where x > 1
		sheet.Points = append(sheet.Points, [3]float64{float64(min(i%4, 1)) + rng.Float64(), rng.Float64(), 0})
	}
	dense := 0
	for _, record := range object(t, sheet, Up{}).records {
		dense += int(sheet.Points[record][0])
	}
	if dense < 480 || dense > 620 {
		t.Errorf("%d of 1,024 points come from the dense half", dense)
	}
}

func TestStraysAndNoReturnsAreLeftOut(t *testing.T) {
	clean := placed(dome(1000), heading(0), 1)
	dirty := &format.Shape{Points: append(slices.Clone(clean.Points), [3]float64{1e9, 0, 0}, [3]float64{math.NaN()}, [3]float64{}, [3]float64{})}
	o := object(t, dirty, Up{})
	if share := shared(o, object(t, clean, Up{})); share < 0.99 {
		t.Errorf("%.3f of the points are those of the clean cloud", share)
	}
	labels, _, err := o.Carry(t.Context(), make([]int32, len(o.Points)))
	if want := []int32{0, 0, -1, -1, -1}; err != nil || !slices.Equal(labels[999:], want) {
		t.Errorf("the last labels are %v, want %v (%v)", labels[999:], want, err)
	}
}

func TestLabelsReturnToTheirRecords(t *testing.T) {
	for _, n := range []int{500, 2 * manyRecords} {
		shape := dome(n)
		for _, p := range shape.Points {
			shape.Labels = append(shape.Labels, int32(p[1]))
		}
		o := object(t, shape, Up{})
		labels, _, err := o.Carry(t.Context(), o.Labels(shape.Labels))
		for i, p := range shape.Points {
			if err != nil || labels[i] != shape.Labels[i] && math.Abs(p[1]-1) > 0.25 {
				t.Fatalf("of %d points, %v has label %d (%v)", n, p, labels[i], err)
			}
		}
	}
}

func TestUnusableGeometryIsNamed(t *testing.T) {
	cloud := func(at func(i float64) [3]float64) *format.Shape {
		shape := new(format.Shape)
		for i := range 500 {
			shape.Points = append(shape.Points, at(float64(i)))
		}
		return shape
	}
	flat := wedge()
	flat.Points = [][3]float64{{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {2, 2, 2}}
	for name, c := range map[string]struct {
		shape *format.Shape
		words string
	}{
		"empty":     {new(format.Shape), "has 0 in 0 records"},
		"63 points": {dome(63), "has 63"},
		"one point": {cloud(func(float64) [3]float64 { return [3]float64{1, 2, 3} }), "has 1 in 500"},
		"a line":    {cloud(func(i float64) [3]float64 { return [3]float64{i, 2 * i, 1} }), "one line"},
		"NaN":       {cloud(func(i float64) [3]float64 { return [3]float64{i, math.NaN(), 1} }), "has 0 in 500"},
		"1e38":      {cloud(func(i float64) [3]float64 { return [3]float64{1e38, i, math.Sin(i)} }), "below 1e+30"},
		"no area":   {flat, "has an area"},
	} {
		if _, err := NewObject(t.Context(), c.shape, Up{}, DefaultSettings()); !errors.Is(err, ErrUnusable) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%s: got %v, want %q", name, err, c.words)
		}
	}
	if o := object(t, dome(64), Up{}); len(o.Points) != 1024 || o.Points[0] != o.Points[64] {
		t.Error("a short cloud is not filled with repeats")
	}
}

// gridPoints lie on a coarse grid, which makes ties and repeats.
func gridPoints(t *rapid.T, least int) []Point {
	coordinate := rapid.Map(rapid.IntRange(-8, 8), func(i int) float32 { return float32(i) / 8 })
	n := rapid.IntRange(least, 200).Draw(t, "n")
	return rapid.SliceOfN(rapid.Map(rapid.SliceOfN(coordinate, 3, 3), func(p []float32) Point { return Point(p) }), n, n).Draw(t, "points")
}

func TestTheTreeFindsWhatASearchOfAllPointsDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := gridPoints(t, 7)
		tree := newTree(points)
		from := func(p Point) (sorted []float32) {
			for _, q := range points {
				sorted = append(sorted, squaredDistance(&p, &q))
			}
			slices.Sort(sorted)
			return sorted
		}
		for i, spacing := range tree.spacings() {
			off := Point{points[i][1] + 0.25, points[i][0], -points[i][2]}
			closest := points[tree.closest(float64(off[0]), float64(off[1]), float64(off[2]))]
			if float32(spacing) != from(points[i])[6] || squaredDistance(&closest, &off) != from(off)[0] {
				t.Fatalf("point %d has the spacing %v, and %v is closest to %v", i, spacing, closest, off)
			}
		}
	})
}

func TestTokensAreFarthestPointsAndTheirNearest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := gridPoints(t, 1)
		centers, neighbors := rapid.IntRange(1, len(points)).Draw(t, "centers"), rapid.IntRange(1, min(len(points), 40)).Draw(t, "neighbors")
		tokens := Tokenize(points, centers, neighbors)
		gap := func(p Point, chosen []Point) float32 {
			least := float32(math.MaxFloat32)
			for _, c := range chosen {
				least = min(least, squaredDistance(&p, &c))
			}
			return least
		}
		for k, center := range tokens.Centers {
			chosen := tokens.Centers[:k]
			if k == 0 {
				chosen = []Point{{}}
			}
			var want, got []float32
			for _, p := range points {
				if want = append(want, squaredDistance(&p, &center)); gap(p, chosen) > gap(center, chosen) {
					t.Fatalf("%v is farther than center %d", p, k)
				}
			}
			for _, p := range tokens.Patches[k*neighbors:][:neighbors] {
				got = append(got, squaredDistance(&p, &Point{}))
			}
			if slices.Sort(want); !slices.Equal(slices.Sorted(slices.Values(got)), want[:neighbors]) {
				t.Fatalf("patch %d has the distances %v, want %v", k, got, want[:neighbors])
			}
		}
	})
}
