package model

import (
	"context"
	"slices"
	"sync"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/preprocess"
)

// eager is the Engine that runs on package nn's graphs, one for each call in flight.
type eager struct {
	model     *Model
	precision kernel.Precision
	graphs    sync.Pool
}

// NewEngine returns an engine that runs m in Go, each call on one core.
func NewEngine(m *Model, precision kernel.Precision) Engine {
	return &eager{model: m.Fold(), precision: precision}
}

func (e *eager) Run(ctx context.Context, in Input) (Output, error) {
	if err := ctx.Err(); err != nil {
		return Output{}, err
	}
	g, ok := e.graphs.Get().(*nn.Graph)
	if !ok {
		g = nn.NewGraph(nn.NewTeam(1), e.precision)
	}
	result := e.model.Forward(g, e.model.Batch(g, in)).Split(1)[0]
	g.Reset()
	e.graphs.Put(g)
	return result, nil
}

func (e *eager) Close() error { return nil }

// Batch stacks clouds of one size as values of g.
func (m *Model) Batch(g *nn.Graph, clouds ...Input) Inputs {
	stack := func(of func(Input) []preprocess.Point, shape ...int) nn.Value {
		data := make([]float32, 0, 3*len(clouds)*len(of(clouds[0])))
		for _, cloud := range clouds {
			for _, p := range of(cloud) {
				data = append(data, p[0], p[1], p[2])
			}
		}
		return g.Input(data, slices.Concat([]int{len(clouds)}, shape, []int{3})...)
	}
	tokens, points := len(clouds[0].Tokens.Centers), len(clouds[0].Points)
	in := Inputs{
		Patches: stack(func(c Input) []preprocess.Point { return c.Tokens.Patches }, tokens, len(clouds[0].Tokens.Patches)/tokens),
		Centers: stack(func(c Input) []preprocess.Point { return c.Tokens.Centers }, tokens),
	}
	if points > 0 {
		in.Points = stack(func(c Input) []preprocess.Point { return c.Points }, points)
	}
	if parts := m.Spec.Parts; parts != nil {
		width := parts.CategoryLogits()
		oneHot := make([]float32, len(clouds)*width)
		for i, cloud := range clouds {
			if category := parts.Index(cloud.Category); category >= 0 {
				oneHot[i*width+category] = 1
			}
		}
		in.Category = g.Input(oneHot, len(clouds), width)
	}
	return in
}

// Split copies a graph's outputs for a batch into one Output for each cloud.
func (o Outputs) Split(clouds int) []Output {
	outputs := make([]Output, clouds)
	for i := range outputs {
		own := func(v nn.Value) []float32 {
			n := len(nn.Data(v)) / clouds
			return slices.Clone(nn.Data(v)[i*n:][:n])
		}
		outputs[i] = Output{own(o.Embedding), own(o.Classes), own(o.Categories), own(o.Parts), own(o.Scene)}
	}
	return outputs
}
