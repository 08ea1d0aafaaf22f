//go:build cgo && unix

package ort

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	onnxruntime "github.com/yalue/onnxruntime_go"
)

// tensor is a shaped view of floats.
type tensor struct {
	shape onnxruntime.Shape
	data  []float32
}

// newSession loads a graph that may use the given operators. The session starts no threads.
func newSession(operators *domain, onnx []byte, inputs, outputs []string) (*onnxruntime.DynamicAdvancedSession, error) {
	options, err := onnxruntime.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer release(options)
	if err := errors.Join(
		operators.offer(options),
		options.SetIntraOpNumThreads(1),
		options.SetInterOpNumThreads(1),
		options.AddSessionConfigEntry("session.intra_op.allow_spinning", "0"),
		// The fused op takes five times as long as the two that it replaces.
		options.AddSessionConfigEntry("optimization.disable_specified_optimizers", "SkipLayerNormFusion"),
	); err != nil {
		return nil, err
	}
	if operators.provider == cudaProvider {
		if err := useCUDA(options); err != nil {
			return nil, err
		}
	}
	defer trimHeap() // loading copies the weights twice, and frees the copies
	session, err := onnxruntime.NewDynamicAdvancedSessionWithONNXData(onnx, inputs, outputs, options)
	if err != nil {
		return nil, fmt.Errorf("ONNX Runtime refuses the model: %w", err)
	}
	return session, nil
}

// run fills outputs. Once ctx is done it stops at the next node, with ctx's error.
func run(ctx context.Context, session *onnxruntime.DynamicAdvancedSession, inputs, outputs []tensor) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var values []onnxruntime.Value
	for _, t := range slices.Concat(inputs, outputs) {
		value, err := onnxruntime.NewTensor(t.shape, t.data)
		if err != nil {
			return err
		}
		defer release(value)
		values = append(values, value)
	}
	options, err := onnxruntime.NewRunOptions()
	if err != nil {
		return err
	}
	defer release(options)

	terminated := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { terminated <- options.Terminate() })
	err = session.RunWithOptions(values[:len(inputs)], values[len(inputs):], options)
	if !stop() {
		// Terminate must be done with the options before they are freed.
		return cmp.Or(<-terminated, ctx.Err())
	}
	return err
}

// release frees an object of the binding, which fails only for one that is already freed.
func release(object interface{ Destroy() error }) { _ = object.Destroy() }
