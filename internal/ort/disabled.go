//go:build !(cgo && unix)

package ort

import (
	"fmt"

	"github.com/pointmsd/pointmsd/model"
)

// Load reports that this build cannot load ONNX Runtime.
func Load() error {
	return fmt.Errorf("%w: it needs a pointmsd built with cgo, on Linux or macOS", ErrUnavailable)
}

// Open fails as [Load] does.
func Open([]byte, model.Spec) (model.Engine, error) { return nil, Load() }

// OpenCUDA fails as [Load] does.
func OpenCUDA([]byte, model.Spec) (model.Engine, error) { return nil, Load() }
