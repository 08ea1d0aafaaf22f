package nn

import "github.com/pointmsd/pointmsd/internal/kernel"

// CausalConv implements Ops.
func (g *Graph) CausalConv(v Value, weight, bias *Param) Value {
	x, conv := tensor(v), kernel.CausalConv{Weight: weight.Data, Bias: bias.Data}
	out, clouds, size := g.newTensor(x.Shape...), x.Shape[0], x.length()*x.Width()
	g.team.Each(clouds, func(i int, scratch *kernel.Scratch) {
		conv.Forward(row(out.Data, i, size), row(x.Data, i, size), scratch)
	})
	return g.record(out, x.tracked || weight.learns(), func(dy []float32) {
		n := len(weight.Data)
		sums := g.total(clouds, n+len(bias.Data), func(i int, sums []float32, scratch *kernel.Scratch) {
			conv.Backward(row(dy, i, size), row(x.Data, i, size), kernel.CausalConv{Weight: sums[:n], Bias: sums[n:]}, scratch)
		})
		weight.addGrad(sums[:n])
		bias.addGrad(sums[n:])
		g.flow(x, dy)
	})
}
