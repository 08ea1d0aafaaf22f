package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// opCase applies one op to parameters of the given shapes. x holds the same as values.
type opCase struct {
	shapes [][]int
	apply  func(g *Graph, p []*Param, x []Value) Value
}

func normOf(gain, bias *Param) *BatchNorm {
	n := gain.Size()
	return &BatchNorm{gain, bias, &Param{Data: slices.Repeat([]float32{0.2}, n)}, &Param{Data: slices.Repeat([]float32{1.5}, n)}}
}

func opCases() map[string]opCase {
	linear := func(g *Graph, p []*Param, x []Value) Value { return g.Linear(x[0], p[1], x[2]) }
	return map[string]opCase{
		"Linear": {[][]int{{3, 401, 9}, {50, 9}}, func(g *Graph, p []*Param, x []Value) Value { return g.Linear(x[0], p[1], nil) }},
		"Linear twice": {[][]int{{2, 5, 9}, {7, 9}}, func(g *Graph, p []*Param, x []Value) Value {
			return g.Linear(x[0], p[1], g.Linear(x[0], p[1], nil))
		}},
		"Linear with bias":  {[][]int{{2, 75, 9}, {17, 9}, {17}}, linear},
		"Linear with runs":  {[][]int{{2, 3, 27, 9}, {16, 9}, {2, 3, 16}}, linear},
		"Linear with whole": {[][]int{{2, 5, 9}, {7, 9}, {2, 5, 7}}, linear},
		"LinearMax": {[][]int{{2, 3, 5, 9}, {7, 9}, {7}}, func(g *Graph, p []*Param, x []Value) Value {
			return g.Add(g.LinearMax(x[0], p[1], p[2]), g.LinearMax(x[0], p[1], p[2]))
		}},
		"Rectify": {[][]int{{5, 19}}, func(g *Graph, _ []*Param, x []Value) Value { return g.rectify(x[0], nil) }},
		"Rectify by batch": {[][]int{{2, 3, 7}, {7}, {7}}, func(g *Graph, p []*Param, x []Value) Value {
			return g.rectify(x[0], normOf(p[1], p[2]))
		}},
		"Rectify by running statistics": {[][]int{{2, 3, 7}, {7}, {7}}, func(g *Graph, p []*Param, x []Value) Value {
			g.Mode.BatchStatistics = false
			return g.rectify(x[0], normOf(p[1], p[2]))
		}},
		"GELU":       {[][]int{{5, 19}}, func(g *Graph, _ []*Param, x []Value) Value { return g.GELU(x[0]) }},
		"LayerNorm":  {[][]int{{2, 70, 19}, {19}, {19}}, func(g *Graph, p []*Param, x []Value) Value { return g.LayerNorm(x[0], p[1], p[2]) }},
		"CausalConv": {[][]int{{2, 7, 19}, {Taps, 19}, {19}}, func(g *Graph, p []*Param, x []Value) Value { return g.CausalConv(x[0], p[1], p[2]) }},
		"SelectiveScan": {
			[][]int{{2, 5, 275}, {2, 5, 275}, {2, 5, 3}, {2, 5, 3}, {2, 5, 275}, {275, 3}, {275}},
			func(g *Graph, p []*Param, x []Value) Value {
				return g.SelectiveScan(x[0], x[1], x[2], x[3], x[4], p[5], p[6])
			},
		},
		"Scale":    {[][]int{{5, 3}}, func(g *Graph, _ []*Param, x []Value) Value { return g.Scale(x[0], -1.5) }},
		"Residual": {[][]int{{6, 2, 3}, {6, 2, 3}}, func(g *Graph, _ []*Param, x []Value) Value { return g.Residual(x[0], x[1], 0.4) }},
		"Dropout":  {[][]int{{5, 3}}, func(g *Graph, _ []*Param, x []Value) Value { return g.Dropout(x[0], 0.4) }},
		"Split and Concat": {[][]int{{2, 3, 9}}, func(g *Graph, _ []*Param, x []Value) Value {
			parts := g.Split(x[0], 2, 3, 4)
			return g.Concat(parts[2], parts[0])
		}},
		"First":   {[][]int{{2, 5, 3}}, func(g *Graph, _ []*Param, x []Value) Value { return g.First(x[0], 2) }},
		"Gather":  {[][]int{{3, 4}, {4}}, func(g *Graph, _ []*Param, x []Value) Value { return g.Gather([]int{4}, []int{3, 1, 3, 0}, x...) }},
		"Reshape": {[][]int{{2, 3, 4}}, func(g *Graph, _ []*Param, x []Value) Value { return g.Mean(g.Reshape(x[0], 1, 6, 4)) }},
		"Max":     {[][]int{{2, 5, 19}}, func(g *Graph, _ []*Param, x []Value) Value { return g.Max(x[0]) }},
		"Mean":    {[][]int{{2, 5, 19}}, func(g *Graph, _ []*Param, x []Value) Value { return g.Mean(x[0]) }},
		"Interpolate": {[][]int{{2, 5, 19}}, func(g *Graph, _ []*Param, x []Value) Value {
			rng := rand.New(rand.NewPCG(5, 5))
			return g.Interpolate(x[0], g.Input(normal(rng, 30), 2, 5, 3), g.Input(normal(rng, 42), 2, 7, 3))
		}},
	}
}

