package train

import (
	"context"
	"math/rand/v2"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// objectViews draws objects as serving will see them: half of the time, with no up stated.
func (j *job) objectViews(s Settings, spec model.Spec, rooms building) func(context.Context, int, *rand.Rand) (*example, error) {
	return func(ctx context.Context, i int, rng *rand.Rand) (*example, error) {
		sample, up := j.set.Samples[dataset.Train][i], j.up
		shape, err := sample.Read(ctx)
		if err != nil {
			return nil, named(sample, err)
		}
		class := sample.Class
		if len(rooms) > 0 && rng.IntN(roomsEvery) == 0 {
			shape, class, up = rooms.scan(spec.Preprocess.Points, rng), roomClass, upZ()
		}
		switch {
		case !s.paper():
			stretch(shape, 0.87, 1.15, rng)
			damage(shape, rng)
			if rng.IntN(2) == 0 {
				up = preprocess.Up{}
			}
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
			class = sample.Class
		}
		if s.paper() && j.task == Embed {
			displace(object.Points, 2./3, 1.5, 0.2, rng)
		}
		return &example{Input: j.input(object, sample, spec), class: class, labels: object.Labels(shape.Labels)}, nil
	}
}
