//go:build slow

package e2e

import (
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/train/dataset"
	"github.com/pointmsd/pointmsd/train/metrics"
)

// These give the figures of docs/models.md, over HTTP and with default settings. Each fails while its figure is short of the goal.

// pose is a way to send an object.
type pose struct {
	name, query string
	turn        func(*rand.Rand) r3.Rotation
}

func upright() pose { return pose{"up=z, any heading", "up=z", anyHeading} }
func tumbled() pose { return pose{"any rotation", "", anyRotation} }

func (p pose) file(shape *format.Shape, rng *rand.Rand) []byte {
	return binaryPLY(placed(shape.Points, p.turn(rng), 1, r3.Vec{}))
}

func objects(t *testing.T, name string) *dataset.Set {
	t.Helper()
	return must(dataset.OpenObjects(t.Context(), dataFolder(t, name), name == "shapenetpart"))
}

func yes(b bool) bool { return b }

func answered(r reply) bool { return r.status == http.StatusOK }

func hasParts(class string) bool {
	return slices.Contains(strings.Fields("airplane car chair guitar lamp laptop table table+desk"), class)
}

func TestAccuracyOfLabels(t *testing.T) {
	s, set := startModels(t), objects(t, "modelnet40")
	samples := heldOut(set)
	for _, c := range []struct {
		pose
		least float64
	}{{upright(), 90.5}, {tumbled(), 86}} {
		var calibration metrics.Calibration
		var right []bool
		found, truths := map[string]int{}, map[string]int{}
		replies := survey(t, samples, func(_ dataset.Sample, shape *format.Shape, rng *rand.Rand) reply {
			return s.post(t, "/v1/classify?"+c.query, c.file(shape, rng))
		})
		for i, r := range replies {
			class := set.Classes[samples[i].Class]
			if right, truths[class] = append(right, r.Label == class), truths[class]+1; right[i] {
				found[class]++
			}
			calibration.Add(r.Score, right[i])
		}
		expect(t, c.name+": accuracy", percent(right, yes), c.least, 100)
		expect(t, c.name+": calibration error", calibration.Expected(), 0, 0.05)
		expect(t, c.name+": not taken for a room", percent(replies, answered), 99.5, 100)
		for _, class := range set.Classes {
			if 2*found[class] < truths[class] {
				t.Logf("%s: %d of %d", class, found[class], truths[class])
			}
		}
	}
}

func TestAccuracyOfNeighbors(t *testing.T) {
	s, set := startModels(t), objects(t, "modelnet40")
	embed := func(sample dataset.Sample, shape *format.Shape, rng *rand.Rand) metrics.Embedding {
		e := metrics.Embedding{Class: sample.Class}
		for _, x := range s.post(t, "/v1/embed?up=z", upright().file(shape, rng)).Embedding {
			e.Vector = append(e.Vector, float32(x))
		}
		return e
	}
	queries := survey(t, heldOut(set), embed)
	expect(t, "the nearest training object has the class", 100*metrics.NeighborAccuracy(queries, survey(t, set.Samples[dataset.Train], embed)), 88, 100)
}

func TestAccuracyUnderMotion(t *testing.T) {
	s := startModels(t)
	samples := heldOut(objects(t, "modelnet40"))
	type change struct {
		kept   bool
		cosine float64
	}
	changes := survey(t, samples[:min(500, len(samples))], func(_ dataset.Sample, shape *format.Shape, rng *rand.Rand) change {
		before := exactPLY(shape.Points)
		shuffle(shape, rng)
		after := exactPLY(placed(shape.Points, anyRotation(rng), 1000, r3.Vec{X: 448_251, Y: 5_411_932, Z: 35}))
		return change{
			s.post(t, "/v1/classify", before).Label == s.post(t, "/v1/classify", after).Label,
			floats.Dot(s.post(t, "/v1/embed", before).Embedding, s.post(t, "/v1/embed", after).Embedding),
		}
	})
	var cosines []float64
	for _, c := range changes {
		cosines = append(cosines, c.cosine)
	}
	slices.Sort(cosines)
	expect(t, "label kept", percent(changes, func(c change) bool { return c.kept }), 98, 100)
	expect(t, "median cosine", stat.Quantile(0.5, stat.Empirical, cosines, nil), 0.995, 1.001)
}

func TestAccuracyOnMeshes(t *testing.T) {
	s, wild, own := startModels(t), objects(t, "wild_meshes"), objects(t, "meshes10_stl")
	meshes := wild.Samples[dataset.Train] // a folder without splits
	stored := func(sample dataset.Sample) []byte { return must(os.ReadFile(sample.Name)) }
	expect(t, "accuracy", percent(meshes, func(sample dataset.Sample) bool {
		return slices.Contains(strings.Split(wild.Classes[sample.Class], "+"), s.post(t, "/v1/classify", stored(sample)).Label)
	}), 80, 100)
	withParts := slices.DeleteFunc(slices.Clone(meshes), func(sample dataset.Sample) bool { return !hasParts(wild.Classes[sample.Class]) })
	expect(t, "segmented without a category", percent(withParts, func(sample dataset.Sample) bool {
		return answered(s.post(t, "/v1/segment", stored(sample)))
	}), 90, 100)

	pairs := survey(t, slices.Concat(meshes, own.Samples[dataset.Train], own.Samples[dataset.Test]),
		func(sample dataset.Sample, mesh *format.Shape, rng *rand.Rand) [2][]float64 {
			copied := binarySTL(placed(subdivided(mesh), anyRotation(rng), 0.1+100*rng.Float64(), r3.Vec{}))
			return [2][]float64{s.post(t, "/v1/embed", stored(sample)).Embedding, s.post(t, "/v1/embed", copied).Embedding}
		})
	expect(t, "a subdivided copy finds its original first", percent(pairs, func(pair [2][]float64) bool {
		return !slices.ContainsFunc(pairs, func(other [2][]float64) bool { return floats.Dot(pair[1], other[0]) > floats.Dot(pair[1], pair[0]) })
	}), 95, 100)
}

