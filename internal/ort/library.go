//go:build cgo && unix

package ort

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	onnxruntime "github.com/yalue/onnxruntime_go"
)

// Load loads ONNX Runtime, once for the process, from the file that [LibraryVariable] names or else from
// beside the executable. The error wraps [ErrUnavailable] only if none is named and none lies there.
func Load() error {
	_, err := load()
	return err
}

var load = sync.OnceValues(func() (*domain, error) {
	path, err := findLibrary()
	if err != nil {
		return nil, err
	}
	// Otherwise the library stores a device id and reports to Microsoft, before any call could stop it.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return nil, err
	}
	onnxruntime.SetSharedLibraryPath(path)
	// Its failures come back as errors, and its own log lines would break up ours.
	if err := onnxruntime.InitializeEnvironment(onnxruntime.WithLogLevelFatal()); err != nil {
		return nil, fmt.Errorf("cannot load %s as ONNX Runtime 1.26 or later: %w", path, err)
	}
	return newDomain(path, "", cpuOperators())
})

// findLibrary never looks in the working directory, which may be a folder of other people's files.
func findLibrary() (string, error) {
	if path := os.Getenv(LibraryVariable); path != "" {
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("%s: %w", LibraryVariable, err)
		}
		return filepath.Abs(path)
	}
	executable, err := os.Executable()
	if err == nil {
		executable, err = filepath.EvalSymlinks(executable)
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w; name its library in %s", ErrUnavailable, err, LibraryVariable)
	}
	name := "libonnxruntime.so.1"
	if runtime.GOOS == "darwin" {
		name = "libonnxruntime.1.dylib"
	}
	path := filepath.Join(filepath.Dir(executable), name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%w: put its library at %s, or name it in %s", ErrUnavailable, path, LibraryVariable)
	}
	return path, nil
}
