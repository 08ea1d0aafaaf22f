// Package ort runs exported models in ONNX Runtime, which it gives the operators of [export.Domain]
// for its CPU and CUDA providers.
// It imports export, model, preprocess, internal/nn and internal/kernel. Without cgo it only returns [ErrUnavailable].
package ort

import "errors"

// ErrUnavailable means that there is no ONNX Runtime to load, as opposed to one that is broken.
var ErrUnavailable = errors.New("ONNX Runtime is not available")

// Batch is how many clouds a GPU takes at once.
const Batch = 8

// LibraryVariable is the environment variable that names ONNX Runtime's library.
const LibraryVariable = "POINTMSD_ONNXRUNTIME"
