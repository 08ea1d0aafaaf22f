package export_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
)

// python runs a program in dir, with the interpreter that has numpy, onnx and onnxruntime, and returns what it prints.
func python(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	interpreter := os.Getenv("POINTMSD_PYTHON")
	if interpreter == "" {
		t.Skip("POINTMSD_PYTHON does not name a Python with numpy, onnx and onnxruntime")
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), interpreter, append([]string{"-c", program}, args...)...)
	command.Dir, command.Stderr, command.Env = dir, &stderr, append(os.Environ(), "ORT_DISABLE_TELEMETRY=1")
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestBothFormsPassTheONNXChecker(t *testing.T) {
	m, dir := disturbed(everyHead(tiny())), t.TempDir()
	for form, want := range map[string]string{"custom": "ai.onnx ai.pointmsd", "portable": "ai.onnx"} {
		write(t, filepath.Join(dir, "model.onnx"), exported(t, m, forms()[form]))
		if got := python(t, dir, read(t, "testdata/check.py"), "model.onnx"); got != want {
			t.Errorf("the %s form has operators of %q, want %q", form, got, want)
		}
	}
}

func TestTheManualsExampleAnswersAsWeDo(t *testing.T) {
	spec := everyHead(tiny())
	spec.Scene, spec.Parts.Other = nil, false
	m, dir := disturbed(spec), t.TempDir()
	var text []byte
	for _, p := range cloud(1, spec.Preprocess.Points) {
		// Lopsided along every axis, turned, and far from the origin.
		x, y, z := 3*p[0]+p[0]*p[0], 2*p[1]-p[1]*p[1]/2, p[2]+p[0]*p[0]/2
		text = fmt.Appendln(text, 100+0.6*x-0.8*z, y-50, 0.8*x+0.6*z)
	}
	write(t, filepath.Join(dir, "shape.xyz"), text)
	write(t, filepath.Join(dir, "objects.onnx"), exported(t, m, export.Options{Portable: true}))
	_, example, _ := strings.Cut(read(t, "../docs/onnx.md"), "```python\n")
	example, _, _ = strings.Cut(example, "```")
	printed := python(t, dir, example)

	shape, err := format.Read(t.Context(), text, format.Options{})
	if err != nil {
		t.Fatal(err)
	}
	object, err := preprocess.NewObject(t.Context(), shape, preprocess.Up{}, spec.Preprocess)
	if err != nil {
		t.Fatal(err)
	}
	tokens := preprocess.Tokenize(object.Points, spec.Parts.Centers, spec.Preprocess.Neighbors)
	want := answer(t, model.NewEngine(m, kernel.FP32), model.Input{Tokens: tokens, Points: object.Points})
	best, category := model.Best(want[export.Classes]), model.Best(want[export.Categories])
	counts := make([]int, len(spec.Parts.Categories[category].Parts))
	for _, part := range spec.Parts.Labels(want[export.Parts], category) {
		counts[part]++
	}
	scores := model.Softmax(want[export.Classes])

	var label string
	var score float32
	labelLine, partsLine, _ := strings.Cut(printed, "\n")
	if _, err := fmt.Sscan(labelLine, &label, &score); err != nil || label != spec.Classify.Classes[best] || math.Abs(float64(score-scores[best])) > 1e-4 {
		t.Errorf("it printed %q, want %s %v", labelLine, spec.Classify.Classes[best], scores[best])
	}
	if want := fmt.Sprint(spec.Parts.Categories[category].Name, " ", counts); strings.ReplaceAll(partsLine, ",", "") != want {
		t.Errorf("it printed %q, want %s", partsLine, want)
	}
	t.Log(printed)
}
