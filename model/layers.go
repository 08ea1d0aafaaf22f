package model

import (
	"math"
	"math/rand/v2"

	"github.com/pointmsd/pointmsd/internal/nn"
)

func constant(role nn.Role, value float64, shape ...int) *nn.Param {
	return &nn.Param{Shape: shape, Role: role, Initial: func(*rand.Rand, int) float64 { return value }}
}

// uniform starts within ±1/√fanIn.
func uniform(role nn.Role, fanIn int, shape ...int) *nn.Param {
	bound := 1 / math.Sqrt(float64(fanIn))
	return &nn.Param{Shape: shape, Role: role, Initial: func(rng *rand.Rand, _ int) float64 {
		return bound * (2*rng.Float64() - 1)
	}}
}

func matrix(in, out int) *nn.Param { return uniform(nn.Decayed, in, out, in) }

// Linear is a weight [Out, In] and, unless it is nil, a bias.
type Linear struct {
	Weight *nn.Param `weight:"weight"`
	Bias   *nn.Param `weight:"bias"`
}

func newLinear(in, out int) Linear {
	return Linear{Weight: matrix(in, out), Bias: uniform(nn.Undecayed, in, out)}
}

// Forward maps […, In] to […, Out].
func (l *Linear) Forward(ops nn.Ops, x nn.Value) nn.Value {
	return ops.Linear(x, l.Weight, l.bias(ops))
}

func (l *Linear) bias(ops nn.Ops) nn.Value {
	if l.Bias == nil {
		return nil
	}
	return ops.Weight(l.Bias)
}

// Dense is a linear layer, a batch norm unless Norm is nil, and ReLU.
type Dense struct {
	Linear Linear        `weight:"linear"`
	Norm   *nn.BatchNorm `weight:"norm"`
}

// newDense has no bias, which its norm would remove.
func newDense(in, out int) Dense {
	return Dense{Linear: Linear{Weight: matrix(in, out)}, Norm: &nn.BatchNorm{
		Gain: constant(nn.Undecayed, 1, out), Bias: constant(nn.Undecayed, 0, out),
		Mean: constant(nn.Statistic, 0, out), Variance: constant(nn.Statistic, 1, out),
	}}
}

// Forward maps […, In] to […, Out].
func (d *Dense) Forward(ops nn.Ops, x nn.Value) nn.Value {
	return ops.Dense(x, d.Linear.Weight, d.Linear.bias(ops), d.Norm)
}

// Joint is a Dense layer over the concatenation of each row with a context that many rows share.
// The context's half of the weight is applied once, not once a row.
type Joint struct {
	Context Dense     `weight:"context"`
	Own     *nn.Param `weight:"own"`
}

func newJoint(own, context, out int) Joint {
	return Joint{Context: newDense(context, out), Own: matrix(own, out)}
}

// Forward maps x […, L, Own] and context […, Context] to […, L, Out].
func (j *Joint) Forward(ops nn.Ops, x, context nn.Value) nn.Value {
	return j.join(ops, x, j.Context.Linear.Forward(ops, context))
}

func (j *Joint) join(ops nn.Ops, x, projected nn.Value) nn.Value {
	return ops.Dense(x, j.Own, projected, j.Context.Norm)
}

// LayerNorm normalises each token.
type LayerNorm struct {
	Gain *nn.Param `weight:"gain"`
	Bias *nn.Param `weight:"bias"`
}

func newLayerNorm(width int) LayerNorm {
	return LayerNorm{Gain: constant(nn.Undecayed, 1, width), Bias: constant(nn.Undecayed, 0, width)}
}

// Forward keeps the shape of x.
func (n *LayerNorm) Forward(ops nn.Ops, x nn.Value) nn.Value { return ops.LayerNorm(x, n.Gain, n.Bias) }
