package metrics

import (
	"maps"
	"math"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// Embedding is a vector of unit length, and its object's class.
type Embedding struct {
	Vector []float32
	Class  int
}

// NeighborAccuracy is the share of queries whose nearest known embedding has their class.
// A query that is among the known ones, in the same memory, is not its own neighbour.
func NeighborAccuracy(queries, known []Embedding) float64 {
	hits := 0
	for _, q := range queries {
		class, nearest := -1, float32(math.Inf(-1))
		for _, k := range known {
			if cosine := kernel.Dot(q.Vector, k.Vector); cosine > nearest && &k.Vector[0] != &q.Vector[0] {
				class, nearest = k.Class, cosine
			}
		}
		if class == q.Class {
			hits++
		}
	}
	return float64(hits) / float64(len(queries))
}

// IntraClassVariance is the trace of each class's covariance (PointCSP supplement, Eq. 6), averaged over the classes.
func IntraClassVariance(embeddings []Embedding) (mean float64) {
	classes := map[int][]Embedding{}
	for _, e := range embeddings {
		classes[e.Class] = append(classes[e.Class], e)
	}
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		centre := make([]float32, len(embeddings[0].Vector))
		for _, e := range classes[class] {
			kernel.Axpy(centre, e.Vector, 1/float32(len(classes[class])))
		}
		// The vectors' mean square is 1.
		mean += max(0, 1-float64(kernel.Dot(centre, centre))) / float64(len(classes))
	}
	return mean
}
