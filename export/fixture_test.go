package export_test

import (
	"math/rand/v2"
	"testing"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// everyHead is a spec of the given size with all the heads that a model can have.
func everyHead(size model.Size) model.Spec {
	return model.Spec{
		Size:       size,
		Preprocess: preprocess.DefaultSettings(),
		Classify:   &model.ClassifySpec{Classes: []string{"chair", "table", "Stühle"}, Temperature: 0.7},
		Parts: &model.PartsSpec{
			Categories: []model.Category{{Name: "chair", Parts: []string{"back", "seat", "leg"}}, {Name: "lamp", Parts: []string{"base", "shade"}}},
			Other:      true, Centers: 128, Temperature: 1.3,
		},
		Metric: true,
		Scene:  &model.SceneSpec{Classes: []string{"floor", "wall"}, Tiling: preprocess.DefaultTiling()},
	}
}

func tiny() model.Size { return model.Size{Width: 24, Depth: 2, State: 4} }

// disturbed returns a random model in which no gain is 1, no bias 0, and no scan step so small that it hides the state.
func disturbed(spec model.Spec) *model.Model {
	m, rng := model.New(spec, 1), rand.New(rand.NewPCG(2, 3))
	for _, p := range m.Params() {
		for i := range p.Data {
			if p.Role == nn.Decayed {
				p.Data[i] *= 2
			} else {
				p.Data[i] += rng.Float32() - 0.5
			}
		}
	}
	for _, block := range m.Encoder.Stack.Blocks {
		for i := range block.Mixer.Step.Bias.Data {
			block.Mixer.Step.Bias.Data[i] += 4
		}
	}
	return m
}

func cloud(seed uint64, count int) []preprocess.Point {
	points, rng := make([]preprocess.Point, count), rand.New(rand.NewPCG(seed, 0))
	for i := range points {
		points[i] = preprocess.Point{2*rng.Float32() - 1, 2*rng.Float32() - 1, rng.Float32() - 0.5}
	}
	return points
}

func forms() map[string]export.Options {
	return map[string]export.Options{"custom": {}, "portable": {Portable: true}}
}

func exported(t testing.TB, m *model.Model, options export.Options) []byte {
	t.Helper()
	onnx, err := export.ONNX(m, options)
	if err != nil {
		t.Fatal(err)
	}
	return onnx
}
