package train

import (
	"slices"
	"testing"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

func TestGates(t *testing.T) {
	measured := func(n int) *Result {
		objects := slices.Repeat([]outcome{{Embedding: []float32{1, 0}}}, n)
		return &Result{Task: Classify, Accuracy: new(0.9), objects: objects, labels: make([]uint16, n)}
	}
	for name, c := range map[string]struct {
		n      int
		change func(*Result)
		passes bool
	}{
		"the same":          {400, func(*Result) {}, true},
		"too few":           {200, func(*Result) {}, false},
		"4 other labels":    {400, func(r *Result) { copy(r.labels, []uint16{1, 1, 1, 1}) }, true},
		"5 other labels":    {400, func(r *Result) { copy(r.labels, []uint16{1, 1, 1, 1, 1}) }, false},
		"less accurate":     {400, func(r *Result) { r.Accuracy = new(0.896) }, false},
		"another embedding": {400, func(r *Result) { r.objects[7].Embedding = []float32{0.998, 0.063} }, false},
	} {
		r := measured(c.n)
		if c.change(r); r.compare(measured(c.n)) != c.passes {
			t.Errorf("%s: want passes=%v", name, c.passes)
		}
	}
}

func TestOnlyAMeasuredPrecisionIsTakenUnasked(t *testing.T) {
	m, _ := trained(t, supervisedSettings(tinyCommon(objectFolder(t, 4, 200)), Classify), quietly(t.TempDir()))
	if got := m.Spec.Fastest(); got != kernel.FP32 {
		t.Errorf("three validation samples allow %s", got)
	}
	m.Spec.Precisions = []kernel.Precision{kernel.BF16, kernel.INT8}
	if got := m.Spec.Fastest(); got != kernel.Native()[0] {
		t.Errorf("got %s, of %v", got, kernel.Native())
	}
}
