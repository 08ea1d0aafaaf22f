package model

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
)

// relativeError is the largest difference, as a share of want's largest value.
func relativeError(got, want []float32) float64 {
	var diff, size float64
	for i := range want {
		diff, size = max(diff, math.Abs(float64(got[i]-want[i]))), max(size, math.Abs(float64(want[i])))
	}
	return diff / size
}

// The golden file holds one mixer's weights, output and gradients from Hugging Face transformers 5.17.
func TestMixerEqualsGolden(t *testing.T) {
	data, err := os.ReadFile("testdata/mamba_mixer.safetensors")
	if err != nil {
		t.Fatal(err)
	}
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
	mixer, input := newMixer(Size{Width: 64, Depth: 1, State: 16}), &nn.Param{Name: "input", Shape: []int{2, 37, 64}}
	golden := func(prefix string) map[*nn.Param][]float32 {
		both, conv := read(prefix+"in_proj.weight", 256, 64), make([]float32, nn.Taps*128)
		for i, w := range read(prefix+"conv1d.weight", 128, 1, nn.Taps) {
			conv[i%nn.Taps*128+i/nn.Taps] = w
		}
		tensors := map[*nn.Param][]float32{mixer.In.Weight: both[:128*64], mixer.Gate.Weight: both[128*64:], mixer.Conv.Weight: conv}
		for name, p := range map[string]*nn.Param{
			"input": input, "conv1d.bias": mixer.Conv.Bias, "x_proj.weight": mixer.Select.Weight, "dt_proj.weight": mixer.Step.Weight,
			"dt_proj.bias": mixer.Step.Bias, "A_log": mixer.LogDecay, "D": mixer.Skip, "out_proj.weight": mixer.Out.Weight,
		} {
			tensors[p] = read(prefix+name, p.Shape...)
		}
		return tensors
	}
	for p, values := range golden("") {
		p.Data, p.Grad = values, make([]float32, len(values))
	}

	g := nn.NewGraph(nn.NewTeam(1), kernel.FP32)
	g.Mode.Record = true
	y := mixer.Forward(g, g.Weight(input))
	check := func(name string, got, want []float32) {
		e := relativeError(got, want)
		if t.Logf("%s: %.1e", name, e); !(e <= 1e-4) {
			t.Errorf("%s is off by %g of its largest value", name, e)
		}
	}
	check("output", nn.Data(y), read("output", input.Shape...))
	copy(g.Grad(y), read("grad.output", input.Shape...))
	g.Backward()
	grads := golden("grad.")
	for _, p := range slices.Concat(nn.Collect("", &mixer), []*nn.Param{input}) {
		check("gradient of "+p.Name, p.Grad, grads[p])
	}
}
