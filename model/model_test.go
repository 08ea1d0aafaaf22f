package model

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/preprocess"
)

// tiny has every head, and batch norms that do something.
func tiny() *Model {
	m := New(Spec{
		Size:       Size{Width: 12, Depth: 2, State: 2},
		Preprocess: preprocess.Settings{Points: 64, Centers: 8, Neighbors: 4, Pose: preprocess.Canonical},
		Classify:   &ClassifySpec{Classes: []string{"a", "b", "c"}, Temperature: 0.5},
		Parts:      &PartsSpec{Categories: []Category{{"mug", []string{"body", "handle"}}}, Other: true, Centers: 16, Temperature: 2},
		Scene:      &SceneSpec{Classes: []string{"floor", "wall"}, Tiling: preprocess.DefaultTiling()},
		Terms:      "None.",
	}, 1)
	rng := rand.New(rand.NewPCG(1, 1))
	for _, p := range m.Params() {
		for i := 0; i < len(p.Data) && strings.Contains(p.Name, "norm"); i++ {
			p.Data[i] += rng.Float32() / 2
		}
	}
	return m
}

func tinyInput(seed uint64, centers int) Input {
	rng, points := rand.New(rand.NewPCG(seed, 1)), make([]preprocess.Point, 64)
	for i := range points {
		points[i] = preprocess.Point{rng.Float32(), rng.Float32(), rng.Float32()}
	}
	return Input{Tokens: preprocess.Tokenize(points, centers, 4), Points: points}
}

func forward(m *Model, clouds ...Input) []Output {
	g := nn.NewGraph(nn.NewTeam(1), kernel.FP32)
	return m.Forward(g, m.Batch(g, clouds...)).Split(len(clouds))
}

func (o Output) all() []float32 {
	return slices.Concat(o.Embedding, o.Classes, o.Categories, o.Parts, o.Scene)
}

func alike(a, b []float32) bool {
	return len(a) > 0 && slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-5 })
}

func TestFoldingChangesNoOutput(t *testing.T) {
	m, in := tiny(), tinyInput(1, 16)
	if got, want := forward(m.Fold(), in)[0].all(), forward(m, in)[0].all(); !alike(got, want) {
		t.Errorf("got %v, want %v", got[:20], want[:20])
	}
}

func TestNoStateCrossesClouds(t *testing.T) {
	m, in := tiny(), tinyInput(1, 16)
	if !alike(forward(m, tinyInput(2, 16), in)[1].all(), forward(m, in)[0].all()) {
		t.Error("a cloud's answer depends on the one before it")
	}
}

func TestMoreTokensChangeNeitherLabelNorEmbedding(t *testing.T) {
	few, many := forward(tiny(), tinyInput(1, 8))[0], forward(tiny(), tinyInput(1, 16))[0]
	if !alike(few.Embedding, many.Embedding) || !alike(few.Classes, many.Classes) || alike(few.Parts, many.Parts) {
		t.Errorf("classes %v and %v", few.Classes, many.Classes)
	}
}

func saved(tb testing.TB, m *Model) []byte {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "m.safetensors")
	if err := m.Save(path); err != nil {
		tb.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestAFileHoldsTheWholeModel(t *testing.T) {
	m := tiny()
	m.Encoder.Patches.Out.Weight.RoundToHalf()
	read, err := Decode(saved(t, m))
	if err != nil || read.Version() != m.Version() || !reflect.DeepEqual(read.Spec, m.Spec) {
		t.Fatalf("got %+v, %v", read, err)
	}
	if read.Scene.Out.Bias.Data[0]++; read.Version() == m.Version() {
		t.Error("the version ignores a weight")
	}
}

func TestDamagedFilesAreNamed(t *testing.T) {
	good := saved(t, tiny())
	edit := func(from, to string) []byte { return bytes.Replace(good, []byte(from), []byte(to), 1) }
	for words, data := range map[string][]byte{
		"not a safetensors file": []byte("ply\nformat ascii 1.0\n"),
		"damaged safetensors":    good[:len(good)-1],
		"not a pointmsd model":   edit(versionKey, "another.project"),
		"upgrade pointmsd":       edit(versionKey+`":"1`, versionKey+`":"9`),
		"Depth breaks the rule":  edit(`depth\":2`, `depth\":0`),
		"lacks the tensor":       edit(`depth\":2`, `depth\":9`),
		"has shape":              edit(`width\":12`, `width\":99`),
		"holds NaN":              slices.Concat(good[:len(good)-4], []byte{255, 255, 255, 255}),
	} {
		if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

// FuzzDecode requires that a file is refused, or else runs.
func FuzzDecode(f *testing.F) {
	f.Add(saved(f, tiny()))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := Decode(data); err == nil && len(forward(m, tinyInput(1, 8))[0].Embedding) != m.Spec.EmbeddingSize() {
			t.Error("the embedding has another size than the model says")
		}
	})
}
