package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
)

// fewest is how many points any damage leaves.
const fewest = 256

func between(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

// keep drops the points that fail the test, with their labels, unless too few would remain.
func keep(shape *format.Shape, test func(i int) bool) {
	var kept format.Shape
	for i, p := range shape.Points {
		if test(i) {
			kept.Points = append(kept.Points, p)
			kept.Labels = append(kept.Labels, shape.Labels[min(i, len(shape.Labels)):min(i+1, len(shape.Labels))]...)
		}
	}
	if len(kept.Points) >= min(fewest, len(shape.Points)) {
		*shape = kept
	}
}

// subsample keeps n random points, if there are more.
func subsample(shape *format.Shape, n int, rng *rand.Rand) {
	if len(shape.Points) > n {
		order := rng.Perm(len(shape.Points))
		keep(shape, func(i int) bool { return order[i] < n })
	}
}

// stretch scales each axis by its own factor.
func stretch(shape *format.Shape, low, high float64, rng *rand.Rand) {
	x, y, z := between(rng, low, high), between(rng, low, high), between(rng, low, high)
	for i, p := range shape.Points {
		shape.Points[i] = [3]float64{x * p[0], y * p[1], z * p[2]}
	}
}

// damage now and then makes a clean shape look like a scan: seen from one side, uneven, noisy or with strays.
func damage(shape *format.Shape, rng *rand.Rand) {
	if slices.ContainsFunc(shape.Points, func(p [3]float64) bool { return p == [3]float64{} || (p[0]+p[1]+p[2])*0 != 0 }) {
		return // a real scan, whose missing points must stay missing
	}
	switch seen, _ := viewed(shape.Points, rng); rng.IntN(16) {
	case 0:
		visible := facing(seen)
		keep(shape, func(i int) bool { return visible[i] })
	case 1:
		keep(shape, func(i int) bool { return rng.Float64() < 0.7+0.6*seen[i][2] })
	}
	_, radius := viewed(shape.Points, rng)
	jolt := func(i int, size float64) {
		for axis := range 3 {
			shape.Points[i][axis] += size * radius * rng.NormFloat64()
		}
	}
	if rng.IntN(4) == 0 {
		size := between(rng, 0, 0.015)
		for i := range shape.Points {
			jolt(i, size)
		}
	}
	if rng.IntN(16) == 0 {
		for range len(shape.Points) / 100 {
			jolt(rng.IntN(len(shape.Points)), 0.15)
		}
	}
}

// viewed returns the points in the unit ball as a camera in a random place sees them, +Z towards it, and their radius.
func viewed(points [][3]float64, rng *rand.Rand) (seen [][3]float64, radius float64) {
	var mean [3]float64
	for _, p := range points {
		for axis := range mean {
			mean[axis] += p[axis] / float64(len(points))
		}
	}
	sin, cos := math.Sincos(between(rng, 0, 2*math.Pi))
	rise := between(rng, -1, 1)
	level := math.Sqrt(1 - rise*rise)
	seen = make([][3]float64, len(points))
	for i, p := range points {
		x, y, z := p[0]-mean[0], p[1]-mean[1], p[2]-mean[2]
		ahead := cos*x + sin*y
		seen[i] = [3]float64{cos*y - sin*x, level*z - rise*ahead, level*ahead + rise*z}
		radius = max(radius, x*x+y*y+z*z)
	}
	radius = math.Sqrt(radius)
	for i, p := range seen {
		seen[i] = [3]float64{p[0] / radius, p[1] / radius, p[2] / radius}
	}
	return seen, radius
}

// facing marks the points that a coarse depth buffer leaves visible.
func facing(seen [][3]float64) []bool {
	const pixel, thickness = 0.12, 0.15
	pixelOf := func(p [3]float64) [2]int { return [2]int{int(math.Floor(p[0] / pixel)), int(math.Floor(p[1] / pixel))} }
	nearest, visible := map[[2]int]float64{}, make([]bool, len(seen))
	for _, p := range seen {
		nearest[pixelOf(p)] = max(nearest[pixelOf(p)], p[2]+1)
	}
	for i, p := range seen {
		visible[i] = p[2]+1 > nearest[pixelOf(p)]-thickness
	}
	return visible
}

// displace stretches and moves normalised points.
func displace(points []preprocess.Point, low, high, shift float64, rng *rand.Rand) {
	for axis := range 3 {
		scale, offset := float32(between(rng, low, high)), float32(between(rng, -shift, shift))
		for i := range points {
			points[i][axis] = points[i][axis]*scale + offset
		}
	}
}
