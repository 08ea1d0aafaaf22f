package preprocess

import (
	"context"
	"math"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// largest bounds a coordinate. Writers mark a missing point with the largest float32.
const largest = 1e30

// records is a file's points, with the rule for which of them are geometry.
type records struct {
	*format.Shape
	// noReturns is set when exact zeros repeat in a file without faces: a sensor saw nothing there.
	noReturns bool
}

func newRecords(shape *format.Shape) records {
	zeros := 0
	for i := 0; i < len(shape.Points) && zeros < 2 && len(shape.FaceEnds) == 0; i++ {
		if isZero(&shape.Points[i]) {
			zeros++
		}
	}
	return records{Shape: shape, noReturns: zeros == 2}
}

func isZero(p *[3]float64) bool { return p[0] == 0 && p[1] == 0 && p[2] == 0 }

func (r *records) usable(p *[3]float64) bool {
	return math.Abs(p[0])+math.Abs(p[1])+math.Abs(p[2]) < largest && (!r.noReturns || !isZero(p))
}

// isMesh is false for a cloud with a few faces thrown in.
func (r records) isMesh() bool { return len(r.Corners) > 0 && 2*len(r.Corners) >= len(r.Points) }

// stopped reports, now and then in a long loop, that the caller has given up.
func stopped(ctx context.Context, i int) bool { return i&0xffff == 0 && ctx.Err() != nil }
