package nn

import (
	"math"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// mix is a point's three nearest centers and their weights.
type mix struct {
	centers [3]int
	weights [3]float32
}

func mixOf(point, centers []float32) mix {
	var m mix
	near := [3]float32{math.MaxFloat32, math.MaxFloat32, math.MaxFloat32}
	px, py, pz := point[0], point[1], point[2]
	for i := 0; len(centers) >= 3; i, centers = i+1, centers[3:] {
		x, y, z := centers[0]-px, centers[1]-py, centers[2]-pz
		d := x*x + y*y + z*z
		if d >= near[2] {
			continue
		}
		k := 2
		for ; k > 0 && d < near[k-1]; k-- {
			near[k], m.centers[k] = near[k-1], m.centers[k-1]
		}
		near[k], m.centers[k] = d, i
	}
	var sum float32
	for k, d := range near {
		m.weights[k] = 1 / (d + NearEpsilon)
		sum += m.weights[k]
	}
	for k := range near {
		m.weights[k] /= sum
	}
	return m
}

// Interpolate implements Ops.
func (g *Graph) Interpolate(v, centers, pointsValue Value) Value {
	features, points, width := tensor(v), tensor(pointsValue), v.Width()
	length, count := features.length(), points.length()
	out, mixes := g.newTensor(points.withWidth(width)...), make([]mix, points.rows())
	g.eachRow(points.rows(), func(r int) {
		mixes[r] = mixOf(row(points.Data, r, 3), row(Data(centers), r/count, 3*length))
		y, tokens := row(out.Data, r, width), row(features.Data, r/count, length*width)
		clear(y)
		for k, center := range mixes[r].centers {
			kernel.Axpy(y, tokens[center*width:], mixes[r].weights[k])
		}
	})
	return g.record(out, features.tracked, func(dy []float32) {
		defer g.pool.free(dy)
		dx := g.Grad(features)
		g.team.Spans(points.rows(), count, func(from, to int, _ *kernel.Scratch) {
			tokens := row(dx, from/count, length*width)
			for r := from; r < to; r++ {
				for k, center := range mixes[r].centers {
					kernel.Axpy(row(tokens, center, width), dy[r*width:], mixes[r].weights[k])
				}
			}
		})
	})
}
