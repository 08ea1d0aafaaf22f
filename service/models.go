package service

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pointmsd/pointmsd/model"
)

// Task is one thing that a model can do.
type Task string

// The tasks.
const (
	Classify Task = "classify"
	Segment  Task = "segment"
	Embed    Task = "embed"
)

// Model is a loaded model.
type Model struct {
	Name    string
	Version string
	Spec    model.Spec
	Engine  model.Engine
	Runtime Runtime
}

// Tasks lists what the model can do.
func (m *Model) Tasks() []Task {
	var tasks []Task
	if m.Spec.Classify != nil {
		tasks = append(tasks, Classify)
	}
	if m.Spec.Parts != nil || m.Spec.Scene != nil {
		tasks = append(tasks, Segment)
	}
	return append(tasks, Embed)
}

func (m *Model) run(ctx context.Context, in model.Input) (model.Output, error) {
	out, err := m.Engine.Run(ctx, in)
	for _, values := range [][]float32{out.Embedding, out.Classes, out.Categories, out.Parts, out.Scene} {
		if slices.ContainsFunc(values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }) {
			return model.Output{}, fmt.Errorf("model %s gave a value that is not finite", m.Name)
		}
	}
	return out, err
}

// checkVersion accepts the model's version, or none.
func (m *Model) checkVersion(version string) error {
	if version == "" || version == m.Version {
		return nil
	}
	return fmt.Errorf("%w: %q is at version %s, not %.80q; load that version, or redo what was stored from it", ErrOtherVersion, m.Name, m.Version, version)
}

// Models is a list of models. The first that can do a task is the default for it.
type Models []*Model

// Close frees the engines.
func (models Models) Close() error {
	var err error
	for _, m := range models {
		err = errors.Join(err, m.Engine.Close())
	}
	return err
}

func (models Models) named(name string) *Model {
	if i := slices.IndexFunc(models, func(m *Model) bool { return m.Name == name }); i >= 0 {
		return models[i]
	}
	return nil
}

// choose returns the named model, or the task's default if the name is empty.
func (models Models) choose(task Task, name string) (*Model, error) {
	able := func(m *Model) bool { return slices.Contains(m.Tasks(), task) }
	if name == "" {
		if i := slices.IndexFunc(models, able); i >= 0 {
			return models[i], nil
		}
		return nil, fmt.Errorf("%w: no loaded model can %s; load one with --model", ErrUnknownModel, task)
	}
	m := models.named(name)
	if m == nil {
		return nil, fmt.Errorf("%w: %.64q is not loaded; choose from %s", ErrUnknownModel, name,
			list(models, func(m *Model) string { return m.Name }))
	}
	if !able(m) {
		return nil, fmt.Errorf("%w: model %q cannot %s; it can %s", ErrParameter, name, task,
			list(m.Tasks(), func(t Task) string { return string(t) }))
	}
	return m, nil
}

// segmenters returns the first model for parts, and the first for scenes, that a request allows. Either may be nil.
func (models Models) segmenters(p Params) (forParts, forScenes *Model) {
	for _, m := range slices.Backward(models) {
		if p.Model != "" && p.Model != m.Name {
			continue
		}
		if m.Spec.Parts != nil {
			forParts = m
		}
		if m.Spec.Scene != nil && p.Category == "" {
			forScenes = m
		}
	}
	return forParts, forScenes
}

func list[T any](items []T, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return strings.Join(names, ", ")
}
