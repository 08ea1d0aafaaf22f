package preprocess

import (
	"context"
	"math"
)

const (
	// manyRecords is the size from which records share their grid cell's answer.
	manyRecords = 1 << 16
	// gridCells spans the unit ball: a cell is a third of the sample's usual spacing.
	gridCells = 128
)

// Carry gives each point record, and each face, the label of the nearest of Points.
// What is not finite, or is a no-return, gets -1.
func (o *Object) Carry(ctx context.Context, labels []int32) (records, faces []int32, err error) {
	nearest := newTree(o.Points).closest
	if len(o.source.Points) >= manyRecords {
		nearest = byCell(nearest)
	}
	return o.source.label(ctx, func(p *[3]float64) int32 { return labels[nearest(o.frame.coordinates(p))] })
}

// byCell asks nearest once for each cell of a grid, at its middle.
func byCell(nearest func(x, y, z float64) int32) func(x, y, z float64) int32 {
	const half = gridCells / 2
	known := make([]uint16, gridCells*gridCells*gridCells) // the index plus 1
	return func(x, y, z float64) int32 {
		if math.Abs(x) >= 0.999 || math.Abs(y) >= 0.999 || math.Abs(z) >= 0.999 {
			return nearest(x, y, z)
		}
		i, j, k := int(x*half+half), int(y*half+half), int(z*half+half)
		cell := &known[(i*gridCells+j)*gridCells+k]
		if *cell == 0 {
			middle := func(i int) float64 { return (float64(i)+0.5)/half - 1 }
			*cell = uint16(nearest(middle(i), middle(j), middle(k)) + 1)
		}
		return int32(*cell) - 1
	}
}

// label asks for the label at each usable point, and at the middle of each face that has only such corners.
func (r records) label(ctx context.Context, at func(*[3]float64) int32) (points, faces []int32, err error) {
	points = make([]int32, len(r.Points))
	for i := 0; i < len(points) && !stopped(ctx, i); i++ {
		if points[i] = -1; r.usable(&r.Points[i]) {
			points[i] = at(&r.Points[i])
		}
	}
	if len(r.FaceEnds) > 0 {
		faces = make([]int32, len(r.FaceEnds))
	}
	middle := new([3]float64)
	for i := 0; i < len(faces) && !stopped(ctx, i); i++ {
		var sum vector
		for _, corner := range r.Face(i) {
			sum = sum.plus(r.Points[corner])
		}
		*middle = sum.times(1 / float64(len(r.Face(i))))
		if faces[i] = -1; r.usable(middle) {
			faces[i] = at(middle)
		}
	}
	return points, faces, ctx.Err()
}

// Labels is the reverse of Carry for a cloud: it picks, from one label for each record, those of Points.
func (o *Object) Labels(ofRecords []int32) []int32 { return pickLabels(ofRecords, o.records) }

func pickLabels(labels []int32, records []int) []int32 {
	if len(labels) == 0 {
		return nil
	}
	picked := make([]int32, len(records))
	for i, record := range records {
		picked[i] = labels[record]
	}
	return picked
}
