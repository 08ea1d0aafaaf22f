package nn

import (
	"math"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// Standardize sets dst to x with mean 0 and variance 1, and returns the factor that it scaled by.
func Standardize(dst, x []float32) float32 {
	n := float32(len(dst))
	kernel.Affine(dst, x, 1, -kernel.Sum(x[:len(dst)])/n)
	inverse := inverseDeviation(kernel.Dot(dst, dst) / n)
	kernel.Affine(dst, dst, inverse, 0)
	return inverse
}

// NormalizeRow is LayerNorm for one row.
func NormalizeRow(dst, x, gain, bias []float32) {
	Standardize(dst, x)
	kernel.ScaleShift(dst, dst, gain, bias)
}

// LayerNorm implements Ops.
func (g *Graph) LayerNorm(v Value, gain, bias *Param) Value {
	x, width := tensor(v), v.Width()
	out := g.newTensor(x.Shape...)
	g.eachRow(x.rows(), func(r int) { NormalizeRow(row(out.Data, r, width), x.Data[r*width:], gain.Data, bias.Data) })
	return g.record(out, x.tracked || gain.learns(), func(dy []float32) {
		sums := g.totalRows(x.rows(), 2*width, func(r int, sums []float32, scratch *kernel.Scratch) {
			d, standard := row(dy, r, width), scratch.Take(width)
			inverse := Standardize(standard, x.Data[r*width:])
			kernel.MulAdd(sums[:width], d, standard)
			kernel.Add(sums[width:], sums[width:], d)
			kernel.Mul(d, d, gain.Data)
			mean, along := kernel.Sum(d)/float32(width), kernel.Dot(d, standard)/float32(width)
			kernel.Affine(d, d, inverse, -inverse*mean)
			kernel.Axpy(d, standard, -inverse*along)
		})
		gain.addGrad(sums[:width])
		bias.addGrad(sums[width:])
		g.flow(x, dy)
	})
}

// Unit implements Ops.
func (g *Graph) Unit(v Value) Value {
	x, width := tensor(v), v.Width()
	out := g.newTensor(x.Shape...)
	for r := range x.rows() {
		in := row(x.Data, r, width)
		kernel.Affine(row(out.Data, r, width), in, float32(1/max(math.Sqrt(float64(kernel.Dot(in, in))), 1e-12)), 0)
	}
	return out
}
