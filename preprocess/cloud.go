package preprocess

import (
	"context"
	"fmt"
	"math"
	"slices"
)

const (
	// minDistinct is the fewest points that show a shape.
	minDistinct = 64
	// maxCandidates bounds the points whose density is measured.
	maxCandidates = 16384
	// A stray lies farStray times as far out as 98% of the points, or is
	// loneStray times as far from its neighbours as 90% of them.
	farStray, loneStray = 4, 4
)

// cloudSurface drops a cloud's strays, and draws at most count points at an even density.
func (r records) cloudSurface(ctx context.Context, count int, keepStrays bool) (*surface, error) {
	candidates, f, err := r.candidates(ctx, keepStrays)
	if err != nil {
		return nil, err
	}
	areas := areasAround(candidates, &f)
	sparse := quantile(slices.Clone(areas), 0.9)
	s, lottery := &surface{moments: moments{origin: f.origin}}, newLottery(count, len(candidates))
	kept := make([]ticket, 0, len(candidates))
	for i, t := range candidates {
		if areas[i] > loneStray*loneStray*sparse && !keepStrays {
			continue
		}
		// A cloud with no points to spare cannot be evened out.
		weight := 1.0
		if len(candidates) > count {
			weight = min(areas[i], sparse) + 1e-12
		}
		s.moments.add(t.position[0], t.position[1], t.position[2], weight)
		t.rank = -math.Log(fraction(mix(math.Float64bits(t.rank)))) / weight
		lottery.offer(t)
		kept = append(kept, t)
	}
	s.sample = lottery.winners()
	s.outline = func(visit func(*[3]float64)) {
		for i := range kept {
			visit((*[3]float64)(&kept[i].position))
		}
	}
	return s, nil
}

// candidates returns at most maxCandidates distinct points without the far strays, and a frame that fits them.
func (r records) candidates(ctx context.Context, keepStrays bool) ([]ticket, frame, error) {
	middle, reach, err := r.bulk(ctx)
	if err != nil {
		return nil, frame{}, err
	}
	if keepStrays {
		reach = math.Inf(1)
	}
	farthest, allUsable := farStray*farStray*reach*reach, !r.noReturns && middle.length()+farStray*reach < largest/2
	near := func(p *[3]float64) bool {
		x, y, z := p[0]-middle[0], p[1]-middle[1], p[2]-middle[2]
		return x*x+y*y+z*z <= farthest && (allUsable || r.usable(p))
	}
	m := moments{origin: middle}
	for i := 0; i < len(r.Points) && !stopped(ctx, i); i++ {
		if p := &r.Points[i]; near(p) {
			m.add(p[0], p[1], p[2], 1)
		}
	}
	f, err := m.principal()
	if err != nil {
		return nil, f, err
	}
	candidates := r.draw(ctx, maxCandidates, near, f.hashAll)
	return candidates, f, r.enough(len(candidates))
}

// draw picks the points whose hashes are lowest. It hashes a block at a time, which lets the hashes overlap.
func (r records) draw(ctx context.Context, size int, admit func(*[3]float64) bool, hash func(hashes []uint64, points [][3]float64)) []ticket {
	const block = 512
	lottery, hashes := newLottery(size, len(r.Points)), make([]uint64, block)
	pass := func() {
		for first := 0; first < len(r.Points) && !stopped(ctx, first); first += block {
			points := r.Points[first:min(first+block, len(r.Points))]
			hash(hashes, points)
			for i, h := range hashes[:len(points)] {
				if rank := fraction(h); rank <= lottery.bar && admit(&points[i]) {
					lottery.offer(ticket{rank: rank, position: points[i], record: first + i})
				}
			}
		}
	}
	if len(r.Points) < 2*size {
		pass()
		return lottery.winners()
	}
	return lottery.draw(float64(len(r.Points)), pass)
}

// bulk finds the middle of the cloud, and the radius that holds 98% of it, in a way that no stray can move.
func (r records) bulk(ctx context.Context) (middle vector, reach float64, err error) {
	sample := r.draw(ctx, 2048, r.usable, func(hashes []uint64, points [][3]float64) {
		for i := range points {
			p := &points[i]
			hashes[i] = mix(mix(mix(math.Float64bits(p[0]))^math.Float64bits(p[1])) ^ math.Float64bits(p[2]))
		}
	})
	if err := r.enough(len(sample)); err != nil {
		return vector{}, 0, err
	}
	values := make([]float64, len(sample))
	for axis := range middle {
		for i := range sample {
			values[i] = sample[i].position[axis]
		}
		middle[axis] = quantile(values, 0.5)
	}
	for i := range sample {
		values[i] = sample[i].position.minus(middle).length()
	}
	return middle, quantile(values, 0.98), nil
}

func (r records) enough(distinct int) error {
	if distinct >= minDistinct {
		return nil
	}
	return fmt.Errorf("%w: a cloud needs at least %d distinct points with finite coordinates below %g, and this one has %d in %d records",
		ErrUnusable, minDistinct, largest, distinct, len(r.Points))
}

// areasAround estimates, up to a factor, how much surface each point stands for.
func areasAround(candidates []ticket, f *frame) []float64 {
	points := make([]Point, len(candidates))
	for i, t := range candidates {
		points[i] = f.apply(t.position).point()
	}
	return newTree(points).spacings()
}
