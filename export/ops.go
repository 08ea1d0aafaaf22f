package export

import (
	"math"

	"github.com/pointmsd/pointmsd/internal/nn"
)

// The methods of [nn.Ops], where they are defined. Those that run along the tokens are in sequence.go,
// and the matrix products in products.go.

func tensor(v nn.Value) Tensor { return v.(Tensor) }

func name(v nn.Value) string { return tensor(v).Name }

// like describes the named value as having the shape of x.
func like(x nn.Value, name string) Tensor { return tensor(x).renamed(name) }

func (g *graph) Weight(p *nn.Param) nn.Value {
	return Tensor{Name: g.param(p), Columns: p.Shape[len(p.Shape)-1]}
}

// GELU is x·sigmoid(2·√(2/π)·(x + 0.044715·x³)), which equals the tanh form.
func (g *graph) GELU(x nn.Value) nn.Value {
	const slope = 2 * math.Sqrt2 / math.SqrtPi
	v := name(x)
	factor := g.apply("Add", g.apply("Mul", g.apply("Mul", v, v), g.scalar(slope*0.044715)), g.scalar(slope))
	return like(x, g.apply("Mul", v, g.apply("Sigmoid", g.apply("Mul", v, factor))))
}

func (g *graph) LayerNorm(x nn.Value, gain, bias *nn.Param) nn.Value {
	if g.Products != "" {
		return g.custom(LayerNorm, tensor(x).Axes, x.Width(), name(x), g.param(gain), g.param(bias))
	}
	return like(x, g.node("LayerNormalization", []string{name(x), g.param(gain), g.param(bias)}, floatAttribute("epsilon", nn.Epsilon)))
}

func (g *graph) Unit(x nn.Value) nn.Value {
	return like(x, g.node("LpNormalization", []string{name(x)}))
}

func (g *graph) Add(a, b nn.Value) nn.Value { return like(a, g.apply("Add", name(a), name(b))) }

func (g *graph) Scale(x nn.Value, factor float32) nn.Value {
	return like(x, g.apply("Mul", name(x), g.scalar(factor)))
}

func (g *graph) Residual(x, branch nn.Value, _ float32) nn.Value { return g.Add(x, branch) }

func (g *graph) Dropout(x nn.Value, _ float32) nn.Value { return x }

func (g *graph) Split(x nn.Value, widths ...int) []nn.Value {
	parts := make([]nn.Value, len(widths))
	for i, part := range g.nodeWith(len(widths), "Split", []string{name(x), g.ints(widths...)}, intAttribute("axis", -1)) {
		parts[i] = Tensor{part, tensor(x).Axes, widths[i]}
	}
	return parts
}

func (g *graph) Concat(a, b nn.Value) nn.Value {
	return Tensor{g.node("Concat", []string{name(a), name(b)}, intAttribute("axis", -1)), tensor(a).Axes, a.Width() + b.Width()}
}

func (g *graph) First(x nn.Value, n int) nn.Value {
	return Tensor{g.apply("Slice", name(x), g.ints(0), g.ints(n), g.ints(1)), []string{BatchAxis, g.name(TokenAxis)}, x.Width()}
}

func (g *graph) Max(x nn.Value) nn.Value { return g.pool("ReduceMax", tensor(x)) }

func (g *graph) Mean(x nn.Value) nn.Value { return g.pool("ReduceMean", tensor(x)) }

func (g *graph) pool(op string, x Tensor) Tensor {
	last := len(x.Axes) - 1
	return Tensor{g.node(op, []string{x.Name}, intsAttribute("axes", last), intAttribute("keepdims", 0)), x.Axes[:last], x.Columns}
}

// Interpolate multiplies the features by a [B, N, L] matrix with three weights in each row.
func (g *graph) Interpolate(features, centers, points nn.Value) nn.Value {
	// One coordinate at a time: broadcasting over a last axis of 3 is slow, and |p|² - 2p·c + |c|² is too coarse near 0.
	var squares []string
	pointAxes := g.Split(points, 1, 1, 1)
	for i, axis := range g.Split(centers, 1, 1, 1) {
		offset := g.apply("Sub", name(pointAxes[i]), g.node("Transpose", []string{name(axis)}, intsAttribute("perm", 0, 2, 1)))
		squares = append(squares, g.apply("Mul", offset, offset))
	}
	distances := g.apply("Sum", squares...)
	nearest := g.nodeWith(2, "TopK", []string{distances, g.ints(3)}, intAttribute("largest", 0))
	inverse := g.apply("Reciprocal", g.apply("Add", nearest[0], g.scalar(nn.NearEpsilon)))
	weights := g.apply("Div", inverse, g.apply("ReduceSum", inverse, g.ints(2)))
	zeros := g.apply("ConstantOfShape", g.apply("Shape", distances))
	mix := g.node("ScatterElements", []string{zeros, nearest[1], weights}, intAttribute("axis", 2))
	return Tensor{g.apply("MatMul", mix, name(features)), tensor(points).Axes, features.Width()}
}

func (g *graph) Choose(scores, given nn.Value) nn.Value {
	stated := g.apply("Greater", g.node("ReduceMax", []string{name(given)}, intsAttribute("axes", 1)), g.scalar(0))
	return like(scores, g.apply("Hardmax", g.apply("Where", stated, name(given), name(scores))))
}
