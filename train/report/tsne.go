package report

import (
	"math"
	"math/rand/v2"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/train/metrics"
)

// flatten is exact t-SNE (van der Maaten and Hinton, 2008), from a fixed seed.
func flatten(embeddings []metrics.Embedding) [][2]float64 {
	const steps, early = 400, 100
	n, rng, near := len(embeddings), rand.New(rand.NewPCG(1, 1)), affinities(embeddings)
	at, velocity := make([][2]float64, n), make([][2]float64, n)
	for i := range at {
		at[i] = [2]float64{1e-2 * rng.NormFloat64(), 1e-2 * rng.NormFloat64()}
	}
	forces := make([][4]float64, n) // the neighbours' pull in x and y, then everyone's push
	for step := range steps {
		// Strong attraction at first lets clusters form before they spread. It would crush a few points into one.
		attraction, momentum := 1.0, 0.8
		if step < early {
			attraction, momentum = min(8, 1+float64(n)/50), 0.5
		}
		var total float64
		for i, own := range at {
			var pullX, pullY, pushX, pushY float64
			for j, affinity := range near[i] {
				x, y := own[0]-at[j][0], own[1]-at[j][1]
				q := 1 / (1 + x*x + y*y)
				p, r, other := q*affinity, q*q, &forces[j]
				total, pullX, pullY, pushX, pushY = total+2*q, pullX+p*x, pullY+p*y, pushX+r*x, pushY+r*y
				other[0], other[1], other[2], other[3] = other[0]-p*x, other[1]-p*y, other[2]-r*x, other[3]-r*y
			}
			forces[i] = [4]float64{pullX, pullY, pushX, pushY}
		}
		for i := range at {
			for axis := range 2 {
				velocity[i][axis] = momentum*velocity[i][axis] - float64(n)/attraction*(attraction*forces[i][axis]-forces[i][2+axis]/total)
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
