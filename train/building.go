package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// building is the rooms that a model learns to tell from objects.
type building []room

// loadBuilding reads the training rooms of --rooms, if it is given.
func loadBuilding(ctx context.Context, s Settings) (rooms building, err error) {
	if s.Supervision == nil || s.Rooms == "" {
		return nil, nil
	}
	set, err := dataset.OpenScenes(ctx, s.Rooms)
	if err != nil {
		return nil, err
	}
	set.Carve(s.Validation, s.SplitSeed)
	from := source{Scene, set, cmp.Or(s.Up, upZ()), preprocess.Metres(s.Units)}
	for _, sample := range set.Samples[dataset.Train] {
		r, err := from.room(ctx, sample, preprocess.DefaultTiling())
		if err != nil {
			return nil, err
		}
		rooms = append(rooms, r)
	}
	if len(rooms) == 0 {
		return nil, fmt.Errorf("%s has no rooms to train on", s.Rooms)
	}
	return rooms, nil
}

// view shows a scan as if it were an object, and as damaged as one.
func (b building) view(ctx context.Context, spec model.Spec, rng *rand.Rand) (model.Input, error) {
	shape := b.scan(spec.Preprocess.Points, rng)
	up := augment(shape, upZ(), rng)
	subsample(shape, spec.Preprocess.Points, rng)
	object, err := preprocess.NewWobbledObject(ctx, shape, up, spec.Preprocess, rng)
	if err != nil {
		return model.Input{}, fmt.Errorf("--rooms: %w", err)
	}
	return spec.ObjectInput(object), nil
}

// scan returns a few times n points, +Z up, as users scan them: a room, one view of it, an end of it or a storey, at times with no ceiling.
func (b building) scan(n int, rng *rand.Rand) *format.Shape {
	r := b[rng.IntN(len(b))]
	shape := &format.Shape{Points: r.sample(4*n, rng)}
	switch rng.IntN(8) {
	case 0, 1:
		if view := r.singleView(6, rng); len(view.Points) > 4*n {
			return &format.Shape{Points: view.Points}
		}
	case 2, 3:
		shape.Points = b.storey(2*n, rng)
	case 4:
		axis, side := rng.IntN(2), float64(1-2*rng.IntN(2))
		low, high := bounds(shape.Points)
		cut := (low[axis]+high[axis])/2 + between(rng, -0.3, 0.1)*side*(high[axis]-low[axis])
		keep(shape, func(i int) bool { return side*(shape.Points[i][axis]-cut) > 0 })
	}
	if _, high := bounds(shape.Points); rng.IntN(4) == 0 {
		top := high[2] * between(rng, 0.7, 0.9)
		keep(shape, func(i int) bool { return shape.Points[i][2] < top })
	}
	return shape
}

// storey lays rooms side by side, in up to six rows of up to eight.
func (b building) storey(n int, rng *rand.Rand) (points [][3]float64) {
	rows, columns := 1+rng.IntN(1+rng.IntN(6)), 2+rng.IntN(1+rng.IntN(7))
	var corner [3]float64
	for range rows {
		farthest := corner[1]
		for range columns {
			own := b[rng.IntN(len(b))].sample(n/(rows*columns)+1, rng)
			low, high := bounds(own)
			for _, p := range own {
				points = append(points, [3]float64{p[0] - low[0] + corner[0], p[1] - low[1] + corner[1], p[2]})
			}
			corner[0], farthest = corner[0]+high[0]-low[0], max(farthest, corner[1]+high[1]-low[1])
		}
		corner = [3]float64{0, farthest}
	}
	return points
}

// sample is any run of n points, since a scene's are in no order.
func (r room) sample(n int, rng *rand.Rand) (points [][3]float64) {
	n = min(n, len(r.Points))
	for _, p := range r.Points[rng.IntN(len(r.Points)-n+1):][:n] {
		points = append(points, widen(p))
	}
	return points
}

func bounds(points [][3]float64) (low, high [3]float64) {
	for axis := range 3 {
		low[axis], high[axis] = math.Inf(1), math.Inf(-1)
		for _, p := range points {
			low[axis], high[axis] = min(low[axis], p[axis]), max(high[axis], p[axis])
		}
	}
	return low, high
}
