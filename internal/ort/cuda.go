//go:build cgo && unix

package ort

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	onnxruntime "github.com/yalue/onnxruntime_go"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

const cudaProvider = "CUDAExecutionProvider"

// OpenCUDA is [Open] for the first GPU. It fails unless that gives the CPU's answer to a known input.
func OpenCUDA(onnx []byte, spec model.Spec) (model.Engine, error) {
	operators, err := loadCUDA()
	if err != nil {
		return nil, err
	}
	return openChecked(operators, onnx, spec)
}

var loadCUDA = sync.OnceValues(func() (*domain, error) {
	cpu, err := load()
	if err != nil {
		return nil, err
	}
	operators, err := gpuOperators("libcuda.so.1")
	if err != nil {
		return nil, fmt.Errorf("no usable GPU: %w", err)
	}
	return newDomain(cpu.library, cudaProvider, operators)
})

func useCUDA(session *onnxruntime.SessionOptions) error {
	options, err := onnxruntime.NewCUDAProviderOptions()
	if err == nil {
		defer release(options)
		// TensorFloat-32 would round the factors of each product to 11 bits.
		if err = options.Update(map[string]string{"use_tf32": "0"}); err == nil {
			err = session.AppendExecutionProviderCUDA(options)
		}
	}
	if err != nil {
		return fmt.Errorf("%s must name a CUDA build of ONNX Runtime, which can find cuBLAS, cuFFT and cuDNN: %w", LibraryVariable, err)
	}
	return nil
}

func openChecked(operators *domain, onnx []byte, spec model.Spec) (model.Engine, error) {
	gpu, err := newEngine(operators, onnx, spec)
	if err != nil {
		return nil, err
	}
	batched := newBatcher(gpu)
	cpu, err := Open(onnx, spec)
	if err == nil {
		err = errors.Join(agree(batched, cpu, spec), cpu.Close())
	}
	if err != nil {
		return nil, errors.Join(err, batched.Close())
	}
	return batched, nil
}

// agree runs a spiral through every head of both engines.
func agree(gpu, cpu model.Engine, spec model.Spec) error {
	points := make([]preprocess.Point, spec.Preprocess.Points)
	for i := range points {
		sin, cos := math.Sincos(float64(i))
		height := float64(i) / float64(len(points))
		points[i] = preprocess.Point{float32(sin * height), float32(cos * height / 2), float32(height - 0.5)}
	}
	in := model.Input{Tokens: preprocess.Tokenize(points, spec.Preprocess.Centers, spec.Preprocess.Neighbors), Points: points}
	if spec.Parts != nil {
		in.Category = spec.Parts.Categories[0].Name
	}
	var values [2][]float32
	for i, engine := range []model.Engine{gpu, cpu} {
		out, err := engine.Run(context.Background(), in)
		if err != nil {
			return err
		}
		values[i] = slices.Concat(out.Embedding, out.Classes, out.Categories, out.Parts, out.Scene)
	}
	for i, want := range values[1] {
		if got := values[0][i]; !(math.Abs(float64(got-want)) <= 1e-3*(1+math.Abs(float64(want)))) {
			return fmt.Errorf("the GPU gives %g where the CPU gives %g, so its answers cannot be trusted: use --device cpu", got, want)
		}
	}
	return nil
}
