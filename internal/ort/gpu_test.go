//go:build cgo && unix

package ort

import (
	"reflect"
	"sync"
	"testing"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// These need a GPU, and a CUDA build of ONNX Runtime.

func onGPU(tb testing.TB) *domain {
	tb.Helper()
	d, err := loadCUDA()
	if err != nil {
		tb.Skip(err)
	}
	return d
}

// openOnGPU also compares the model's answer with the CPU's.
func openOnGPU(tb testing.TB, size model.Size) *batcher {
	tb.Helper()
	d, m := onGPU(tb), lively(size)
	onnx, err := export.ONNX(m, export.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	e, err := openChecked(d, onnx, m.Spec)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { e.Close() })
	return e.(*batcher)
}

// fullInput has as many tokens as a request for a label.
func fullInput(seed uint64) model.Input {
	in, settings := input(seed), preprocess.DefaultSettings()
	in.Tokens = preprocess.Tokenize(in.Points, settings.Centers, settings.Neighbors)
	return in
}

func TestGPUEqualsGolden(t *testing.T) { checkGolden(t, onGPU(t), export.Options{}) }

func TestGPUEqualsCPUOnOddSizes(t *testing.T) {
	for _, size := range oddSizes {
		openOnGPU(t, size)
	}
}

func TestGPUGivesEachCallerItsLoneAnswer(t *testing.T) {
	e := openOnGPU(t, model.PaperSize())
	var alone [3 * Batch]model.Output
	for i := range alone {
		alone[i] = answer(t, e, fullInput(uint64(i)))
	}
	var callers sync.WaitGroup
	for i := range alone {
		callers.Go(func() {
			for range 20 {
				if !reflect.DeepEqual(answer(t, e, fullInput(uint64(i))), alone[i]) {
					t.Errorf("cloud %d got another answer in company", i)
					return
				}
			}
		})
	}
	callers.Wait()
}

// BenchmarkGPU times one batch, at the paper's size.
func BenchmarkGPU(b *testing.B) {
	e, in := openOnGPU(b, model.PaperSize()), fullInput(1)
	for in.Points = nil; b.Loop(); {
		if _, err := e.Run(b.Context(), in); err != nil {
			b.Fatal(err)
		}
	}
}
