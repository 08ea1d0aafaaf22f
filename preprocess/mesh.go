package preprocess

import (
	"context"
	"fmt"
	"math"
)

// eachTriangle visits the triangles that have an area.
func (r records) eachTriangle(ctx context.Context, visit func(a, b, c *[3]float64, area float64)) {
	i := 0
	for corners := range r.Triangles() {
		if i++; stopped(ctx, i) {
			return
		}
		a, b, c := &r.Points[corners[0]], &r.Points[corners[1]], &r.Points[corners[2]]
		ux, uy, uz, vx, vy, vz := b[0]-a[0], b[1]-a[1], b[2]-a[2], c[0]-a[0], c[1]-a[1], c[2]-a[2]
		nx, ny, nz := uy*vz-uz*vy, uz*vx-ux*vz, ux*vy-uy*vx
		if area := math.Sqrt(nx*nx+ny*ny+nz*nz) / 2; area > 0 && r.usable(a) && r.usable(b) && r.usable(c) {
			visit(a, b, c, area)
		}
	}
}

// meshSurface integrates the moments exactly, and draws count points evenly by area.
func (r records) meshSurface(ctx context.Context, count int) (*surface, error) {
	s := new(surface)
	r.eachTriangle(ctx, func(a, b, c *[3]float64, area float64) {
		if s.moments.weight == 0 {
			s.moments.origin = *a
		}
		// This four-point rule is exact for cubics, so subdividing a mesh changes nothing.
		x, y, z := a[0]+b[0]+c[0], a[1]+b[1]+c[1], a[2]+b[2]+c[2]
		for _, p := range [...]*[3]float64{a, b, c} {
			s.moments.add(0.2*x+0.4*p[0], 0.2*y+0.4*p[1], 0.2*z+0.4*p[2], area*(25./48))
		}
		s.moments.add(x/3, y/3, z/3, area*(-27./48))
	})
	if s.moments.weight == 0 {
		return nil, fmt.Errorf("%w: none of the mesh's %d faces has an area", ErrUnusable, len(r.FaceEnds))
	}
	f, err := s.moments.principal()
	if err != nil {
		return nil, err
	}
	lottery := newLottery(count, count*3/2)
	s.sample = lottery.draw(s.moments.weight, func() {
		r.eachTriangle(ctx, func(a, b, c *[3]float64, area float64) { scatter(lottery, &f, a, b, c, area) })
	})
	s.outline = func(visit func(*[3]float64)) {
		r.eachTriangle(ctx, func(a, b, c *[3]float64, _ float64) {
			visit(a)
			visit(b)
			visit(c)
		})
	}
	return s, nil
}

// scatter offers a triangle's points: a Poisson process whose rate is its area, seeded by where it lies.
func scatter(lottery *lottery, f *frame, a, b, c *[3]float64, area float64) {
	ha, hb, hc := f.hash(a), f.hash(b), f.hash(c)
	seed := ha + hb + hc
	next := func() float64 {
		seed = mix(seed)
		return fraction(seed)
	}
	for rank := 0.0; ; {
		// -log(1-u) is at least u, which turns most triangles of a fine mesh away with no logarithm.
		u := next()
		if u > (lottery.bar-rank)*area {
			return
		}
		rank -= math.Log1p(-u) / area
		// Each corner draws its own share, so it does not matter which one the file lists first.
		share := func(corner uint64) float64 { return -math.Log(fraction(mix(seed ^ corner))) }
		wa, wb, wc := share(ha), share(hb), share(hc)
		edges := vector(*b).minus(*a).times(wb).plus(vector(*c).minus(*a).times(wc))
		lottery.offer(ticket{rank: rank, position: edges.times(1 / (wa + wb + wc)).plus(*a), record: -1})
	}
}
