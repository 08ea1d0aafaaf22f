package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// source is a data set, with what it takes to read its samples as serving would.
type source struct {
	task   Task
	set    *dataset.Set
	up     preprocess.Up
	metres float64
}

func (s source) object(ctx context.Context, sample dataset.Sample, spec model.Spec) (*format.Shape, *preprocess.Object, error) {
	shape, err := sample.Read(ctx)
	if err != nil {
		return nil, nil, named(sample, err)
	}
	object, err := preprocess.NewObject(ctx, shape, s.up, spec.Preprocess)
	return shape, object, named(sample, err)
}

func (s source) scene(ctx context.Context, sample dataset.Sample, tiling preprocess.Tiling) (*format.Shape, *preprocess.Scene, error) {
	shape, err := sample.Read(ctx)
	if err != nil {
		return nil, nil, named(sample, err)
	}
	scene, err := preprocess.NewScene(ctx, shape, s.up, s.metres, tiling, nil)
	return shape, scene, named(sample, err)
}

func (s source) input(object *preprocess.Object, sample dataset.Sample, spec model.Spec) model.Input {
	if s.task == Parts {
		return spec.PartsInput(object, s.set.Classes[sample.Class])
	}
	return spec.ObjectInput(object)
}

func upZ() preprocess.Up { return preprocess.Up{0, 0, 1} }

func openSet(ctx context.Context, task Task, dir string) (*dataset.Set, error) {
	if task == Scene {
		return dataset.OpenScenes(ctx, dir)
	}
	return dataset.OpenObjects(ctx, dir, task == Parts)
}

// each runs n jobs on the team, and returns the error of the first that failed.
func each(ctx context.Context, team *nn.Team, n int, run func(i int) error) error {
	errs := make([]error, n)
	team.Each(n, func(i int, _ *kernel.Scratch) {
		if ctx.Err() == nil {
			errs[i] = run(i)
		}
	})
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) > 1 && ctx.Err() == nil {
		return fmt.Errorf("%w (and %d more failed)", errs[0], len(errs)-1)
	}
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}

func named(sample dataset.Sample, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", sample.Name, err)
	}
	return nil
}
