package nn

import "github.com/pointmsd/pointmsd/internal/kernel"

// GELU implements Ops.
func (g *Graph) GELU(v Value) Value {
	x := tensor(v)
	out := g.newTensor(x.Shape...)
	g.spans(len(x.Data), func(i, j int) { kernel.GELU(out.Data[i:j], x.Data[i:]) })
	return g.record(out, x.tracked, func(dy []float32) {
		g.spans(len(dy), func(i, j int) { kernel.GELUGrad(dy[i:j], dy[i:], x.Data[i:]) })
		g.flow(x, dy)
	})
}

// Scale implements Ops.
func (g *Graph) Scale(v Value, factor float32) Value {
	x := tensor(v)
	out := g.newTensor(x.Shape...)
	g.spans(len(x.Data), func(i, j int) { kernel.Affine(out.Data[i:j], x.Data[i:], factor, 0) })
	return g.record(out, x.tracked, func(dy []float32) {
		g.spans(len(dy), func(i, j int) { kernel.Affine(dy[i:j], dy[i:], factor, 0) })
		g.flow(x, dy)
	})
}

// Add implements Ops.
func (g *Graph) Add(a, b Value) Value { return g.Residual(a, b, 0) }

// Residual implements Ops.
func (g *Graph) Residual(v, branchValue Value, drop float32) Value {
	x, branch, width := tensor(v), tensor(branchValue), v.Width()
	keep, rowsEach := g.survivors(x.Shape[0], drop), x.rows()/x.Shape[0]
	out := g.newTensor(x.Shape...)
	g.eachRow(x.rows(), func(r int) {
		y := row(out.Data, r, width)
		kernel.Affine(y, branch.Data[r*width:], keep[r/rowsEach], 0)
		kernel.Add(y, y, x.Data[r*width:])
	})
	return g.record(out, x.tracked || branch.tracked, func(dy []float32) {
		dBranch := g.pool.take(len(dy))
		g.eachRow(x.rows(), func(r int) { kernel.Affine(row(dBranch, r, width), dy[r*width:], keep[r/rowsEach], 0) })
		g.flow(branch, dBranch)
		g.flow(x, dy)
	})
}

// Dropout implements Ops.
func (g *Graph) Dropout(v Value, drop float32) Value {
	if g.Mode.Noise == nil {
		return v
	}
	x := tensor(v)
	keep, out := g.survivors(len(x.Data), drop), g.newTensor(x.Shape...)
	kernel.Mul(out.Data, x.Data, keep)
	return g.record(out, x.tracked, func(dy []float32) {
		kernel.Mul(dy, dy, keep)
		g.flow(x, dy)
	})
}

// survivors draws n factors with mean 1, each 0 with probability drop.
func (g *Graph) survivors(n int, drop float32) []float32 {
	keep := g.pool.take(n)
	for i := range keep {
		switch {
		case g.Mode.Noise == nil || drop == 0:
			keep[i] = 1
		case g.Mode.Noise.Float32() < drop:
			keep[i] = 0
		default:
			keep[i] = 1 / (1 - drop)
		}
	}
	return keep
}
