package preprocess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// ErrNoLayout marks a scene whose up or units cannot be told.
var ErrNoLayout = errors.New("cannot tell how the scene lies")

// Layout is how a scene lies in its file. A zero field is unknown.
type Layout struct {
	Up    Up
	Units string
}

// Customary reports whether most scanners write this layout: metres or millimetres, with Z or Y up.
func (l Layout) Customary() bool {
	return (l.Units == "m" || l.Units == "mm") && (l.Up == Up{0, 0, 1} || l.Up == Up{0, 1, 0})
}

const (
	// A room's height in metres. No two units give one length a height in this range.
	lowestRoom, highestRoom = 2.0, 5.0
	// parallel and square are cosines: within 12° of an axis, and of the plane across it.
	parallel, square = 0.978, 0.208
)

func unitNames() []string { return []string{"m", "cm", "mm", "ft", "in"} }

// Metres returns the length of a unit: m, cm, mm, ft or in. It is 0 for any other name.
func Metres(unit string) float64 {
	return map[string]float64{"m": 1, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}[unit]
}

// facet is a small piece of a surface.
type facet struct{ position, normal vector }

// FindLayout completes what is given of an indoor scene's layout, from its floor, its walls and its height.
// Where several directions fit it asks the furniture, and failing that takes +Z, then +Y.
func FindLayout(ctx context.Context, shape *format.Shape, given Layout) (Layout, error) {
	if given.Up.Known() && given.Units != "" {
		return given, nil
	}
	whole := newRecords(shape)
	found, err := whole.layout(ctx, given)
	if errors.Is(err, ErrNoLayout) {
		// A sample of a whole storey is too thin to show its walls.
		if part := whole.excerpt(ctx); part != nil {
			if found, err := newRecords(part).layout(ctx, given); err == nil {
				return found, nil
			}
		}
	}
	return found, cmp.Or(ctx.Err(), err)
}

func (r records) layout(ctx context.Context, given Layout) (Layout, error) {
	facets, err := r.facets(ctx)
	if err != nil {
		return given, err
	}
	axes := mainDirections(facets)
	ups := []vector{vector(given.Up)}
	if !given.Up.Known() {
		ups = slices.Clone(axes)
		for _, axis := range axes {
			ups = append(ups, vector{}.minus(axis))
		}
	}
	found, best := given, math.Inf(-1)
	for _, up := range ups {
		room := newRoom(facets, up, axes)
		units := slices.IndexFunc(unitNames(), func(name string) bool { return (given.Units == "" || given.Units == name) && room.fits(Metres(name)) })
		if score := room.furnished() + custom(up); units >= 0 && score > best {
			found, best = Layout{Up(up), unitNames()[units]}, score
		}
	}
	if math.IsInf(best, -1) {
		return given, fmt.Errorf("%w: it shows no floor with walls of %g to %g m; give both up and units", ErrNoLayout, lowestRoom, highestRoom)
	}
	return found, nil
}

// custom weighs how usual it is for a file to have this up, in the measure of furnished.
func custom(up vector) float64 {
	if weight, ok := map[vector]float64{{0, 0, 1}: 0.045, {0, 1, 0}: 0.04}[up]; ok {
		return weight
	}
	if slices.ContainsFunc(up[:], func(x float64) bool { return math.Abs(x) == 1 }) {
		return 0.01
	}
	return 0
}

// facets covers the shape evenly.
func (r records) facets(ctx context.Context) ([]facet, error) {
	const points, count, neighbors = 12_000, 1000, 12
	s, err := r.surface(ctx, Settings{Points: points})
	if err != nil {
		return nil, err
	}
	f, err := s.moments.principal()
	if err != nil {
		return nil, err
	}
	f.axes = Up{}.upright()
	sample := make([]Point, len(s.sample))
	for i, t := range s.sample {
		sample[i] = f.apply(t.position).point()
	}
	var facets []facet
	tokens := Tokenize(sample, min(count, len(sample)), neighbors)
	for i, c := range tokens.Centers {
		var m moments
		for _, p := range tokens.Patches[i*neighbors:][:neighbors] {
			m.add(float64(p[0]), float64(p[1]), float64(p[2]), 1)
		}
		if patch, err := m.principal(); err == nil {
			facets = append(facets, facet{vector{float64(c[0]), float64(c[1]), float64(c[2])}.times(1 / f.scale), patch.axes[2]})
		}
	}
	return facets, ctx.Err()
}

// mainDirections finds the three directions that most facets face. One within 2° of an axis of the file is that axis.
func mainDirections(facets []facet) (axes []vector) {
	for rest := slices.Clone(facets); len(axes) < 3 && len(rest) > 0; {
		gather := func(direction vector) (sum vector) {
			for _, f := range rest {
				if cosine := f.normal.dot(direction); math.Abs(cosine) > parallel {
					sum = sum.plus(f.normal.times(cosine))
				}
			}
			return sum
		}
		var axis vector
		for i := 0; i < len(rest); i += 4 {
			if sum := gather(rest[i].normal); sum.length() > axis.length() {
				axis = sum
			}
		}
		axis = gather(axis.unit()).unit()
		for _, own := range (Up{}).upright() {
			if math.Abs(axis.dot(own)) > 0.9994 {
				axis = own
			}
		}
		axes = append(axes, axis)
		rest = slices.DeleteFunc(rest, func(f facet) bool { return math.Abs(f.normal.dot(axis)) > 0.5 })
	}
	return axes
}
