package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// objectViews draws objects as serving will see them: half of the time, with no up stated.
func (j *job) objectViews(s Settings, spec model.Spec) func(context.Context, int, *rand.Rand) (*example, error) {
	return func(ctx context.Context, i int, rng *rand.Rand) (*example, error) {
		sample, up := j.set.Samples[dataset.Train][i], j.up
		shape, err := sample.Read(ctx)
		if err != nil {
			return nil, named(sample, err)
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
		}
		if s.paper() && j.task == Embed {
			displace(object.Points, 2./3, 1.5, 0.2, rng)
		}
		return &example{Input: j.input(object, sample, spec), class: sample.Class, labels: object.Labels(shape.Labels)}, nil
	}
}

// loadScenes prepares to draw tiles at any place and heading. An epoch has enough to hold each point once.
func (j *job) loadScenes(ctx context.Context, s Settings, spec model.Spec) error {
	type room struct {
		*preprocess.Scene
		labels []int32
	}
	var rooms []room // one for each example
	for _, sample := range j.set.Samples[dataset.Train] {
		shape, scene, err := j.scene(ctx, sample, spec)
		if err != nil {
			return err
		}
		rooms = append(rooms, slices.Repeat([]room{{scene, scene.Labels(shape.Labels)}}, len(scene.Points)/spec.Scene.Tiling.Points+1)...)
	}
	j.examples = len(rooms)
	j.draw = func(_ context.Context, i int, rng *rand.Rand) (*example, error) {
		r, heading := rooms[i], 0.0
		middle := r.Points[rng.IntN(len(r.Points))]
		if !s.paper() {
			heading = between(rng, 0, 2*math.Pi)
			for axis := range 2 {
				middle[axis] += float32(spec.Scene.Tiling.Side * between(rng, -0.3, 0.3))
			}
		}
		tile := r.Tile(middle, heading)
		displace(tile.Points, 0.95, 1.05, 0, rng)
		e := &example{Input: spec.TileInput(tile), class: -1}
		for _, member := range tile.Members {
			e.labels = append(e.labels, r.labels[member])
		}
		return e, nil
	}
	return nil
}
