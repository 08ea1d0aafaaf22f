package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// room is a thinned scene, with a label for each of its points.
type room struct {
	*preprocess.Scene
	labels []int32
}

func (s source) room(ctx context.Context, sample dataset.Sample, tiling preprocess.Tiling) (room, error) {
	shape, scene, err := s.scene(ctx, sample, tiling)
	if err != nil {
		return room{}, err
	}
	return room{scene, scene.Labels(shape.Labels)}, nil
}

// loadScenes prepares to draw tiles at any place and heading. An epoch has enough to hold each point once.
func (j *job) loadScenes(ctx context.Context, s Settings, spec model.Spec) error {
	var rooms []room // one for each example
	tiling := spec.Scene.Tiling
	for _, sample := range j.set.Samples[dataset.Train] {
		r, err := j.room(ctx, sample, tiling)
		if err != nil {
			return err
		}
		rooms = append(rooms, slices.Repeat([]room{r}, len(r.Points)/tiling.Points+1)...)
	}
	j.examples = len(rooms)
	j.draw = func(ctx context.Context, i int, rng *rand.Rand) (*example, error) {
		r, heading := rooms[i], 0.0
		if !s.paper() && rng.IntN(6) == 0 {
			view := r.singleView(3*tiling.Side, rng)
			// A view of too little stays the whole room.
			if scene, err := preprocess.NewScene(ctx, view, upZ(), 1, tiling, nil); err == nil && len(scene.Points) > tiling.Points/4 {
				r = room{scene, scene.Labels(view.Labels)}
			}
		}
		middle := r.Points[rng.IntN(len(r.Points))]
		if !s.paper() {
			heading = between(rng, 0, 2*math.Pi)
			for axis := range 2 {
				middle[axis] += float32(tiling.Side * between(rng, -0.3, 0.3))
			}
		}
		tile := r.Tile(middle, heading)
		if displace(tile.Points, 0.95, 1.05, 0, rng); !s.paper() {
			roughen(tile.Points, tiling.Voxel/tiling.Side, rng)
		}
		e := &example{Input: spec.TileInput(tile), class: -1}
		for _, member := range tile.Members {
			e.labels = append(e.labels, r.labels[member])
		}
		return e, nil
	}
	return nil
}

// roughen mirrors half of all tiles, and gives some a scanner's noise. halfVoxel is in the tile's units.
func roughen(points []preprocess.Point, halfVoxel float64, rng *rand.Rand) {
	side, noise := float32(1-2*rng.IntN(2)), max(0, between(rng, -1.5, 0.5))*halfVoxel
	for i := range points {
		points[i][0] *= side
		for axis := 0; axis < 3 && noise > 0; axis++ {
			points[i][axis] += float32(noise * rng.NormFloat64())
		}
	}
}

// singleView is what a depth camera sees, up to reach metres away, from a random place in the room.
func (r room) singleView(reach float64, rng *rand.Rand) *format.Shape {
	somewhere := func() [3]float64 { return widen(r.Points[rng.IntN(len(r.Points))]) }
	target, eye := somewhere(), somewhere()
	// Facing the far side from the near one, as people do who scan a room.
	heading := math.Atan2(target[1]-eye[1], target[0]-eye[0])
	sin, cos := math.Sincos(heading)
	back := min(0.85*math.Hypot(target[0]-eye[0], target[1]-eye[1]), 0.8*reach)
	eye = [3]float64{target[0] - back*cos, target[1] - back*sin, reach * between(rng, 0.18, 0.28)}
	rise, level := math.Sincos(between(rng, -0.45, 0))
	half := between(rng, 0.6, 1.2) // the tangent of half the field of view

	var within []int
	var seen [][3]float64
	for i, p := range r.Points {
		x, y, z := float64(p[0])-eye[0], float64(p[1])-eye[1], float64(p[2])-eye[2]
		ahead := cos*x + sin*y
		right, above, depth := cos*y-sin*x, level*z-rise*ahead, level*ahead+rise*z
		if depth < reach && math.Abs(right) < half*depth && math.Abs(above) < 0.75*half*depth {
			// To facing, this makes a pixel 2° wide and a surface a tenth of its distance thick.
			within, seen = append(within, i), append(seen, [3]float64{3 * right / depth, 3 * above / depth, 1.5 * math.Log(reach/depth)})
		}
	}
	view := new(format.Shape)
	for k, visible := range facing(seen) {
		if visible {
			view.Points, view.Labels = append(view.Points, widen(r.Points[within[k]])), append(view.Labels, r.labels[within[k]])
		}
	}
	return view
}

func widen(p preprocess.Point) [3]float64 {
	return [3]float64{float64(p[0]), float64(p[1]), float64(p[2])}
}
