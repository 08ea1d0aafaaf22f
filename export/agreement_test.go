package export_test

import (
	"errors"
	"math"
	"testing"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/ort"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

func open(t testing.TB, m *model.Model, options export.Options) model.Engine {
	t.Helper()
	engine, err := ort.Open(exported(t, m, options), m.Spec)
	if errors.Is(err, ort.ErrUnavailable) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { engine.Close() })
	return engine
}

func answer(t testing.TB, engine model.Engine, in model.Input) map[string][]float32 {
	t.Helper()
	out, err := engine.Run(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return byName(out)
}

func byName(out model.Output) map[string][]float32 {
	return map[string][]float32{
		export.Embedding: out.Embedding, export.Classes: out.Classes, export.Categories: out.Categories,
		export.Parts: out.Parts, export.Scene: out.Scene,
	}
}

func compare(t *testing.T, got, want map[string][]float32) {
	t.Helper()
	for name, want := range want {
		if len(got[name]) != len(want) || (got[name] == nil) != (want == nil) {
			t.Fatalf("%s has %d values, want %d", name, len(got[name]), len(want))
		}
		worst := 0.0
		for i, v := range got[name] {
			worst = max(worst, math.Abs(float64(v-want[i])))
		}
		if !(worst <= 1e-3) {
			t.Errorf("%s differs from the Go engine's by %g", name, worst)
		}
		t.Logf("%s is within %.1e", name, worst)
	}
}

func TestBothFormsAgreeWithTheGoEngine(t *testing.T) {
	points := cloud(1, 1024)
	inputs := map[string]model.Input{
		"no points":          {Tokens: preprocess.Tokenize(points, 64, 32)},
		"predicted category": {Tokens: preprocess.Tokenize(points, 128, 32), Points: points},
		"first category":     {Tokens: preprocess.Tokenize(points, 3, 1), Points: points[:1], Category: "chair"},
		"second category":    {Tokens: preprocess.Tokenize(points, 37, 5), Points: points[:101], Category: "lamp"},
	}
	all, wide := everyHead(tiny()), everyHead(tiny())
	wide.EmbedMax = true
	specs := map[string]model.Spec{
		"tiny":         all,
		"with maximum": wide,
		"odd size":     everyHead(model.Size{Width: 39, Depth: 4, State: 3}),
		"paper size":   everyHead(model.PaperSize()),
		"encoder only": {Size: all.Size, Preprocess: all.Preprocess},
		"classes only": {Size: all.Size, Preprocess: all.Preprocess, Classify: all.Classify},
		"parts only":   {Size: all.Size, Preprocess: all.Preprocess, Parts: all.Parts},
		"scene only":   {Size: all.Size, Preprocess: all.Preprocess, Scene: all.Scene},
	}
	for name, spec := range specs {
		m := disturbed(spec)
		reference := model.NewEngine(m, kernel.FP32)
		for form, options := range forms() {
			t.Run(name+"/"+form, func(t *testing.T) {
				engine := open(t, m, options)
				for name, in := range inputs {
					t.Run(name, func(t *testing.T) { compare(t, answer(t, engine, in), answer(t, reference, in)) })
				}
			})
		}
	}
}

// A last digit that differs between the engines can tip a rounding, so narrow numbers agree less closely than float32.
func TestOurProductsServeBothEngines(t *testing.T) {
	m, points := disturbed(everyHead(model.Size{Width: 96, Depth: 2, State: 4})), cloud(1, 200)
	in := model.Input{Tokens: preprocess.Tokenize(points, 37, 5), Points: points, Category: "lamp"}
	exact := answer(t, model.NewEngine(m, kernel.FP32), in)
	compare(t, answer(t, open(t, m, export.Options{Products: kernel.FP32}), in), exact)
	for _, p := range []kernel.Precision{kernel.BF16, kernel.INT8} {
		for _, engine := range []model.Engine{model.NewEngine(m, p), open(t, m, export.Options{Products: p})} {
			for name, miss := range answer(t, engine, in) {
				kernel.Axpy(miss, exact[name], -1)
				if share := math.Sqrt(float64(kernel.Dot(miss, miss) / kernel.Dot(exact[name], exact[name]))); !(share > 1e-5 && share < 0.05) {
					t.Errorf("%T in %s: %s is off by %.2g of its length", engine, p, name, share)
				}
			}
		}
	}
}

func BenchmarkEngines(b *testing.B) {
	spec := everyHead(model.PaperSize())
	spec.Scene = nil
	m, points := model.New(spec, 1), cloud(1, 1024)
	run := func(b *testing.B, engine model.Engine) {
		for task, in := range map[string]model.Input{
			"classify": {Tokens: preprocess.Tokenize(points, 64, 32)},
			"segment":  {Tokens: preprocess.Tokenize(points, 128, 32), Points: points},
		} {
			b.Run(task, func(b *testing.B) {
				answer(b, engine, in)
				for b.Loop() {
					answer(b, engine, in)
				}
			})
		}
	}
	for _, p := range kernel.Native() {
		b.Run("go/"+string(p), func(b *testing.B) { run(b, model.NewEngine(m, p)) })
		b.Run("onnxruntime/"+string(p), func(b *testing.B) { run(b, open(b, m, export.Options{Products: p})) })
	}
	for form, options := range forms() {
		b.Run(form, func(b *testing.B) { run(b, open(b, m, options)) })
	}
}

func BenchmarkOpen(b *testing.B) {
	m := model.New(everyHead(model.PaperSize()), 1)
	for b.Loop() {
		open(b, m, export.Options{}).Close()
	}
}
