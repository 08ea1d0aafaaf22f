//go:build cgo && unix

package ort

import (
	"testing"

	onnxruntime "github.com/yalue/onnxruntime_go"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/internal/golden"
)

// checkGolden runs the reference mixer with a domain's operators.
func checkGolden(t *testing.T, operators *domain, options export.Options) {
	t.Helper()
	want := golden.Load(t)
	onnx, err := export.Mixer(&want.Mixer, options)
	if err != nil {
		t.Fatal(err)
	}
	session, err := newSession(operators, onnx, []string{"x"}, []string{"y"})
	if err != nil {
		t.Fatal(err)
	}
	defer release(session)
	var shape onnxruntime.Shape
	for _, length := range want.Input.Shape {
		shape = append(shape, int64(length))
	}
	y := make([]float32, len(want.Output))
	if err := run(t.Context(), session, []tensor{{shape, want.Input.Data}}, []tensor{{shape, y}}); err != nil {
		t.Fatal(err)
	}
	golden.Check(t, "output", y, want.Output)
}

func TestEachFormOfTheMixerEqualsGolden(t *testing.T) {
	host, err := onHost(t)
	if err != nil {
		t.Fatal(err)
	}
	cpu, _ := load()
	t.Run("custom", func(t *testing.T) { checkGolden(t, cpu, export.Options{}) })
	t.Run("portable", func(t *testing.T) { checkGolden(t, cpu, export.Options{Portable: true}) })
	t.Run("CUDA on the host", func(t *testing.T) { checkGolden(t, host, export.Options{}) })
}
