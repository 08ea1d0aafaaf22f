package nn

import "github.com/pointmsd/pointmsd/internal/kernel"

// Max implements Ops.
func (g *Graph) Max(v Value) Value {
	x, width := tensor(v), v.Width()
	out, length := g.newTensor(x.pooled(width)...), x.length()
	winners := g.pool.take(len(out.Data))
	g.eachRun(out.rows(), length, func(run int) {
		kernel.ArgMax(row(out.Data, run, width), row(winners, run, width), row(x.Data, run, length*width))
	})
	return g.record(out, x.tracked, func(dy []float32) {
		defer g.pool.free(dy)
		dx := g.Grad(x)
		for i, winner := range winners {
			dx[(i/width*length+int(winner))*width+i%width] += dy[i]
		}
	})
}

// Mean implements Ops.
func (g *Graph) Mean(v Value) Value {
	x, width := tensor(v), v.Width()
	length := x.length()
	out := &Tensor{Shape: x.pooled(width), Data: g.sumRuns(x.Data, length, width)}
	kernel.Affine(out.Data, out.Data, 1/float32(length), 0)
	return g.record(out, x.tracked, func(dy []float32) {
		defer g.pool.free(dy)
		dx := g.Grad(x)
		g.eachRow(x.rows(), func(r int) { kernel.Axpy(row(dx, r, width), dy[r/length*width:], 1/float32(length)) })
	})
}
