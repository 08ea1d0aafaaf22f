//go:build cgo && unix

package ort

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	onnxruntime "github.com/yalue/onnxruntime_go"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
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
	return newEngine(operators, onnx, spec)
}

func newEngine(operators *domain, onnx []byte, spec model.Spec) (model.Engine, error) {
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
	e.running.RLock()
	defer e.running.RUnlock()
	if e.session == nil {
		return model.Output{}, errors.New("the engine is closed")
	}
	data := map[string][]float32{
		export.Patches:  coordinates(in.Tokens.Patches),
		export.Centers:  coordinates(in.Tokens.Centers),
		export.Points:   coordinates(in.Points),
		export.Category: oneHot(e.spec.Parts, in.Category),
	}
	lengths := map[string]int{
		export.BatchAxis:    1,
		export.TokenAxis:    len(in.Tokens.Centers),
		export.NeighborAxis: len(in.Tokens.Patches) / max(1, len(in.Tokens.Centers)),
		export.PointAxis:    len(in.Points),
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
		return model.Output{}, fmt.Errorf("ONNX Runtime: %w", err)
	}
	return model.Output{
		Embedding:  data[export.Embedding],
		Classes:    data[export.Classes],
		Categories: data[export.Categories],
		Parts:      data[export.Parts],
		Scene:      data[export.Scene],
	}, nil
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

func oneHot(parts *model.PartsSpec, category string) []float32 {
	if parts == nil {
		return nil
	}
	row := make([]float32, parts.CategoryLogits())
	if i := parts.Index(category); i >= 0 {
		row[i] = 1
	}
	return row
}

func coordinates(points []preprocess.Point) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(points))), 3*len(points))
}
