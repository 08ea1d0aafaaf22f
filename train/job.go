package train

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// job is one task on one data set.
type job struct {
	source
	// examples is how many an epoch has, and draw makes a random view of one.
	examples int
	draw     func(ctx context.Context, i int, rng *rand.Rand) (*example, error)
	batch    int
}

// example is one view of an object or of a scene's tile.
type example struct {
	model.Input
	class  int
	labels []int32 // of Input.Points
	// What a frozen encoder made of it.
	pooled, levels []float32
}

// coarsen keeps the first half of the patches, which lie all over the shape, and every fourth labelled point.
func (e *example) coarsen() {
	e.Tokens = e.Tokens.First((len(e.Tokens.Centers) + 1) / 2)
	e.Points, e.labels = everyFourth(e.Points), everyFourth(e.labels)
}

func everyFourth[T preprocess.Point | int32](all []T) (kept []T) {
	for four := range slices.Chunk(all, 4) {
		kept = append(kept, four[0])
	}
	return kept
}

// newJob indexes and splits a data set, and gives spec the head for it.
func newJob(ctx context.Context, task Task, dir string, s Settings, spec *model.Spec) (*job, error) {
	set, err := openSet(ctx, task, dir)
	if err != nil {
		return nil, err
	}
	set.Carve(s.Validation, s.SplitSeed)
	j := &job{task: task, set: set, up: s.Up}
	if task != Embed {
		set.Thin(s.Labels, s.Seed)
	}
	delete(set.Samples, dataset.Test)
	all := slices.Concat(set.Samples[dataset.Train], set.Samples[dataset.Validation])
	if len(set.Samples[dataset.Train]) == 0 {
		return nil, fmt.Errorf("%s has no samples to train on", dir)
	}
	if i := slices.IndexFunc(all, func(s dataset.Sample) bool { return s.Class < 0 }); i >= 0 && task == Classify {
		return nil, fmt.Errorf("%s has no class: put each file in a folder named for its class", all[i].Name)
	}
	if len(set.Classes) < 2 && (task == Classify || task == Scene) {
		return nil, fmt.Errorf("%s has the classes %q, and training needs two or more", dir, set.Classes)
	}
	switch tokens := spec.Preprocess; task {
	case Classify:
		spec.Classify = &model.ClassifySpec{Classes: set.Classes, Temperature: 1}
	case Parts:
		spec.Parts = &model.PartsSpec{Categories: set.Categories, Centers: 2 * tokens.Centers, Temperature: 1}
	case Scene:
		j.up, j.metres = cmp.Or(s.Up, upZ()), preprocess.Metres(s.Units)
		tiling := preprocess.Tiling{Voxel: s.Voxel, Side: s.Tile, Points: 4 * tokens.Points, Centers: 2 * tokens.Centers}
		spec.Scene = &model.SceneSpec{Classes: set.Classes, Tiling: tiling}
	case Embed:
	}
	return j, nil
}

// load reads every sample, so that a bad one is named before the first step.
func (j *job) load(ctx context.Context, team *nn.Team, s Settings, spec model.Spec) error {
	files := !j.set.Samples[dataset.Train][0].InMemory
	for _, split := range []dataset.Split{dataset.Train, dataset.Validation} {
		samples := j.set.Samples[split]
		err := each(ctx, team, len(samples), func(i int) (err error) {
			var reduced dataset.Sample
			if j.task == Scene {
				reduced, err = samples[i].ReduceScene(ctx, j.up, j.metres, spec.Scene.Tiling)
			} else {
				reduced, err = samples[i].ReduceObject(ctx, j.up, spec.Preprocess)
			}
			if files {
				samples[i] = reduced
			}
			return named(samples[i], err)
		})
		if err != nil {
			return err
		}
	}
	if files && j.up.Known() {
		j.up, j.metres = upZ(), 1
	}
	j.examples, j.draw = len(j.set.Samples[dataset.Train]), j.objectViews(s, spec)
	if j.task == Scene {
		if err := j.loadScenes(ctx, s, spec); err != nil {
			return err
		}
	}
	j.batch = min(s.schedule(j.task).batch, j.examples)
	return nil
}
