package train

import (
	"context"
	"slices"

	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// evaluator runs a model over a split, in batches.
type evaluator struct {
	model *model.Model
	team  *nn.Team
	graph *nn.Graph
}

// outcome is what the model made of one object, whose class is -1 if it has none.
type outcome struct {
	model.Output
	class int
}

// batchTokens keeps a batch's tensors the size of a training step's, whose memory they can then reuse.
const batchTokens = 2048

func (e evaluator) evaluate(ctx context.Context, s source, split dataset.Split) (*Result, error) {
	result := newResult(s, split, e.model.Spec)
	run := e.objects
	if s.task == Scene {
		run = e.scenes
	}
	if err := run(ctx, s, s.set.Samples[split], result); err != nil {
		return nil, err
	}
	result.conclude()
	return result, nil
}

// infer runs clouds through the model. Batches are filled with repeats, so that all have one shape.
func (e evaluator) infer(clouds []model.Input, size int) []model.Output {
	defer within(e.graph, nn.Mode{})()
	defer e.graph.Reset()
	filled := slices.Concat(clouds, slices.Repeat(clouds[:1], size-len(clouds)))
	return e.model.Forward(e.graph, e.model.Batch(e.graph, filled...)).Split(size)[:len(clouds)]
}

func (e evaluator) objects(ctx context.Context, s source, samples []dataset.Sample, result *Result) error {
	spec := e.model.Spec
	size := max(1, batchTokens/spec.Preprocess.Centers)
	if s.task == Parts {
		size = max(1, batchTokens/spec.Parts.Centers)
	}
	size = max(1, min(size, len(samples)))
	for batch := range slices.Chunk(samples, size) {
		clouds, objects, truths := make([]model.Input, len(batch)), make([]*preprocess.Object, len(batch)), make([][]int32, len(batch))
		err := each(ctx, e.team, len(batch), func(i int) error {
			shape, object, err := s.object(ctx, batch[i], spec)
			if err != nil {
				return err
			}
			if clouds[i] = s.input(object, batch[i], spec); s.task == Parts {
				objects[i], truths[i] = object, shape.Labels
			}
			return nil
		})
		if err != nil {
			return err
		}
		for i, out := range e.infer(clouds, size) {
			if s.task == Parts {
				category := spec.Parts.Index(clouds[i].Category)
				labels, _, err := objects[i].Carry(ctx, spec.Parts.Labels(out.Parts, category))
				if err != nil {
					return err
				}
				result.addParts(spec.Parts, category, truths[i], labels)
				out.Parts, out.Scene = nil, nil
			}
			result.addObject(outcome{out, batch[i].Class})
		}
	}
	return nil
}

func (e evaluator) scenes(ctx context.Context, s source, samples []dataset.Sample, result *Result) error {
	spec := e.model.Spec
	size := max(1, batchTokens/2/spec.Scene.Tiling.Centers)
	for _, sample := range samples {
		shape, scene, err := s.scene(ctx, sample, spec.Scene.Tiling)
		if err != nil {
			return err
		}
		votes := scene.NewVotes(len(spec.Scene.Classes))
		for middles := range slices.Chunk(scene.Middles(), size) {
			tiles, clouds := make([]preprocess.Tile, len(middles)), make([]model.Input, len(middles))
			err := each(ctx, e.team, len(middles), func(i int) error {
				tiles[i] = scene.Tile(middles[i], 0)
				clouds[i] = spec.TileInput(tiles[i])
				return nil
			})
			if err != nil {
				return err
			}
			for i, out := range e.infer(clouds, size) {
				votes.Add(tiles[i], out.Scene)
			}
		}
		labels, _, err := votes.Carry(ctx)
		if err != nil {
			return named(sample, err)
		}
		result.addScene(shape.Labels, labels)
	}
	return nil
}
