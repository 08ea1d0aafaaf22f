package report

import (
	"math"
	"math/rand/v2"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/train/metrics"
)

// flatten is exact t-SNE (van der Maaten and Hinton, 2008), from a fixed seed.
func flatten(embeddings []metrics.Embedding) [][2]float64 {
	const steps, early = 500, 120
	n, rng, near := len(embeddings), rand.New(rand.NewPCG(1, 1)), affinities(embeddings)
	at, velocity := make([][2]float64, n), make([][2]float64, n)
	for i := range at {
		at[i] = [2]float64{1e-2 * rng.NormFloat64(), 1e-2 * rng.NormFloat64()}
	}
	pull, push := make([][2]float64, n), make([][2]float64, n)
	for step := range steps {
		// Strong attraction at first lets clusters form before they spread. It would crush a few points into one.
		attraction, momentum := 1.0, 0.8
		if step < early {
			attraction, momentum = min(8, 1+float64(n)/50), 0.5
		}
		clear(pull)
		clear(push)
		var total float64
		for i := range at {
			for j := range i {
				x, y := at[i][0]-at[j][0], at[i][1]-at[j][1]
				q := 1 / (1 + x*x + y*y)
				p := q * near[i][j]
				pull[i], pull[j] = [2]float64{pull[i][0] + p*x, pull[i][1] + p*y}, [2]float64{pull[j][0] - p*x, pull[j][1] - p*y}
				total, x, y = total+2*q, q*q*x, q*q*y
				push[i], push[j] = [2]float64{push[i][0] + x, push[i][1] + y}, [2]float64{push[j][0] - x, push[j][1] - y}
			}
		}
		for i := range at {
			for axis := range 2 {
				velocity[i][axis] = momentum*velocity[i][axis] - float64(n)/attraction*(attraction*pull[i][axis]-push[i][axis]/total)
				at[i][axis] += velocity[i][axis]
			}
		}
	}
	return at
}

// affinities gives each pair, as [larger index][smaller index], the chance that they are picked as neighbours.
func affinities(embeddings []metrics.Embedding) [][]float64 {
	n := len(embeddings)
	near, gaps, weights := make([][]float64, n), make([]float64, n), make([]float64, n)
	for i := range near {
		near[i] = make([]float64, i)
	}
	wanted := math.Log(min(30, float64(n-1)/3)) // the entropy of that many equal neighbours
	for i, e := range embeddings {
		least := math.Inf(1)
		for j, other := range embeddings {
			if gaps[j] = 1 - float64(kernel.Dot(e.Vector, other.Vector)); j != i {
				least = min(least, gaps[j])
			}
		}
		var sum float64
		for low, high := -4.0, 20.0; high-low > 0.01; {
			middle, mean := (low+high)/2, 0.0
			sharpness := math.Exp(middle)
			sum = 0
			for j, gap := range gaps {
				if weights[j] = 0; j != i {
					weights[j] = math.Exp(-sharpness * (gap - least))
					sum, mean = sum+weights[j], mean+weights[j]*(gap-least)
				}
			}
			if math.Log(sum)+sharpness*mean/sum > wanted {
				low = middle
			} else {
				high = middle
			}
		}
		for j, weight := range weights {
			if j != i {
				near[max(i, j)][min(i, j)] += weight / sum / float64(2*n)
			}
		}
	}
	return near
}
