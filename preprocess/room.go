package preprocess

import "math"

// room is a scene as it would be with a given up: a box that is square to its walls, and facets with positions from 0 to 1 in it.
type room struct {
	size   vector
	facets []facet
}

// newRoom turns the box to the first of axes that is about level.
func newRoom(facets []facet, up vector, axes []vector) room {
	turn := frame{axes: Up(up).upright(), scale: 1}
	for _, axis := range axes {
		if across := up.cross(axis); across.length() > parallel {
			turn.axes = rotation{across.unit(), up.cross(across.unit()), up}
			break
		}
	}
	r, values := room{facets: make([]facet, len(facets))}, make([]float64, len(facets))
	for i, f := range facets {
		r.facets[i] = facet{turn.apply(f.position), turn.apply(f.normal)}
	}
	for axis := 0; axis < 3 && len(facets) > 0; axis++ {
		for i, f := range r.facets {
			values[i] = f.position[axis]
		}
		low := quantile(values, 0.02)
		r.size[axis] = quantile(values, 0.98) - low
		for i := range r.facets {
			r.facets[i].position[axis] = (r.facets[i].position[axis] - low) / r.size[axis]
		}
	}
	return r
}

func (r room) share(test func(f facet) bool) float64 {
	n := 0
	for _, f := range r.facets {
		n += oneIf(test(f))
	}
	return float64(n) / float64(len(r.facets))
}

func (f facet) level() bool { return math.Abs(f.normal[2]) > parallel }

// fits reports whether, in the given unit, it has a floor and walls, most of it is level or upright, and one could stand and walk in it.
func (r room) fits(metres float64) bool {
	size := r.size.times(metres)
	floor := r.share(func(f facet) bool { return f.level() && f.position[2] < 0.06 })
	walls := r.share(func(f facet) bool { return math.Abs(f.normal[2]) < square })
	// The back of a recess in a wall is no floor: far more of that wall lies just "above" it.
	return size[2] >= lowestRoom && size[2] <= highestRoom && min(size[0], size[1]) > 1 &&
		floor > 0.02 && 3*floor > r.share(func(f facet) bool { return f.level() && f.position[2] < 0.4 }) &&
		walls > 0.05 && walls+r.share(facet.level) > 0.55
}

// furnished is how much more stands in the room, clear of the walls, at the height of seats and tables than above head height.
// It is 0 for as little as shelves along a wall would give, were that wall the floor.
func (r room) furnished() float64 {
	within := func(low, high float64) float64 {
		inside := func(f facet) bool {
			p := f.position
			return min(p[0], 1-p[0], p[1], 1-p[1]) > 0.08 && p[2] > low && p[2] < high
		}
		return r.share(inside) + r.share(func(f facet) bool { return inside(f) && f.level() })
	}
	if excess := within(0.14, 0.4) - within(0.5, 0.86); excess > 0.07 {
		return excess
	}
	return 0
}
