package model

import (
	"context"
	"slices"
	"sync"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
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
	patches, centers, points, category := m.Spec.Flatten(clouds)
	n, tokens := len(clouds), len(clouds[0].Tokens.Centers)
	in := Inputs{Patches: g.Input(patches, n, tokens, len(patches)/len(centers), 3), Centers: g.Input(centers, n, tokens, 3)}
	if len(points) > 0 {
		in.Points = g.Input(points, n, len(clouds[0].Points), 3)
	}
	if len(category) > 0 {
		in.Category = g.Input(category, n, len(category)/n)
	}
	return in
}

// Split copies a graph's outputs for a batch into one Output for each cloud.
func (o Outputs) Split(clouds int) []Output {
	own := func(v nn.Value) []float32 { return slices.Clone(nn.Data(v)) }
	return Output{own(o.Embedding), own(o.Classes), own(o.Categories), own(o.Parts), own(o.Scene)}.Split(clouds)
}
