package model

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

const extension = ".safetensors"

// Builtins names the models that are embedded in this binary.
func Builtins() []string {
	files, _ := fs.Glob(builtin, "weights/*"+extension) // fails only on a bad pattern
	for i, file := range files {
		files[i] = strings.TrimSuffix(path.Base(file), extension)
	}
	return files
}

// Open loads a built-in model by name, or else a model file.
func Open(nameOrPath string) (*Model, error) {
	read, file := os.ReadFile, nameOrPath
	if slices.Contains(Builtins(), nameOrPath) {
		read, file = builtin.ReadFile, "weights/"+nameOrPath+extension
	}
	data, err := read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("model %q is neither a file nor one of the built-in models %v: %w", nameOrPath, Builtins(), fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	m, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", nameOrPath, err)
	}
	return m, nil
}
