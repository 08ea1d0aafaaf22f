package train

import (
	"context"
	"math/rand/v2"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// augment varies a shape as the default recipe does, and returns the up to state: half of the time, none.
func augment(shape *format.Shape, up preprocess.Up, rng *rand.Rand) preprocess.Up {
	stretch(shape, 0.87, 1.15, rng)
	damage(shape, rng)
	if rng.IntN(2) == 0 {
		return preprocess.Up{}
	}
	return up
}

// objectViews draws objects as serving will see them.
func (j *job) objectViews(s Settings, spec model.Spec) func(context.Context, int, *rand.Rand) (*example, error) {
	return func(ctx context.Context, i int, rng *rand.Rand) (*example, error) {
		sample, up := j.set.Samples[dataset.Train][i], j.up
		shape, err := sample.Read(ctx)
		if err != nil {
			return nil, named(sample, err)
		}
		switch {
		case !s.paper():
			up = augment(shape, up, rng)
		case j.task != Embed:
			stretch(shape, 2./3, 1.5, rng)
		}
		subsample(shape, spec.Preprocess.Points, rng)
		object, err := preprocess.NewWobbledObject(ctx, shape, up, spec.Preprocess, rng)
		if err != nil {
			// Augmentation can leave too little of a shape that is barely usable.
			if shape, object, err = j.object(ctx, sample, spec); err != nil {
				return nil, err
			}
		}
		if s.paper() && j.task == Embed {
			displace(object.Points, 2./3, 1.5, 0.2, rng)
		}
		return &example{Input: j.input(object, sample, spec), class: sample.Class, labels: object.Labels(shape.Labels)}, nil
	}
}
