package export_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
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
