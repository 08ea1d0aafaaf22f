package nn

import (
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// Split implements Ops.
func (g *Graph) Split(v Value, widths ...int) []Value {
	parts, first := make([]Value, len(widths)), 0
	for i, width := range widths {
		parts[i] = g.columns(tensor(v), first, width)
		first += width
	}
	return parts
}

func (g *Graph) columns(x *Tensor, first, width int) Value {
	out, stride := g.newTensor(x.withWidth(width)...), x.Width()
	g.eachRow(x.rows(), func(r int) { copy(row(out.Data, r, width), x.Data[r*stride+first:]) })
	return g.record(out, x.tracked, func(dy []float32) {
		defer g.pool.free(dy)
		dx := g.Grad(x)
		g.eachRow(x.rows(), func(r int) { kernel.Axpy(dx[r*stride+first:][:width], dy[r*width:], 1) })
	})
}

// Concat implements Ops.
func (g *Graph) Concat(av, bv Value) Value {
	a, b := tensor(av), tensor(bv)
	width := a.Width() + b.Width()
	out := g.newTensor(a.withWidth(width)...)
	for r := range a.rows() {
		n := copy(out.Data[r*width:], row(a.Data, r, a.Width()))
		copy(out.Data[r*width+n:], row(b.Data, r, b.Width()))
	}
	return g.record(out, a.tracked || b.tracked, func(dy []float32) {
		defer g.pool.free(dy)
		da, db := g.Grad(a), g.Grad(b)
		for r := range a.rows() {
			kernel.Axpy(row(da, r, a.Width()), dy[r*width:], 1)
			kernel.Axpy(row(db, r, b.Width()), dy[r*width+a.Width():], 1)
		}
	})
}

// First implements Ops.
func (g *Graph) First(v Value, n int) Value {
	x := tensor(v)
	if n >= x.length() {
		return v
	}
	rows := make([]int, x.Shape[0]*n)
	for i := range rows {
		rows[i] = i/n*x.length() + i%n
	}
	return g.Gather([]int{x.Shape[0], n}, rows, v)
}

// Gather picks rows, numbered through all sources in turn, and gives them the leading axes.
func (g *Graph) Gather(leading, rows []int, sources ...Value) Value {
	width := sources[0].Width()
	locate := func(r int) (*Tensor, int) {
		i := 0
		for ; r >= tensor(sources[i]).rows(); i++ {
			r -= tensor(sources[i]).rows()
		}
		return tensor(sources[i]), r
	}
	out := g.newTensor(append(slices.Clone(leading), width)...)
	g.eachRow(len(rows), func(i int) {
		x, r := locate(rows[i])
		copy(row(out.Data, i, width), x.Data[r*width:])
	})
	wanted := slices.ContainsFunc(sources, func(v Value) bool { return tensor(v).tracked })
	return g.record(out, wanted, func(dy []float32) {
		defer g.pool.free(dy)
		for i := range rows {
			x, r := locate(rows[i])
			kernel.Axpy(row(g.Grad(x), r, width), dy[i*width:], 1)
		}
	})
}

// Reshape gives the same elements another shape.
func (g *Graph) Reshape(v Value, shape ...int) Value {
	x := tensor(v)
	out := &Tensor{Shape: shape, Data: x.Data, shared: true}
	return g.record(out, x.tracked, func(dy []float32) { g.flow(x, dy) })
}

// Choose implements Ops.
func (g *Graph) Choose(scores, given Value) Value {
	width := scores.Width()
	out := g.newTensor(tensor(scores).Shape...)
	clear(out.Data)
	for r := range out.rows() {
		from := row(Data(given), r, width)
		if slices.Max(from) == 0 {
			from = row(Data(scores), r, width)
		}
		out.Data[r*width+max(slices.Index(from, slices.Max(from)), 0)] = 1
	}
	return out
}
