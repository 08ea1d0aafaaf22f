package train

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/train/metrics"
)

func TestMetricLetsClassesShowThroughLouderNoise(t *testing.T) {
	const width = 24
	rng, groups := rand.New(rand.NewPCG(1, 1)), make([][][]float32, 2)
	var queries [][]float32
	for i := range 300 {
		x := make([]float32, width)
		for k := range x {
			x[k] = float32(k%2*20) + float32(rng.NormFloat64())*[]float32{0.05, 2}[k%3/2]
		}
		if x[0] += float32(i % 2); i < 100 {
			queries = append(queries, x)
		} else {
			groups[i%2] = append(groups[i%2], x)
		}
	}
	metric := discriminant(groups, width)
	g := nn.NewGraph(nn.NewTeam(1), kernel.FP32)
	accuracy := func(v nn.Value) float64 {
		var embeddings []metrics.Embedding
		for vector := range slices.Chunk(nn.Data(g.Unit(v)), width) {
			embeddings = append(embeddings, metrics.Embedding{Vector: vector, Class: len(embeddings) % 2})
		}
		return metrics.NeighborAccuracy(embeddings, embeddings)
	}
	x := g.Input(slices.Concat(queries...), len(queries), width)
	if before, after := accuracy(x), accuracy(metric.Forward(g, x)); before > 0.8 || after < 0.97 {
		t.Errorf("the nearest neighbour is right for %v before, and %v after", before, after)
	}
}