func confusion(classes int, truths []int32, labels []int) metrics.Confusion {
	c := metrics.NewConfusion(classes)
	for i, label := range labels {
		if truths[i] >= 0 && label >= 0 {
			c[truths[i]][label]++
		}
	}
	return c
}

func TestAccuracyOfParts(t *testing.T) {
	s, set := startModels(t), objects(t, "shapenetpart")
	for _, c := range []struct {
		pose
		least float64
	}{{upright(), 82}, {tumbled(), 76}} {
		overlaps := survey(t, heldOut(set), func(sample dataset.Sample, shape *format.Shape, rng *rand.Rand) float64 {
			category := set.Categories[sample.Class]
			r := s.post(t, "/v1/segment?category="+category.Name+"&"+c.query, c.file(shape, rng)).ok(t)
			return 100 * confusion(len(category.Parts), shape.Labels, r.Segments).PartIoU()
		})
		expect(t, c.name+": instance mIoU", stat.Mean(overlaps, nil), c.least, 100)
	}
}

func TestAccuracyOfRefusals(t *testing.T) {
	s, classes := startModels(t), objects(t, "modelnet40")
	segment := func(_ dataset.Sample, shape *format.Shape, rng *rand.Rand) bool {
		return answered(s.post(t, "/v1/segment", tumbled().file(shape, rng)))
	}
	expect(t, "ShapeNetPart: answered", percent(survey(t, heldOut(objects(t, "shapenetpart")), segment), yes), 95, 100)
	without := slices.DeleteFunc(heldOut(classes), func(sample dataset.Sample) bool {
		class := classes.Classes[sample.Class]
		// These are as like a chair, a table or a mug as they are unlike one.
		return hasParts(class) || slices.Contains(strings.Fields("bench bottle cup desk night_stand sofa stool"), class)
	})
	expect(t, "ModelNet40 without a category: refused", 100-percent(survey(t, without, segment), yes), 85, 100)
}

func TestAccuracyOnRooms(t *testing.T) {
	s, set := startModels(t), must(dataset.OpenScenes(t.Context(), dataFolder(t, "s3dis")))
	var accuracies []float64
	for _, c := range []struct {
		up, units string
		tip       r3.Rotation
		scale     float64
	}{{"z", "m", r3.Rotation{Real: 1}, 1}, {"y", "mm", r3.NewRotation(-math.Pi/2, r3.Vec{X: 1}), 1000}} {
		var truths []int32
		var labels []int
		for i, sample := range heldOut(set) {
			shape, rng := must(sample.Read(t.Context())), rand.New(rand.NewPCG(uint64(i), 4))
			shuffle(shape, rng)
			file := binaryPLY(placed(placed(shape.Points, anyHeading(rng), 1, r3.Vec{X: 120, Y: -75, Z: 9}), c.tip, c.scale, r3.Vec{}))
			r := s.post(t, "/v1/segment", file).ok(t)
			if code := s.post(t, "/v1/classify", file).Code; r.Up != c.up || r.Units != c.units || code != "not_an_object" {
				t.Fatalf("%s: up %q, units %q, and the code %q from /v1/classify", sample.Name, r.Up, r.Units, code)
			}
			truths, labels = append(truths, shape.Labels...), append(labels, r.Segments...)
		}
		all := confusion(len(set.Classes), truths, labels)
		accuracies = append(accuracies, 100*all.Accuracy())
		expect(t, c.units+": overall accuracy", 100*all.Accuracy(), max(80, accuracies[0]-1), accuracies[0]+1)
		expect(t, c.units+": mIoU", 100*all.MeanIoU(), 52, 100)
	}
}

// TestAccuracyOfLayouts takes in the training rooms too, since up and units are found by rule.
func TestAccuracyOfLayouts(t *testing.T) {
	s, set := startModels(t), must(dataset.OpenScenes(t.Context(), dataFolder(t, "s3dis")))
	replies := survey(t, slices.Concat(set.Samples[dataset.Train], set.Samples[dataset.Test]), func(_ dataset.Sample, shape *format.Shape, rng *rand.Rand) bool {
		r := s.post(t, "/v1/segment", upright().file(shape, rng))
		return r.Up == "z" && r.Units == "m"
	})
	expect(t, "rooms answered without parameters", percent(replies, yes), 100, 100)
}
