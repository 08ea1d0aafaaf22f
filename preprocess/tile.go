package preprocess

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
)

// cell is a square of the floor plan, half a tile wide.
type cell [2]int32

func (s *Scene) cellAt(x, y float32) cell {
	half := s.tiling.Side / 2
	return cell{int32(math.Floor(float64(x) / half)), int32(math.Floor(float64(y) / half))}
}

// Tile is a sample of one square column of a scene, scaled so that its sides are at ±1.
type Tile struct {
	Points []Point
	// Members gives the index in Scene.Points of each of Points. A sparse tile's points repeat.
	Members []int32
}

// Middles places tiles so that each point lies in four. It leaves out those with next to nothing in them.
func (s *Scene) Middles() (middles []Point) {
	filled := map[cell]int{}
	for c, members := range s.cells {
		for _, corner := range []cell{c, {c[0] + 1, c[1]}, {c[0], c[1] + 1}, {c[0] + 1, c[1] + 1}} {
			filled[corner] += len(members)
		}
	}
	half := float32(s.tiling.Side / 2)
	for corner, n := range filled {
		if n >= minDistinct {
			middles = append(middles, Point{float32(corner[0]) * half, float32(corner[1]) * half})
		}
	}
	slices.SortFunc(middles, func(a, b Point) int { return slices.Compare(a[:], b[:]) })
	return middles
}

// Tile samples the column around one of Middles or Points, turned by heading radians.
func (s *Scene) Tile(middle Point, heading float64) Tile {
	sin, cos := math.Sincos(heading)
	scale := 2 / s.tiling.Side
	// Height is measured from three quarters of a side above the floor, about the middle of a room.
	place := frame{vector{float64(middle[0]), float64(middle[1]), 1.5 / scale}, rotation{{cos, sin}, {-sin, cos}, {0, 0, 1}}, scale}
	seed := mix(uint64(math.Float32bits(middle[0]))<<32 | uint64(math.Float32bits(middle[1])))
	type member struct {
		rank  uint32
		index int32
	}
	var members []member
	at := func(i int32) (x, y, z float64) {
		p := &s.Points[i]
		return place.coordinates(&[3]float64{float64(p[0]), float64(p[1]), float64(p[2])})
	}
	home := s.cellAt(middle[0], middle[1])
	for k := range int32(25) {
		for _, i := range s.cells[cell{home[0] + k/5 - 2, home[1] + k%5 - 2}] {
			if x, y, _ := at(i); math.Abs(x) <= 1+1e-3 && math.Abs(y) <= 1+1e-3 {
				members = append(members, member{uint32(mix(seed + uint64(i))), i})
			}
		}
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.rank, b.rank) })
	tile := Tile{Points: make([]Point, s.tiling.Points), Members: make([]int32, s.tiling.Points)}
	for k := range tile.Points {
		tile.Members[k] = members[k%len(members)].index
		x, y, z := at(tile.Members[k])
		tile.Points[k] = vector{x, y, z}.point()
	}
	return tile
}

// Votes blends the logits that overlapping tiles give a scene's points.
// They are summed as integers, so the order in which tiles finish changes nothing.
type Votes struct {
	scene   *Scene
	classes int
	sums    []atomic.Int32
	voted   []atomic.Bool
}

// NewVotes returns an empty tally.
func (s *Scene) NewVotes(classes int) *Votes {
	return &Votes{s, classes, make([]atomic.Int32, len(s.Points)*classes), make([]atomic.Bool, len(s.Points))}
}

// Add counts a tile's logits [Points, classes], the more the nearer to its middle. It is safe for concurrent use.
func (v *Votes) Add(tile Tile, logits []float32) {
	for k, i := range tile.Members {
		if k > 0 && i == tile.Members[0] {
			return // the rest are repeats
		}
		p := tile.Points[k]
		weight := 1024 * (1.1 - max(p[0], -p[0])) * (1.1 - max(p[1], -p[1]))
		for class, logit := range logits[k*v.classes:][:v.classes] {
			v.sums[int(i)*v.classes+class].Add(int32(weight * logit))
		}
		v.voted[i].Store(true)
	}
}

// Carry gives each point record, and each face, the winning class of the nearest point that has votes.
// What is not finite, or is a no-return, gets -1.
func (v *Votes) Carry(ctx context.Context) (records, faces []int32, err error) {
	var points []Point
	var labels []int32
	for i, p := range v.scene.Points {
		if !v.voted[i].Load() {
			continue
		}
		sums, best := v.sums[i*v.classes:][:v.classes], 0
		for class := range sums {
			if sums[class].Load() > sums[best].Load() {
				best = class
			}
		}
		points, labels = append(points, p), append(labels, int32(best))
	}
	if len(points) == 0 {
		return nil, nil, fmt.Errorf("%w: no %g m tile of the scene holds %d points: check its units", ErrUnusable, v.scene.tiling.Side, minDistinct)
	}
	tree := newTree(points)
	return v.scene.source.label(ctx, func(p *[3]float64) int32 { return labels[tree.closest(v.scene.frame.coordinates(p))] })
}
