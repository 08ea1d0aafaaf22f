package nn

import (
	"math/rand/v2"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// chunkRows is how many rows make one job.
const chunkRows = kernel.ChunkRows

// Mode says what a Graph does besides computing values. The zero Mode is inference.
type Mode struct {
	// Record keeps what Backward needs.
	Record bool
	// BatchStatistics normalises by each batch, and updates the running statistics.
	BatchStatistics bool
	// Step counts the batches before this one. The first few weigh more, so that a short run forgets the initial statistics.
	Step int
	// Noise drives Dropout and Residual, which drop nothing when it is nil.
	Noise *rand.Rand
}

// Training is the mode of an ordinary training step.
func Training(step int, noise *rand.Rand) Mode {
	return Mode{Record: true, BatchStatistics: true, Step: step, Noise: noise}
}

// Graph is the Ops that computes at once, and records gradients. Its results do not depend on
// the size of its team. One goroutine uses it at a time.
type Graph struct {
	Mode Mode
	// Precision is that of the large matrix products. Only inference can have INT8.
	Precision kernel.Precision
	// MultiplyAdds counts the work of all matrix products so far, forward and backward.
	MultiplyAdds int64

	team  *Team
	pool  pool
	tape  []entry
	outer [2]kernel.Matrix // the factors of a weight's gradient
}

// entry is one recorded op. backward owns dy: it passes it to flow, or frees it.
type entry struct {
	out      *Tensor
	backward func(dy []float32)
}

// Tensor is a Graph's Value: a dense row-major array.
type Tensor struct {
	Shape []int
	Data  []float32

	grad    []float32
	tracked bool // a gradient is wanted
	shared  bool // Data is not the tensor's own
}

// Width is the length of the last axis.
func (t *Tensor) Width() int { return t.Shape[len(t.Shape)-1] }

// length is that of the second last axis.
func (t *Tensor) length() int { return t.Shape[len(t.Shape)-2] }

func (t *Tensor) rows() int { return len(t.Data) / t.Width() }

// withWidth is t's shape with another last axis.
func (t *Tensor) withWidth(width int) []int {
	return append(slices.Clone(t.Shape[:len(t.Shape)-1]), width)
}

// pooled is t's shape with the last two axes replaced by one.
func (t *Tensor) pooled(width int) []int {
	return append(slices.Clone(t.Shape[:len(t.Shape)-2]), width)
}

// Data returns the elements of a Graph's value, or nil for no value.
func Data(v Value) []float32 {
	if v == nil {
		return nil
	}
	return tensor(v).Data
}

// Shape returns the axes of a Graph's value.
func Shape(v Value) []int { return tensor(v).Shape }

func tensor(v Value) *Tensor { return v.(*Tensor) }

func row(x []float32, i, width int) []float32 { return x[i*width : (i+1)*width] }

func product(shape []int) int {
	n := 1
	for _, axis := range shape {
		n *= axis
	}
	return n
}

// NewGraph returns a graph whose large matrix products have the given precision.
func NewGraph(team *Team, precision kernel.Precision) *Graph {
	return &Graph{team: team, Precision: precision, pool: pool{}}
}

// Input makes a value of data, without copying. No gradient flows into it.
func (g *Graph) Input(data []float32, shape ...int) Value {
	return &Tensor{Shape: shape, Data: data, shared: true}
}

// Weight implements Ops.
func (g *Graph) Weight(p *Param) Value {
	out := &Tensor{Shape: p.Shape, Data: p.Data, shared: true}
	return g.record(out, p.learns(), func(dy []float32) {
		p.addGrad(dy)
		g.pool.free(dy)
	})
}

// Grad returns the gradient of v, for a loss to add to before Backward.
func (g *Graph) Grad(v Value) []float32 {
	t := tensor(v)
	if t.grad == nil {
		t.grad = g.pool.zeros(len(t.Data))
	}
	return t.grad
}

// Backward adds to every parameter's Grad, then resets the graph.
func (g *Graph) Backward() {
	for _, e := range slices.Backward(g.tape) {
		if e.out.grad != nil {
			e.backward(e.out.grad)
		}
		if !e.out.shared {
			g.pool.free(e.out.Data)
		}
	}
	g.Reset()
}

// Reset ends the life of all values, and keeps their memory for the next ones.
func (g *Graph) Reset() {
	clear(g.tape)
	g.tape = g.tape[:0]
	g.pool.freeAll()
}

func (g *Graph) newTensor(shape ...int) *Tensor {
	return &Tensor{Shape: shape, Data: g.pool.take(product(shape))}
}

func (g *Graph) record(out *Tensor, wanted bool, backward func(dy []float32)) Value {
	if out.tracked = wanted && g.Mode.Record; out.tracked {
		g.tape = append(g.tape, entry{out, backward})
	}
	return out
}

// flow hands the buffer grad over to t's gradient.
func (g *Graph) flow(t *Tensor, grad []float32) {
	if t.tracked && t.grad == nil {
		t.grad = grad
		return
	}
	if t.tracked {
		g.spans(len(grad), func(i, j int) { kernel.Add(t.grad[i:j], t.grad[i:], grad[i:]) })
	}
	g.pool.free(grad)
}

// spans runs an element-wise job on 0 to n.
func (g *Graph) spans(n int, run func(from, to int)) {
	g.team.Spans(n, 1<<15, func(from, to int, _ *kernel.Scratch) { run(from, to) })
}

// eachRow runs a job on rows 0 to n.
func (g *Graph) eachRow(n int, run func(r int)) {
	g.team.Spans(n, chunkRows, func(from, to int, _ *kernel.Scratch) {
		for r := from; r < to; r++ {
			run(r)
		}
	})
}

// total runs jobs that each add to a zeroed vector of their own, and returns the sum of those.
// The order of the sum is fixed, whichever goroutine took a job.
func (g *Graph) total(jobs, width int, run func(job int, sum []float32, scratch *kernel.Scratch)) []float32 {
	parts, sum := g.pool.take(jobs*width), g.pool.zeros(width)
	defer g.pool.free(parts)
	g.team.Each(jobs, func(job int, scratch *kernel.Scratch) {
		clear(row(parts, job, width))
		run(job, row(parts, job, width), scratch)
	})
	g.team.Spans(width, 1<<11, func(from, to int, _ *kernel.Scratch) {
		for job := range jobs {
			kernel.Add(sum[from:to], sum[from:], parts[job*width+from:])
		}
	})
	return sum
}

// totalRows is total with a call for each of n rows.
func (g *Graph) totalRows(n, width int, run func(r int, sum []float32, scratch *kernel.Scratch)) []float32 {
	size := max(chunkRows, ceilDiv(n, 64))
	return g.total(ceilDiv(n, size), width, func(job int, sum []float32, scratch *kernel.Scratch) {
		for r := job * size; r < min(n, (job+1)*size); r++ {
			scratch.Reset()
			run(r, sum, scratch)
		}
	})
}
