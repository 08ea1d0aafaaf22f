package model

import (
	"math"
	"math/rand/v2"

	"github.com/pointmsd/pointmsd/internal/nn"
)

// dropPath is the chance that training skips a stack's last block; earlier blocks have less.
const dropPath = 0.1

// Mixer is Mamba's selective state-space layer.
type Mixer struct {
	In       Linear    `weight:"in"`
	Gate     Linear    `weight:"gate"`
	Conv     Linear    `weight:"conv"`
	Select   Linear    `weight:"select"`
	Step     Linear    `weight:"step"`
	LogDecay *nn.Param `weight:"log_decay"`
	Skip     *nn.Param `weight:"skip"`
	Out      Linear    `weight:"out"`
}

func newMixer(size Size) Mixer {
	inner, rank := 2*size.Width, (size.Width+15)/16
	return Mixer{
		In:     Linear{Weight: matrix(size.Width, inner)},
		Gate:   Linear{Weight: matrix(size.Width, inner)},
		Conv:   Linear{Weight: uniform(nn.Decayed, nn.Taps, nn.Taps, inner), Bias: uniform(nn.Undecayed, nn.Taps, inner)},
		Select: Linear{Weight: matrix(inner, rank+2*size.State)},
		Step: Linear{
			Weight: matrix(rank, inner),
			Bias: &nn.Param{Shape: []int{inner}, Role: nn.Undecayed, Initial: func(rng *rand.Rand, _ int) float64 {
				delta := 0.001 * math.Pow(100, rng.Float64())
				return math.Log(math.Expm1(delta))
			}},
		},
		LogDecay: &nn.Param{Shape: []int{inner, size.State}, Role: nn.Undecayed, Initial: func(_ *rand.Rand, i int) float64 {
			return math.Log(float64(i%size.State + 1))
		}},
		Skip: constant(nn.Undecayed, 1, inner),
		Out:  Linear{Weight: uniform(nn.Decayed, inner*size.Depth, size.Width, inner)},
	}
}

// Forward mixes a sequence of tokens [B, L, Width] along L (Point-MSD Eq. 7).
func (m *Mixer) Forward(ops nn.Ops, x nn.Value) nn.Value {
	u := ops.CausalConv(m.In.Forward(ops, x), m.Conv.Weight, m.Conv.Bias)
	step, b, c := m.selection(ops, u)
	return m.Out.Forward(ops, ops.SelectiveScan(u, step, b, c, m.Gate.Forward(ops, x), m.LogDecay, m.Skip))
}

// selection makes the scan's step size, input map and output map depend on each token.
func (m *Mixer) selection(ops nn.Ops, u nn.Value) (step, b, c nn.Value) {
	rank, state := m.Step.Weight.Shape[1], m.LogDecay.Shape[1]
	parts := ops.Split(m.Select.Forward(ops, u), rank, state, state)
	return m.Step.Forward(ops, parts[0]), parts[1], parts[2]
}

// Block is one residual Mamba block.
type Block struct {
	Norm  LayerNorm `weight:"norm"`
	Mixer Mixer     `weight:"mixer"`
}

// Stack is a sequence of blocks, and the norm through which their outputs are read.
type Stack struct {
	Blocks []Block   `weight:"blocks"`
	Norm   LayerNorm `weight:"norm"`
}

// NewStack returns a stack whose parameters have no values yet.
func NewStack(size Size) Stack {
	s := Stack{Norm: newLayerNorm(size.Width)}
	for range size.Depth {
		s.Blocks = append(s.Blocks, Block{Norm: newLayerNorm(size.Width), Mixer: newMixer(size)})
	}
	return s
}

// Trace is a stack's view of some tokens. Each value is [B, L, Width].
type Trace struct {
	// Blocks holds each block's output.
	Blocks []nn.Value
	// Final is the last of them, normalised.
	Final nn.Value
}

// Forward runs tokens [B, L, Width] through every block.
func (s *Stack) Forward(ops nn.Ops, x nn.Value) Trace {
	var trace Trace
	for i := range s.Blocks {
		block, drop := &s.Blocks[i], dropPath*float32(i)/float32(max(len(s.Blocks)-1, 1))
		x = ops.Residual(x, block.Mixer.Forward(ops, block.Norm.Forward(ops, x)), drop)
		trace.Blocks = append(trace.Blocks, x)
	}
	trace.Final = s.Norm.Forward(ops, x)
	return trace
}
