package export

import (
	"math"
	"strconv"

	"github.com/pointmsd/pointmsd/internal/nn"
)

// The two ops that run along the tokens. Each has a custom form and a portable one.

func (g *graph) CausalConv(x nn.Value, weight, bias *nn.Param) nn.Value {
	if !g.Portable {
		return g.custom(CausalConv, tensor(x).Axes, x.Width(), name(x), g.param(weight), g.param(bias))
	}
	// A sum of shifted copies keeps the tokens' layout, which Conv would need transposed.
	sum, width := g.param(bias), x.Width()
	padded := g.apply("Pad", name(x), g.ints(0, nn.Taps-1, 0, 0, 0, 0))
	for k := range nn.Taps {
		end := k - (nn.Taps - 1)
		shifted := name(x)
		if end < 0 {
			shifted = g.apply("Slice", padded, g.ints(k), g.ints(end), g.ints(1))
		}
		tap := g.floats(weight.Name+"."+strconv.Itoa(k), weight.Data[k*width:][:width], width)
		sum = g.apply("Add", g.apply("Mul", shifted, tap), sum)
	}
	return like(x, g.silu(sum))
}

func (g *graph) SelectiveScan(u, step, b, c, gate nn.Value, logDecay, skip *nn.Param) nn.Value {
	if op := SelectiveScan; !g.Portable {
		if g.Products != "" {
			op = Scan.In(g.Products)
		}
		return g.custom(op, tensor(u).Axes, u.Width(), name(u), name(step), name(b), name(c), name(gate), g.param(logDecay), g.param(skip))
	}
	rates := transposed(logDecay)
	for i, v := range rates {
		rates[i] = -float32(math.Exp(float64(v)))
	}
	decay := g.floats(logDecay.Name+".rate", rates, b.Width(), u.Width())
	delta := g.softplus(name(step))
	batch := g.node("Shape", []string{name(u)}, intAttribute("end", 1))
	state := g.apply("ConstantOfShape", g.node("Concat", []string{batch, g.ints(b.Width(), u.Width())}, intAttribute("axis", 0)))
	scan := g.nodeWith(2, "Scan",
		[]string{state, g.unsqueeze(delta, 2), g.unsqueeze(g.apply("Mul", delta, name(u)), 2), g.unsqueeze(name(b), 3), g.unsqueeze(name(c), 2)},
		graphAttribute("body", g.scanStep(decay)),
		intAttribute("num_scan_inputs", 4), intsAttribute("scan_input_axes", 1, 1, 1, 1), intsAttribute("scan_output_axes", 1))
	y := g.apply("Add", g.apply("Squeeze", scan[1], g.ints(2)), g.apply("Mul", name(u), g.param(skip)))
	return like(u, g.apply("Mul", y, g.silu(name(gate))))
}

// scanStep returns the subgraph that takes the state [B, State, D] past one token, given
// Δ and Δ·u [B, 1, D], b [B, State, 1] and c [B, 1, State], and also yields c·h [B, 1, D].
func (g *graph) scanStep(decay string) message {
	first := len(g.nodes)
	h, delta, drive, b, c := g.name("h"), g.name("delta"), g.name("drive"), g.name("b"), g.name("c")
	next := g.apply("Add", g.apply("Mul", g.apply("Exp", g.apply("Mul", delta, decay)), h), g.apply("Mul", drive, b))
	y := g.apply("MatMul", c, next)
	return g.subgraph(first, []string{h, delta, drive, b, c}, []string{next, y})
}

func (g *graph) silu(x string) string { return g.apply("Mul", x, g.apply("Sigmoid", x)) }

// softplus is max(x, 0) + log(1 + exp(-|x|)). ONNX Runtime's own Softplus is not vectorised.
func (g *graph) softplus(x string) string {
	tail := g.apply("Exp", g.apply("Neg", g.apply("Abs", x)))
	return g.apply("Add", g.apply("Relu", x), g.apply("Log", g.apply("Add", tail, g.scalar(1))))
}
