package preprocess

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// Scene is a room or a storey, thinned to one point a voxel.
type Scene struct {
	// Points are in metres, with +Z up and the floor at 0, in an order that does not depend on the file's.
	Points []Point

	tiling  Tiling
	source  records
	frame   frame
	records []int
	cells   map[cell][]int32 // the points of each quarter of a tile
}

const (
	// reach is how many voxels from its middle a scene may extend. Points beyond are strays.
	reach        = 1 << 20
	voxelsAtOnce = 1 << 14
	// mostMeshVoxels keeps a small file in the wrong units from standing for a whole town.
	mostMeshVoxels = 20_000_000
)

// NewScene thins a shape whose unit of length is the given number of metres. Unless reserve is nil,
// it is asked before room is made for each further number of voxels, and its error ends the work.
func NewScene(ctx context.Context, shape *format.Shape, up Up, metres float64, tiling Tiling, reserve func(voxels int) error) (*Scene, error) {
	if reserve == nil {
		reserve = func(int) error { return nil }
	}
	s := &Scene{tiling: tiling, source: newRecords(shape)}
	cloud, err := s.cloud(ctx, metres, reserve)
	if err != nil {
		return nil, err
	}
	middle, _, err := cloud.bulk(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	s.frame = frame{origin: middle, axes: up.upright(), scale: metres}
	kept, err := s.thin(ctx, cloud, reserve)
	if err != nil {
		return nil, err
	}
	if len(kept) < minDistinct {
		return nil, fmt.Errorf("%w: the scene fills only %d voxels of %g m: check its units", ErrUnusable, len(kept), tiling.Voxel)
	}

	heights := make([]float64, len(kept))
	for i, t := range kept {
		heights[i] = t.position[2]
	}
	floor := quantile(heights, 0.02)
	s.frame.origin = middle.plus(s.frame.axes[2].times(floor / metres))
	s.cells = map[cell][]int32{}
	for i, t := range kept {
		p := t.position.minus(vector{0, 0, floor}).point()
		s.Points, s.records = append(s.Points, p), append(s.records, t.record)
		c := s.cellAt(p[0], p[1])
		s.cells[c] = append(s.cells[c], int32(i))
	}
	return s, nil
}

// cloud is the scene's own points or, for a mesh, about two to a voxel from its faces.
func (s *Scene) cloud(ctx context.Context, metres float64, reserve func(int) error) (records, error) {
	if !s.source.isMesh() {
		return s.source, nil
	}
	var area float64
	s.source.eachTriangle(ctx, func(_, _, _ *[3]float64, a float64) { area += a })
	voxels := area * metres * metres / (s.tiling.Voxel * s.tiling.Voxel)
	if voxels > mostMeshVoxels {
		return records{}, fmt.Errorf("%w: the mesh has %.3g m² of surface: check its units", ErrUnusable, area*metres*metres)
	}
	// The sample takes about as much memory as two voxels for each.
	if err := reserve(2 * int(voxels)); err != nil {
		return records{}, err
	}
	surface, err := s.source.meshSurface(ctx, 2*int(voxels)+minDistinct)
	if err != nil {
		return records{}, cmp.Or(ctx.Err(), err)
	}
	shape := &format.Shape{Points: make([][3]float64, len(surface.sample))}
	for i, t := range surface.sample {
		shape.Points[i] = t.position
	}
	return records{Shape: shape}, nil
}

// thin keeps the point nearest to the middle of each voxel.
func (s *Scene) thin(ctx context.Context, cloud records, reserve func(int) error) ([]ticket, error) {
	var kept []ticket
	voxels, size := map[uint64]int32{}, s.tiling.Voxel
	offCentre := func(p vector) float64 {
		x, y, z := p[0]/size, p[1]/size, p[2]/size
		x, y, z = x-math.RoundToEven(x), y-math.RoundToEven(y), z-math.RoundToEven(z)
		return x*x + y*y + z*z
	}
	for i := 0; i < len(cloud.Points) && !stopped(ctx, i); i++ {
		p := s.frame.apply(cloud.Points[i])
		key, ok := s.voxelOf(p)
		if !ok || !cloud.usable(&cloud.Points[i]) {
			continue
		}
		t := ticket{rank: fraction(mix(key)), position: p, record: i}
		if at, seen := voxels[key]; !seen {
			if len(kept)%voxelsAtOnce == 0 {
				if err := reserve(voxelsAtOnce); err != nil {
					return nil, err
				}
			}
			voxels[key], kept = int32(len(kept)), append(kept, t)
		} else if old := kept[at].position; cmp.Or(cmp.Compare(offCentre(p), offCentre(old)), slices.Compare(p[:], old[:])) < 0 {
			kept[at] = t
		}
	}
	return byRank(kept), ctx.Err()
}

func (s *Scene) voxelOf(p vector) (key uint64, ok bool) {
	for _, x := range p {
		index := math.RoundToEven(x / s.tiling.Voxel)
		if !(math.Abs(index) < reach) {
			return 0, false
		}
		key = key<<21 | uint64(index+reach)
	}
	return key, true
}

// Labels picks, from one label for each record of a cloud, those of Points.
func (s *Scene) Labels(ofRecords []int32) []int32 { return pickLabels(ofRecords, s.records) }
