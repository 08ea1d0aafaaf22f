// Package nn defines the operations that models are written in, and runs them
// eagerly with their gradients. It imports only internal/kernel.
package nn

// Value is a tensor that belongs to the Ops that made it. Its last axis is its width.
type Value interface {
	Width() int
}

// Ops is the vocabulary of a network. [Graph] computes each op; package export writes it as ONNX.
// Below, B counts clouds, L tokens and N points, and "…" stands for any leading axes.
type Ops interface {
	// Weight makes a value of a parameter.
	Weight(p *Param) Value

	// Linear is x·weightᵀ + add, for x […, L, In] and weight [Out, In].
	// add is nil, a bias [Out], one row for each run of L rows […, Out], or whole […, L, Out].
	Linear(x Value, weight *Param, add Value) Value
	// Dense is Linear, then batch normalisation unless norm is nil, then ReLU.
	Dense(x Value, weight *Param, add Value, norm *BatchNorm) Value
	// LinearMax is Max(Linear(x, weight, bias)): […, L, In] to […, Out].
	LinearMax(x Value, weight, bias *Param) Value
	// DenseMax is LinearMax(Dense(x, first, add, norm), second, bias), with a row of add for each L of x.
	DenseMax(x Value, first *Param, add Value, norm *BatchNorm, second, bias *Param) Value

	// GELU is the Gaussian error linear unit, in its tanh form.
	GELU(x Value) Value
	// LayerNorm normalises each row, with Epsilon, then applies gain and bias.
	LayerNorm(x Value, gain, bias *Param) Value
	// Unit scales each row to length 1. No gradient flows through it.
	Unit(x Value) Value

	// CausalConv is SiLU(bias + Σₖ weight[k]·x[t-Taps+1+k]), for x [B, L, D] and weight [Taps, D].
	CausalConv(x Value, weight, bias *Param) Value
	// SelectiveScan runs Mamba's recurrence along L, from h = 0, for u, step and gate [B, L, D],
	// b and c [B, L, State], logDecay [D, State] and skip [D]:
	//
	//	Δ = softplus(step)
	//	h = exp(-Δ·exp(logDecay))·h + Δ·u·b
	//	y = (c·h + skip·u)·SiLU(gate)
	SelectiveScan(u, step, b, c, gate Value, logDecay, skip *Param) Value

	// Add sums two values of one shape.
	Add(a, b Value) Value
	// Scale multiplies by a constant.
	Scale(x Value, factor float32) Value
	// Residual is x + branch. Training drops each cloud's branch with probability drop.
	Residual(x, branch Value, drop float32) Value
	// Dropout is x. Training drops each element with probability drop.
	Dropout(x Value, drop float32) Value

	// Split cuts the last axis into parts of the given widths.
	Split(x Value, widths ...int) []Value
	// Concat joins two values along the last axis.
	Concat(a, b Value) Value
	// First keeps the first n tokens: [B, L, D] to [B, min(n, L), D].
	First(x Value, n int) Value
	// Max pools […, L, D] to […, D].
	Max(x Value) Value
	// Mean pools […, L, D] to […, D].
	Mean(x Value) Value

	// Interpolate gives each of points [B, N, 3] a mix of the features [B, L, D] of its three nearest
	// centers [B, L, 3], with weights 1/(distance² + NearEpsilon) that are scaled to sum to 1.
	Interpolate(features, centers, points Value) Value
	// Choose returns one-hot rows [B, C]: that of given, or where given's row is all zero,
	// that of the largest score. No gradient flows through it.
	Choose(scores, given Value) Value
}

const (
	// Epsilon is added to the variance in both kinds of normalisation.
	Epsilon = 1e-5
	// NearEpsilon keeps Interpolate's weights finite for a point that is a center.
	NearEpsilon = 1e-8
	// Taps is the length of CausalConv's filter.
	Taps = 4
)

// BatchNorm holds a batch normalisation's learned and running values, each [D].
type BatchNorm struct {
	Gain     *Param `weight:"gain"`
	Bias     *Param `weight:"bias"`
	Mean     *Param `weight:"mean"`
	Variance *Param `weight:"variance"`
}
