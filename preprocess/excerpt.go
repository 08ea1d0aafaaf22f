package preprocess

import (
	"cmp"
	"context"
	"slices"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// Flat reports whether lengths along the principal axes are in the proportions of a storey, or flatter.
func Flat(extents [3]float64) bool { return extents[0] > 5*extents[2] }

// excerpt cuts a column, three times as wide as it is high, from the middle of a flat shape. It is nil for any other.
func (r records) excerpt(ctx context.Context) *format.Shape {
	const meshPoints = 200_000
	s, err := r.surface(ctx, Settings{Points: meshPoints})
	if err != nil {
		return nil
	}
	f, err := s.moments.principal()
	if err != nil {
		return nil
	}
	extents := s.extents(&f)
	if !Flat(extents) {
		return nil
	}
	f.origin = slices.MinFunc(s.sample, func(a, b ticket) int {
		return cmp.Compare(a.position.minus(f.origin).length(), b.position.minus(f.origin).length())
	}).position
	f.scale = 1 / (1.5 * extents[2])
	column := new(format.Shape)
	offer := func(p *[3]float64) {
		if x, y, _ := f.coordinates(p); x*x+y*y < 1 && r.usable(p) {
			column.Points = append(column.Points, *p)
		}
	}
	if r.isMesh() {
		for i := range s.sample {
			offer((*[3]float64)(&s.sample[i].position))
		}
		return column
	}
	for i := 0; i < len(r.Points) && !stopped(ctx, i); i++ {
		offer(&r.Points[i])
	}
	return column
}
