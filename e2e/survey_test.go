//go:build slow

package e2e

import (
	"bytes"
	"cmp"
	encoding "encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// startModels serves the built-in models, or the files that MODEL lists.
func startModels(t *testing.T) *server {
	t.Helper()
	var flags []string
	for path := range strings.FieldsSeq(os.Getenv("MODEL")) {
		flags = append(flags, "--model", path)
	}
	return startServer(t, flags...)
}

func dataFolder(t testing.TB, name string) string {
	t.Helper()
	if os.Getenv("POINTMSD_TESTDATA") == "" {
		t.Fatal("set POINTMSD_TESTDATA to the folder that holds data/" + name)
	}
	return filepath.Join(os.Getenv("POINTMSD_TESTDATA"), "data", name)
}

// heldOut is a set's test samples, or with SPLIT=val those that training set aside. CLOUDS=N takes the first N.
func heldOut(set *dataset.Set) []dataset.Sample {
	set.Carve(0.05, 1)
	samples := set.Samples[dataset.Split(cmp.Or(os.Getenv("SPLIT"), "test"))]
	return samples[:min(len(samples), must(strconv.Atoi(cmp.Or(os.Getenv("CLOUDS"), "1000000"))))]
}

// survey measures each sample, on every core, with random numbers of its own.
func survey[T any](t *testing.T, samples []dataset.Sample, measure func(dataset.Sample, *format.Shape, *rand.Rand) T) []T {
	t.Helper()
	results := make([]T, len(samples))
	var callers errgroup.Group
	callers.SetLimit(runtime.GOMAXPROCS(0))
	for i, sample := range samples {
		callers.Go(func() error {
			shape, err := sample.Read(t.Context())
			if err == nil {
				results[i] = measure(sample, shape, rand.New(rand.NewPCG(uint64(i), 4)))
			}
			return err
		})
	}
	must(0, callers.Wait())
	return results
}

// percent is the share of results that pass.
func percent[T any](results []T, passes func(T) bool) (share float64) {
	for _, r := range results {
		if passes(r) {
			share++
		}
	}
	return 100 * share / float64(len(results))
}

func expect(t *testing.T, what string, got, least, most float64) {
	t.Helper()
	if t.Logf("%s: %.5g", what, got); !(got >= least && got <= most) {
		t.Errorf("want %s between %g and %g", what, least, most)
	}
}

func anyHeading(rng *rand.Rand) r3.Rotation {
	return r3.NewRotation(2*math.Pi*rng.Float64(), r3.Vec{Z: 1})
}

func anyRotation(rng *rand.Rand) r3.Rotation {
	q := quat.Number{Real: rng.NormFloat64(), Imag: rng.NormFloat64(), Jmag: rng.NormFloat64(), Kmag: rng.NormFloat64()}
	return r3.Rotation(quat.Scale(1/quat.Abs(q), q))
}

// placed turns, then scales, then moves points.
func placed(points []point, turn r3.Rotation, scale float64, shift r3.Vec) (moved []point) {
	for _, p := range points {
		v := r3.Add(r3.Scale(scale, turn.Rotate(r3.Vec{X: p[0], Y: p[1], Z: p[2]})), shift)
		moved = append(moved, point{v.X, v.Y, v.Z})
	}
	return moved
}

func shuffle(shape *format.Shape, rng *rand.Rand) {
	rng.Shuffle(len(shape.Points), func(a, b int) {
		if shape.Points[a], shape.Points[b] = shape.Points[b], shape.Points[a]; shape.Labels != nil {
			shape.Labels[a], shape.Labels[b] = shape.Labels[b], shape.Labels[a]
		}
	})
}

// subdivided cuts each triangle into four, and lists their corners.
func subdivided(mesh *format.Shape) (corners []point) {
	middle := func(a, b point) point { return point{(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2} }
	for face := range mesh.Triangles() {
		a, b, c := mesh.Points[face[0]], mesh.Points[face[1]], mesh.Points[face[2]]
		ab, bc, ca := middle(a, b), middle(b, c), middle(c, a)
		corners = append(corners, a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca)
	}
	return corners
}

// exactPLY holds doubles, as map coordinates need.
func exactPLY(points []point) []byte {
	return doublePLY("binary_little_endian", encoding.LittleEndian, points)
}

func doublePLY(layout string, order encoding.ByteOrder, points []point) []byte {
	return must(encoding.Append(bytes.ReplaceAll(plyHeader(layout, points), []byte("float"), []byte("double")), order, points))
}
