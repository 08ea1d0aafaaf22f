package model

import (
	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
)

// Fold returns a model for inference alone, which computes the same with
// each batch norm merged into the weights before it. It cannot be saved or cloned.
func (m *Model) Fold() *Model {
	folded, from := skeleton(m.Spec), m.Params()
	for i, p := range folded.Params() {
		p.Data = from[i].Data
	}
	folded.Encoder.Patches.Lift.fold()
	folded.Encoder.Patches.Mix.fold()
	if c := folded.Classifier; c != nil {
		for i := range c.Hidden {
			c.Hidden[i].fold()
		}
	}
	for _, s := range []*Segmenter{folded.Parts, folded.Scene} {
		if s != nil {
			s.Near.fold()
			s.Local.fold()
			s.Whole.fold()
			s.Hidden.fold()
		}
	}
	folded.Params() // names the new biases
	return folded
}

func (j *Joint) fold() { j.Context.fold(j.Own) }

// fold merges the norm into the layer's weight, and into any others whose products it also normalises.
func (d *Dense) fold(others ...*nn.Param) {
	scale, shift := d.Norm.Affine()
	for _, weight := range append(others, d.Linear.Weight) {
		in, scaled := weight.Shape[1], make([]float32, len(weight.Data))
		for out, factor := range scale {
			kernel.Affine(scaled[out*in:][:in], weight.Data[out*in:], factor, 0)
		}
		weight.Data = scaled
	}
	d.Linear.Bias, d.Norm = &nn.Param{Shape: []int{len(shift)}, Data: shift}, nil
}
