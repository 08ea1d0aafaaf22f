//go:build cgo && unix

package ort

import (
	"context"
	"errors"
	"fmt"
	"sync"

	onnxruntime "github.com/yalue/onnxruntime_go"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/model"
)

// engine shares one session among its callers, each of which computes on its own thread.
type engine struct {
	spec            model.Spec
	inputs, outputs []export.Tensor

	running sync.RWMutex // held for reading by each run, so that Close frees nothing in use
	session *onnxruntime.DynamicAdvancedSession
}

// Open returns an engine for a graph that [export.ONNX] wrote, in either form. It keeps no reference to onnx.
func Open(onnx []byte, spec model.Spec) (model.Engine, error) {
	operators, err := load()
	if err != nil {
		return nil, err
	}
	e, err := newEngine(operators, onnx, spec)
	if err != nil {
		return nil, err
	}
	return e, nil
}

func newEngine(operators *domain, onnx []byte, spec model.Spec) (*engine, error) {
	inputs, outputs := export.Signature(spec)
	session, err := newSession(operators, onnx, names(inputs), names(outputs))
	if err != nil {
		return nil, err
	}
	return &engine{spec: spec, inputs: inputs, outputs: outputs, session: session}, nil
}

func names(tensors []export.Tensor) (names []string) {
	for _, t := range tensors {
		names = append(names, t.Name)
	}
	return names
}

func (e *engine) Run(ctx context.Context, in model.Input) (model.Output, error) {
	outputs, err := e.runAll(ctx, []model.Input{in})
	if err != nil {
		return model.Output{}, err
	}
	return outputs[0], nil
}

// runAll runs clouds of one size as a batch.
func (e *engine) runAll(ctx context.Context, clouds []model.Input) ([]model.Output, error) {
	e.running.RLock()
	defer e.running.RUnlock()
	if e.session == nil {
		return nil, errors.New("the engine is closed")
	}
	patches, centers, points, category := e.spec.Flatten(clouds)
	data := map[string][]float32{export.Patches: patches, export.Centers: centers, export.Points: points, export.Category: category}
	tokens := clouds[0].Tokens
	lengths := map[string]int{
		export.BatchAxis:    len(clouds),
		export.TokenAxis:    len(tokens.Centers),
		export.NeighborAxis: len(tokens.Patches) / max(1, len(tokens.Centers)),
		export.PointAxis:    len(clouds[0].Points),
	}
	inputs, outputs := make([]tensor, len(e.inputs)), make([]tensor, len(e.outputs))
	for i, t := range e.inputs {
		inputs[i] = tensor{shapeOf(t, lengths), data[t.Name]}
	}
	for i, t := range e.outputs {
		outputs[i].shape = shapeOf(t, lengths)
		if size := outputs[i].shape.FlattenedSize(); size > 0 {
			outputs[i].data = make([]float32, size)
		}
		data[t.Name] = outputs[i].data
	}
	if err := run(ctx, e.session, inputs, outputs); err != nil {
		return nil, fmt.Errorf("ONNX Runtime: %w", err)
	}
	return model.Output{
		Embedding: data[export.Embedding], Classes: data[export.Classes], Categories: data[export.Categories],
		Parts: data[export.Parts], Scene: data[export.Scene],
	}.Split(len(clouds)), nil
}

func (e *engine) Close() error {
	e.running.Lock()
	defer e.running.Unlock()
	if e.session == nil {
		return nil
	}
	session := e.session
	e.session = nil
	return session.Destroy()
}

func shapeOf(t export.Tensor, lengths map[string]int) (shape onnxruntime.Shape) {
	for _, axis := range t.Axes {
		shape = append(shape, int64(lengths[axis]))
	}
	return append(shape, int64(t.Columns))
}
