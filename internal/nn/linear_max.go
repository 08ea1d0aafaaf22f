package nn

import "github.com/pointmsd/pointmsd/internal/kernel"

// DenseMax implements Ops. For inference it takes a few runs at a time through both layers.
func (g *Graph) DenseMax(v Value, first *Param, add Value, norm *BatchNorm, second, bias *Param) Value {
	if norm != nil || g.Mode.Record {
		return g.LinearMax(g.Dense(v, first, add, norm), second, bias)
	}
	x, in, width := tensor(v), first.Shape[1], second.Shape[0]
	out, length := g.newTensor(x.pooled(width)...), x.length()
	a, b := first.matrix(layout{g.precisionFor(first), true}), second.matrix(layout{g.precisionFor(second), true})
	g.count(x.rows(), first)
	g.count(x.rows(), second)
	g.team.Spans(out.rows(), ceilDiv(chunkRows, length), func(from, to int, scratch *kernel.Scratch) {
		addend := kernel.Addend{Rows: Data(add), Every: length, Skip: from * length, Rectify: true}
		b.MulMaxOf(out.Data[from*width:to*width], x.Data[from*length*in:to*length*in], a, addend, scratch)
		for run := from; run < to; run++ {
			kernel.Add(row(out.Data, run, width), out.Data[run*width:], bias.Data)
		}
	})
	return out
}

// LinearMax implements Ops. It never stores the product, and its backward pass visits only
// the winning rows, one in L.
func (g *Graph) LinearMax(v Value, weight, bias *Param) Value {
	x, in, width := tensor(v), weight.Shape[1], weight.Shape[0]
	out, length := g.newTensor(x.pooled(width)...), x.length()
	winners := g.pool.take(len(out.Data))
	w := weight.matrix(layout{g.precisionFor(weight), true})
	g.count(x.rows(), weight)
	g.team.Spans(out.rows(), ceilDiv(chunkRows, length), func(from, to int, scratch *kernel.Scratch) {
		var own []float32
		if g.Mode.Record {
			own = winners[from*width:]
		}
		w.MulMax(out.Data[from*width:to*width], own, x.Data[from*length*in:to*length*in], scratch)
		for run := from; run < to; run++ {
			kernel.Add(row(out.Data, run, width), out.Data[run*width:], bias.Data)
		}
	})
	return g.record(out, x.tracked || weight.learns() || bias.learns(), func(dy []float32) {
		defer g.pool.free(dy)
		bias.addGrad(g.sumRuns(dy, out.rows(), width))
		if x.tracked {
			g.count(out.rows(), weight)
			g.linearMaxInput(x, weight, dy, winners)
		}
		if weight.learns() {
			g.count(out.rows(), weight)
			g.linearMaxWeight(x, weight, dy, winners)
		}
	})
}

// linearMaxInput adds to each row of x's gradient the weights of the outputs that it won.
func (g *Graph) linearMaxInput(x *Tensor, weight *Param, dy, winners []float32) {
	in, width, length := weight.Shape[1], weight.Shape[0], x.length()
	fresh := x.grad == nil
	if fresh {
		x.grad = g.pool.take(len(x.Data))
	}
	g.eachRun(len(dy)/width, length, func(run int) {
		dx := row(x.grad, run, length*in)
		if fresh {
			clear(dx)
		}
		for o, winner := range row(winners, run, width) {
			kernel.Axpy(row(dx, int(winner), in), weight.Data[o*in:], dy[run*width+o])
		}
	})
}

// linearMaxWeight adds to each output's weights the rows of x that won it.
func (g *Graph) linearMaxWeight(x *Tensor, weight *Param, dy, winners []float32) {
	const jobs = 16
	in, width, length := weight.Shape[1], weight.Shape[0], x.length()
	runs := len(dy) / width
	weight.addGrad(g.total(jobs, len(weight.Data), func(job int, sum []float32, _ *kernel.Scratch) {
		for run := job * runs / jobs; run < (job+1)*runs/jobs; run++ {
			rows := row(x.Data, run, length*in)
			for o, winner := range row(winners, run, width) {
				kernel.Axpy(row(sum, o, in), rows[int(winner)*in:], dy[run*width+o])
			}
		}
	}))
}
