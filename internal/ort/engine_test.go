//go:build cgo && unix

package ort

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	onnxruntime "github.com/yalue/onnxruntime_go"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

func tinyModel() *model.Model {
	return model.New(model.Spec{
		Size:       model.Size{Width: 24, Depth: 2, State: 4},
		Preprocess: preprocess.DefaultSettings(),
		Parts:      &model.PartsSpec{Categories: []model.Category{{Name: "a", Parts: []string{"b", "c"}}}, Other: true, Centers: 64, Temperature: 1},
	}, 1)
}

func graphOf(t *testing.T, m *model.Model, options export.Options) []byte {
	t.Helper()
	needLibrary(t)
	onnx, err := export.ONNX(m, options)
	if err != nil {
		t.Fatal(err)
	}
	return onnx
}

func open(t *testing.T, m *model.Model, options export.Options) *engine {
	t.Helper()
	e, err := Open(graphOf(t, m, options), m.Spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e.(*engine)
}

func input(seed uint64) model.Input {
	points, rng := make([]preprocess.Point, 100), rand.New(rand.NewPCG(seed, 0))
	for i := range points {
		points[i] = preprocess.Point{rng.Float32(), rng.Float32(), rng.Float32()}
	}
	return model.Input{Tokens: preprocess.Tokenize(points, 16, 8), Points: points}
}

func answer(t *testing.T, e model.Engine, in model.Input) model.Output {
	t.Helper()
	out, err := e.Run(t.Context(), in)
	if err != nil {
		t.Error(err)
	}
	return out
}

func TestConcurrentRunsGiveTheAnswersOfLoneOnes(t *testing.T) {
	e := open(t, tinyModel(), export.Options{})
	var alone [8]model.Output
	for i := range alone {
		alone[i] = answer(t, e, input(uint64(i)))
	}
	var callers sync.WaitGroup
	for i := range alone {
		callers.Go(func() {
			for range 20 {
				if !reflect.DeepEqual(answer(t, e, input(uint64(i))), alone[i]) {
					t.Errorf("cloud %d got another answer in company", i)
				}
			}
		})
	}
	callers.Wait()
}

func TestACloudInABatchEqualsTheSameCloudAlone(t *testing.T) {
	first, second := input(1), input(2)
	second.Category = "a"
	for _, portable := range []bool{false, true} {
		e := open(t, tinyModel(), export.Options{Portable: portable})
		both, err := e.runAll(t.Context(), []model.Input{first, second})
		if err != nil {
			t.Fatal(err)
		}
		a, b := answer(t, e, first), answer(t, e, second)
		got := slices.Concat(both[0].Embedding, both[1].Embedding, both[0].Categories, both[1].Categories, both[0].Parts, both[1].Parts)
		want := slices.Concat(a.Embedding, b.Embedding, a.Categories, b.Categories, a.Parts, b.Parts)
		if !slices.EqualFunc(got, want, func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-5 }) {
			t.Errorf("portable %v: the batch's answers differ from its clouds' own", portable)
		}
	}
}

// hooked opens an engine in which each convolution first calls hook.
func hooked(t *testing.T, hook func()) *engine {
	t.Helper()
	m := tinyModel()
	onnx, ops := graphOf(t, m, export.Options{}), cpuOperators()
	ops[1].prepare = func(weights []tensor) node {
		conv := prepareConv(weights)
		return node{forward: func(y tensor, in []tensor, w workspace) {
			hook()
			conv.forward(y, in, w)
		}}
	}
	path, _ := findLibrary()
	d, err := newDomain(path, "", ops)
	if err != nil {
		t.Fatal(err)
	}
	e, err := newEngine(d, onnx, m.Spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e
}

func TestAPanicInAnOperatorCostsOneRun(t *testing.T) {
	broken := false
	e := hooked(t, func() {
		if broken {
			panic("a bug")
		}
	})
	before := answer(t, e, input(1))
	broken = true
	if _, err := e.Run(t.Context(), input(1)); err == nil || !strings.Contains(err.Error(), "a bug") {
		t.Errorf("got %v, want the panic's message", err)
	}
	broken = false
	if !reflect.DeepEqual(answer(t, e, input(1)), before) {
		t.Error("the next run gave another answer")
	}
}

func TestCancellingStopsOneRunAtItsNextNode(t *testing.T) {
	needLibrary(t)
	synctest.Test(t, testCancelling)
}

func testCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	convolutions := 0
	e := hooked(t, func() {
		convolutions++
		cancel()
		synctest.Wait() // until ONNX Runtime has been told
	})
	if _, err := e.Run(ctx, input(1)); !errors.Is(err, context.Canceled) || convolutions != 1 {
		t.Errorf("got %v after %d convolutions, want a cancellation after 1", err, convolutions)
	}
	if _, err := e.Run(ctx, input(1)); !errors.Is(err, context.Canceled) || convolutions != 1 {
		t.Errorf("a run that was cancelled beforehand gave %v, and ran %d convolutions", err, convolutions-1)
	}
	answer(t, e, input(1))
}

func TestMisuseIsAnError(t *testing.T) {
	m := tinyModel()
	e := open(t, m, export.Options{})
	short := input(1)
	short.Tokens.Centers = nil
	if _, err := e.Run(t.Context(), short); err == nil {
		t.Error("a cloud with no centers ran")
	}
	answer(t, e, input(1))

	if err := e.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := e.Run(t.Context(), input(1)); err == nil {
		t.Error("a closed engine ran")
	}
	if _, err := Open([]byte("no model"), m.Spec); err == nil {
		t.Error("text was opened as a model")
	}
}

func TestAnOperatorRefusesShapesThatItWouldReadPast(t *testing.T) {
	zeros := func(shape ...int64) tensor {
		return tensor{shape, make([]float32, onnxruntime.Shape(shape).FlattenedSize())}
	}
	scan, u, b := prepareScan(kernel.FP32)([]tensor{zeros(8, 4), zeros(8)}), zeros(1, 5, 8), zeros(1, 5, 4)
	for name, misuse := range map[string]func(){
		"short filter": func() { prepareConv([]tensor{zeros(3, 8), zeros(8)}) },
		"short decay":  func() { prepareScan(kernel.FP32)([]tensor{zeros(7, 4), zeros(8)}) },
		"short gate":   func() { scan.compute(u, []tensor{u, u, b, b, zeros(1, 4, 8)}, nil) },
	} {
		func() {
			defer func() {
				if cause, _ := recover().(string); !strings.Contains(cause, "has shape") {
					t.Errorf("%s: got %q", name, cause)
				}
			}()
			misuse()
		}()
	}
}
