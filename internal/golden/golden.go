// Package golden gives tests a reference: one Mamba mixer's weights, output and gradients,
// as Hugging Face transformers 5.17 computed them.
package golden

import (
	_ "embed"
	"math"
	"testing"

	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
)

//go:embed mamba_mixer.safetensors
var data []byte

// Reference is a mixer and an input, with what they must give.
type Reference struct {
	Mixer model.Mixer
	Input *nn.Param

	Output, OutputGrad []float32
	// Grads holds the gradients of the input and of each weight, given OutputGrad.
	Grads map[*nn.Param][]float32
}

// Load reads the reference into our layout of the weights.
func Load(t *testing.T) Reference {
	t.Helper()
	file, err := nn.ParseFile(data)
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string, shape ...int) []float32 {
		p := &nn.Param{Name: name, Shape: shape}
		if err := file.Fill([]*nn.Param{p}); err != nil {
			t.Fatal(err)
		}
		return p.Data
	}
	mixer := model.NewStack(model.Size{Width: 64, Depth: 1, State: 16}).Blocks[0].Mixer
	nn.Collect("", &mixer) // names the weights
	input := &nn.Param{Name: "input", Shape: []int{2, 37, 64}}
	tensors := func(prefix string) map[*nn.Param][]float32 {
		both, conv := read(prefix+"in_proj.weight", 256, 64), make([]float32, nn.Taps*128)
		for i, w := range read(prefix+"conv1d.weight", 128, 1, nn.Taps) {
			conv[i%nn.Taps*128+i/nn.Taps] = w
		}
		values := map[*nn.Param][]float32{mixer.In.Weight: both[:128*64], mixer.Gate.Weight: both[128*64:], mixer.Conv.Weight: conv}
		for name, p := range map[string]*nn.Param{
			"input": input, "conv1d.bias": mixer.Conv.Bias, "x_proj.weight": mixer.Select.Weight, "dt_proj.weight": mixer.Step.Weight,
			"dt_proj.bias": mixer.Step.Bias, "A_log": mixer.LogDecay, "D": mixer.Skip, "out_proj.weight": mixer.Out.Weight,
		} {
			values[p] = read(prefix+name, p.Shape...)
		}
		return values
	}
	for p, values := range tensors("") {
		p.Data, p.Grad = values, make([]float32, len(values))
	}
	return Reference{mixer, input, read("output", input.Shape...), read("grad.output", input.Shape...), tensors("grad.")}
}

// Check fails unless got is within 1e-4 of want's largest value everywhere.
func Check(t *testing.T, name string, got, want []float32) {
	t.Helper()
	var diff, size float64
	for i := range want {
		diff, size = max(diff, math.Abs(float64(got[i]-want[i]))), max(size, math.Abs(float64(want[i])))
	}
	if t.Logf("%s: %.1e", name, diff/size); !(diff/size <= 1e-4) {
		t.Errorf("%s is off by %g of its largest value", name, diff/size)
	}
}
