package preprocess

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// Object is an even sample of one shape, posed, centred and scaled to radius 1.
type Object struct {
	// Points has Settings.Points entries. A short cloud's points repeat.
	Points []Point
	// Extents are the shape's lengths along its principal axes, in the file's units, without strays.
	Extents [3]float64

	source  records
	frame   frame
	records []int // that of each of Points, or -1 for a point on a face
}

// surface is what meshes and clouds have in common.
type surface struct {
	moments moments
	sample  []ticket
	// outline visits points that reach as far as the shape does.
	outline func(visit func(*[3]float64))
}

// NewObject samples and poses a shape. An error about the geometry wraps ErrUnusable.
func NewObject(ctx context.Context, shape *format.Shape, up Up, settings Settings) (*Object, error) {
	return NewWobbledObject(ctx, shape, up, settings, nil)
}

// NewWobbledObject is NewObject for training: where the shape's moments nearly tie,
// wobble swaps and flips its axes as another scan of it might.
func NewWobbledObject(ctx context.Context, shape *format.Shape, up Up, settings Settings, wobble *rand.Rand) (*Object, error) {
	o := &Object{source: newRecords(shape)}
	s, err := o.source.surface(ctx, settings)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	principal, err := s.moments.principal()
	if err != nil {
		return nil, err
	}
	o.Extents = s.extents(&principal)
	if settings.Pose == Free {
		up = Up{}
	}
	if o.frame, err = s.moments.frame(up, wobble); err != nil {
		return nil, err
	}
	if settings.Pose == Stored {
		o.frame.axes = up.upright()
	}
	var radius float64
	for _, t := range s.sample {
		radius = max(radius, t.position.minus(o.frame.origin).length())
	}
	o.frame.scale = 1 / radius
	o.Points, o.records = make([]Point, settings.Points), make([]int, settings.Points)
	for i := range o.Points {
		t := s.sample[i%len(s.sample)]
		o.Points[i], o.records[i] = o.frame.apply(t.position).point(), t.record
	}
	return o, ctx.Err()
}

func (r records) surface(ctx context.Context, settings Settings) (*surface, error) {
	if r.isMesh() {
		return r.meshSurface(ctx, settings.Points)
	}
	return r.cloudSurface(ctx, settings.Points, settings.Pose == Stored)
}

func (s *surface) extents(f *frame) [3]float64 {
	low, high := vector{1, 1, 1}.times(math.Inf(1)), vector{1, 1, 1}.times(math.Inf(-1))
	s.outline(func(p *[3]float64) {
		for axis, x := range f.apply(*p) {
			if x < low[axis] {
				low[axis] = x
			}
			if x > high[axis] {
				high[axis] = x
			}
		}
	})
	return high.minus(low).times(1 / f.scale)
}
