package model_test

import (
	"testing"

	"github.com/pointmsd/pointmsd/internal/golden"
	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
)

func TestMixerEqualsGolden(t *testing.T) {
	want := golden.Load(t)
	g := nn.NewGraph(nn.NewTeam(1), kernel.FP32)
	g.Mode.Record = true
	y := want.Mixer.Forward(g, g.Weight(want.Input))
	golden.Check(t, "output", nn.Data(y), want.Output)
	copy(g.Grad(y), want.OutputGrad)
	g.Backward()
	for _, p := range append(nn.Collect("", &want.Mixer), want.Input) {
		golden.Check(t, "gradient of "+p.Name, p.Grad, want.Grads[p])
	}
}
