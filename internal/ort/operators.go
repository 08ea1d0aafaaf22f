//go:build cgo && unix

package ort

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
)

// operator is an op of [export.Domain]. Its inputs are values, and then constant weights.
type operator struct {
	name            string
	values, weights int
	prepare         func(weights []tensor) node
}

// node is an operator with its weights.
type node struct {
	// The output is shaped like the first value, but has its own width unless that is 0, and if pooled lacks the second last axis.
	width   int64
	pooled  bool
	forward func(output tensor, values []tensor, w workspace)
}

// workspace is what a node computes with: memory on a CPU, and the provider's stream on a GPU.
type workspace struct {
	scratch *kernel.Scratch
	stream  unsafe.Pointer
}

func cpuOperators() []operator {
	return append([]operator{
		{export.SelectiveScan, 5, 2, prepareScan(kernel.FP32)},
		{export.CausalConv, 1, 2, prepareConv},
		{export.LayerNorm, 1, 2, prepareLayerNorm},
	}, productOperators()...)
}

func prepareScan(p kernel.Precision) func([]tensor) node {
	return func(weights []tensor) node {
		logDecay, skip := weights[0], weights[1]
		d, state := skip.shape[0], logDecay.shape[1]
		scan := kernel.NewScan(logDecay.shaped(d, state), slices.Clone(skip.shaped(d))).Beside(p)
		return perCloud([]int64{d, d, state, state, d}, func(y []float32, in [][]float32, scratch *kernel.Scratch) {
			scan.Forward(y, kernel.Sequence{U: in[0], Step: in[1], B: in[2], C: in[3], Gate: in[4]}, scratch)
		})
	}
}

func prepareConv(weights []tensor) node {
	weight, bias := weights[0], weights[1]
	d := bias.shape[0]
	conv := kernel.CausalConv{Weight: slices.Clone(weight.shaped(nn.Taps, d)), Bias: slices.Clone(bias.shaped(d))}
	return perCloud([]int64{d}, func(y []float32, in [][]float32, scratch *kernel.Scratch) {
		conv.Forward(y, in[0], scratch)
	})
}

func prepareLayerNorm(weights []tensor) node {
	d := weights[0].shape[0]
	gain, bias := slices.Clone(weights[0].shaped(d)), slices.Clone(weights[1].shaped(d))
	return node{forward: func(y tensor, values []tensor, _ workspace) {
		for at := 0; at < len(y.data); at += len(gain) {
			nn.NormalizeRow(y.data[at:][:d], values[0].data[at:][:d], gain, bias)
		}
	}}
}

// perCloud takes values [B, L, widths[i]] one cloud at a time, so that no state passes from one cloud to the next.
func perCloud(widths []int64, forward func(y []float32, values [][]float32, scratch *kernel.Scratch)) node {
	return node{forward: func(output tensor, values []tensor, w workspace) {
		batch, length := output.shape[0], output.shape[1]
		in := make([][]float32, len(values))
		for b := range batch {
			cloud := func(t tensor, width int64) []float32 {
				return t.shaped(batch, length, width)[b*length*width:][:length*width]
			}
			for i, t := range values {
				in[i] = cloud(t, widths[i])
			}
			forward(cloud(output, widths[0]), in, w.scratch)
		}
	}}
}

var scratches = sync.Pool{New: func() any { return new(kernel.Scratch) }}

func (n node) compute(output tensor, values []tensor, stream unsafe.Pointer) {
	scratch := scratches.Get().(*kernel.Scratch)
	defer scratches.Put(scratch)
	scratch.Reset()
	n.forward(output, values, workspace{scratch, stream})
}

// shaped returns t's data, and panics if t has another shape: the assembly that reads it checks no bounds.
func (t tensor) shaped(shape ...int64) []float32 {
	if !t.shape.Equals(shape) {
		panic(fmt.Sprintf("an input has shape %v instead of %v", t.shape, slices.Clone(shape)))
	}
	return t.data
}
