package model

import "github.com/pointmsd/pointmsd/internal/nn"

// PatchEncoder is the small PointNet that turns a patch into a token (Point-MSD Eq. 4).
//
// The paper widens each point's features with a linear layer, and feeds them with their maximum
// to another. Two linear layers in a row are one, so Mix reads the narrow features directly.
type PatchEncoder struct {
	Lift Dense  `weight:"lift"`
	Pool Linear `weight:"pool"`
	Mix  Joint  `weight:"mix"`
	Out  Linear `weight:"out"`
}

// Forward maps patches [B, L, K, 3] to tokens [B, L, Width].
func (p *PatchEncoder) Forward(ops nn.Ops, patches nn.Value) nn.Value {
	x := p.Lift.Forward(ops, patches)
	context := p.Mix.Context.Linear.Forward(ops, ops.LinearMax(x, p.Pool.Weight, p.Pool.Bias))
	return ops.DenseMax(x, p.Mix.Own, context, p.Mix.Context.Norm, p.Out.Weight, p.Out.Bias)
}

// Position embeds where a patch lies.
type Position struct {
	Hidden Linear `weight:"hidden"`
	Out    Linear `weight:"out"`
}

// Forward maps centers [B, L, 3] to [B, L, Width].
func (p *Position) Forward(ops nn.Ops, centers nn.Value) nn.Value {
	return p.Out.Forward(ops, ops.GELU(p.Hidden.Forward(ops, centers)))
}

// Encoder is the network that all heads share.
type Encoder struct {
	Patches  PatchEncoder `weight:"patches"`
	Position Position     `weight:"position"`
	Stack    Stack        `weight:"stack"`
}

func newEncoder(size Size) Encoder {
	return Encoder{
		Patches: PatchEncoder{
			Lift: newDense(3, size.thirds(1)),
			Pool: newLinear(size.thirds(1), size.thirds(2)),
			Mix:  newJoint(size.thirds(1), size.thirds(2), size.thirds(4)),
			Out:  newLinear(size.thirds(4), size.Width),
		},
		Position: Position{Hidden: newLinear(3, size.thirds(1)), Out: newLinear(size.thirds(1), size.Width)},
		Stack:    NewStack(size),
	}
}

// Tokens embeds patches [B, L, K, 3] that lie at centers [B, L, 3], as the stack's input.
func (e *Encoder) Tokens(ops nn.Ops, patches, centers nn.Value) nn.Value {
	return ops.Add(e.Patches.Forward(ops, patches), e.Position.Forward(ops, centers))
}

// Levels averages the normalised outputs of the blocks that end each third of the stack.
func (e *Encoder) Levels(ops nn.Ops, trace Trace) nn.Value {
	sum := trace.Final
	for third := 1; third <= 2; third++ {
		block := trace.Blocks[max(third*len(trace.Blocks)/3-1, 0)]
		sum = ops.Add(sum, e.Stack.Norm.Forward(ops, block))
	}
	return ops.Scale(sum, 1./3)
}

// thirds is n thirds of the width: 128, 256 and 512 in the paper.
func (s Size) thirds(n int) int { return n * s.Width / 3 }
