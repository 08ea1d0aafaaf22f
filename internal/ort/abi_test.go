//go:build cgo && unix

package ort

import (
	"os/exec"
	"reflect"
	"strings"
	"testing"

	onnxruntime "github.com/yalue/onnxruntime_go"
)

func TestTheDeclaredABIMatchesTheBindingsHeader(t *testing.T) {
	output := func(command ...string) string {
		out, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", command, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	binding := output("go", "list", "-m", "-f", "{{.Dir}}", "github.com/yalue/onnxruntime_go")
	output(append(strings.Fields(output("go", "env", "CC")), "-fsyntax-only", "-I", binding, "testdata/check_abi.c")...)
}

func TestSessionOptionsIsOnePointerToTheCObject(t *testing.T) {
	options := reflect.TypeFor[onnxruntime.SessionOptions]()
	field := options.Field(0).Type
	if options.NumField() != 1 || field.Kind() != reflect.Pointer || !strings.HasSuffix(field.String(), "OrtSessionOptions") {
		t.Errorf("it has %d fields, and the first is a %v", options.NumField(), field)
	}
}