func normal(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64())
	}
	return x
}

func (c opCase) params() (params []*Param) {
	rng := rand.New(rand.NewPCG(1, 7))
	for _, shape := range c.shapes {
		params = append(params, &Param{Shape: shape, Data: normal(rng, product(shape)), Grad: make([]float32, product(shape))})
	}
	return params
}

// forward returns the op's output, and seeds the gradient of a fixed random sum of it.
func (c opCase) forward(g *Graph, params []*Param) (out, weights []float32) {
	g.Reset()
	g.Mode = Training(0, rand.New(rand.NewPCG(2, 2)))
	var values []Value
	for _, p := range params {
		p.Changed(new(kernel.Scratch))
		values = append(values, g.Weight(p))
	}
	y := c.apply(g, params, values)
	weights = normal(rand.New(rand.NewPCG(3, 3)), len(Data(y)))
	copy(g.Grad(y), weights)
	return slices.Clone(Data(y)), weights
}

func TestGradientsEqualFiniteDifferences(t *testing.T) {
	const step = 2e-3
	for name, c := range opCases() {
		t.Run(name, func(t *testing.T) {
			g, params := NewGraph(NewTeam(1), kernel.FP32), c.params()
			c.forward(g, params)
			g.Backward()
			for i, p := range params {
				for k := 0; k < len(p.Data); k += len(p.Data)/23 + 1 {
					at := p.Data[k]
					p.Data[k] = at + step
					above, weights := c.forward(g, params)
					p.Data[k] = at - step
					below, _ := c.forward(g, params)
					p.Data[k] = at
					var want float64
					for j, w := range weights {
						want += float64(w) * float64(above[j]-below[j]) / (2 * step)
					}
					if got := float64(p.Grad[k]); !(math.Abs(got-want) <= 5e-3*(1+math.Abs(want))) {
						t.Errorf("argument %d, element %d: gradient %g, finite difference %g", i, k, got, want)
					}
				}
			}
		})
	}
}

func TestResultsDoNotDependOnTheTeam(t *testing.T) {
	for name, c := range opCases() {
		results := func(threads int) []float32 {
			g, params := NewGraph(NewTeam(threads), kernel.BF16), c.params()
			all, _ := c.forward(g, params)
			g.Backward()
			for _, p := range params {
				all = append(all, p.Grad...)
			}
			return all
		}
		if !slices.Equal(results(1), results(3)) {
			t.Errorf("%s differs between one goroutine and three", name)
		}
	}
}
