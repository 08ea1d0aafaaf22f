package nn

import "github.com/pointmsd/pointmsd/internal/kernel"

// slabRows is how many rows add to a weight's gradient at once: their packed copies stay cached.
const slabRows = 8 * chunkRows

func (g *Graph) precisionFor(weight *Param) kernel.Precision {
	return g.Precision.For(weight.Shape[1], weight.Shape[0])
}

func (g *Graph) count(rows int, weight *Param) {
	g.MultiplyAdds += int64(rows) * int64(len(weight.Data))
}

// Linear implements Ops.
func (g *Graph) Linear(v Value, weight *Param, add Value) Value {
	return g.linear(v, weight, add, false)
}

// Dense implements Ops.
func (g *Graph) Dense(x Value, weight *Param, add Value, norm *BatchNorm) Value {
	if norm == nil && !g.Mode.Record {
		return g.linear(x, weight, add, true)
	}
	return g.rectify(g.Linear(x, weight, add), norm)
}

func (g *Graph) linear(v Value, weight *Param, add Value, rectify bool) Value {
	x, in, width := tensor(v), weight.Shape[1], weight.Shape[0]
	out := g.newTensor(x.withWidth(width)...)
	addend, every := &Tensor{}, 0
	if add != nil {
		addend = tensor(add)
		every = x.rows() / addend.rows()
	}
	w := weight.matrix(layout{g.precisionFor(weight), true})
	g.count(x.rows(), weight)
	g.team.Spans(x.rows(), chunkRows, func(from, to int, scratch *kernel.Scratch) {
		w.Mul(out.Data[from*width:], x.Data[from*in:to*in], kernel.Addend{Rows: addend.Data, Every: every, Skip: from, Rectify: rectify}, scratch)
	})
	return g.record(out, x.tracked || weight.learns() || addend.tracked, func(dy []float32) {
		g.linearBackward(x, weight, dy)
		if addend.tracked && every > 1 {
			g.flow(addend, g.sumRuns(dy, every, width))
			g.pool.free(dy)
		} else {
			g.flow(addend, dy)
		}
	})
}

// linearBackward adds dy·weight to x's gradient, and dyᵀ·x to weight's.
func (g *Graph) linearBackward(x *Tensor, weight *Param, dy []float32) {
	in, width, precision := weight.Shape[1], weight.Shape[0], g.precisionFor(weight)
	var w *kernel.Matrix
	sofar := x.grad
	if x.tracked {
		w = weight.matrix(layout{precision, false})
		g.count(x.rows(), weight)
		if x.grad == nil {
			x.grad = g.pool.take(len(x.Data))
		}
	}
	left, right := &g.outer[0], &g.outer[1]
	for first := 0; first < x.rows(); first += slabRows {
		rows := min(slabRows, x.rows()-first)
		left.Resize(precision, rows, width)
		right.Resize(precision, rows, in)
		g.team.Spans(rows, chunkRows, func(i, j int, scratch *kernel.Scratch) {
			from, to := first+i, first+j
			if weight.learns() {
				right.SetRows(i, x.Data[from*in:to*in], scratch)
				left.SetRows(i, dy[from*width:to*width], scratch)
			}
			if x.tracked {
				w.Mul(x.grad[from*in:], dy[from*width:to*width], kernel.Addend{Rows: sofar, Every: 1, Skip: from}, scratch)
			}
		})
		if weight.learns() {
			g.count(rows, weight)
			g.team.Each(left.Panels(), func(panel int, scratch *kernel.Scratch) {
				right.AddOuter(weight.Grad, left, panel, scratch)
			})
		}
	}
}

// sumRuns sums each run of length rows of x.
func (g *Graph) sumRuns(x []float32, length, width int) []float32 {
	runs := len(x) / (length * width)
	if runs == 1 {
		return g.totalRows(length, width, func(r int, sum []float32, _ *kernel.Scratch) {
			kernel.Add(sum, sum, x[r*width:])
		})
	}
	sums := g.pool.take(runs * width)
	g.eachRun(runs, length, func(run int) {
		sum := row(sums, run, width)
		clear(sum)
		for r := range length {
			kernel.Add(sum, sum, x[(run*length+r)*width:])
		}
	})
	return sums
}

// eachRun runs a job on each of n runs of length rows.
func (g *Graph) eachRun(n, length int, run func(i int)) {
	g.team.Spans(n, ceilDiv(chunkRows, length), func(from, to int, _ *kernel.Scratch) {
		for i := from; i < to; i++ {
			run(i)
		}
	})
}
