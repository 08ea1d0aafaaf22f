//go:build cgo && unix

package ort

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func needLibrary(t *testing.T) {
	t.Helper()
	if err := Load(); errors.Is(err, ErrUnavailable) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}

func TestLoadTurnsTelemetryOff(t *testing.T) {
	needLibrary(t)
	if got := os.Getenv("ORT_DISABLE_TELEMETRY"); got != "1" {
		t.Errorf("ORT_DISABLE_TELEMETRY is %q", got)
	}
}

func TestFindLibrary(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"libonnxruntime.so.1", "libonnxruntime.1.dylib"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	t.Setenv(LibraryVariable, "")
	if path, err := findLibrary(); !errors.Is(err, ErrUnavailable) {
		t.Errorf("with a library in the working directory alone: got %q, %v", path, err)
	}
	t.Setenv(LibraryVariable, "libonnxruntime.so.1")
	if path, err := findLibrary(); err != nil || !filepath.IsAbs(path) {
		t.Errorf("with that library named: got %q, %v; want a path that dlopen does not search for", path, err)
	}
	t.Setenv(LibraryVariable, "misspelt.so")
	if _, err := findLibrary(); err == nil || errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), LibraryVariable) {
		t.Errorf("with a missing library named: got %v; want an error that allows no fallback and names the variable", err)
	}
}
