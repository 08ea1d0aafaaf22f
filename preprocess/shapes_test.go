package preprocess

import (
	"math"
	"math/rand/v2"

	"github.com/pointmsd/pointmsd/preprocess/format"
)

// wedge is a mesh with no symmetry.
func wedge() *format.Shape {
	return &format.Shape{
		Points:  [][3]float64{{0.1, 0, 0}, {4, 0.3, 0}, {1, 2, 0.1}, {0.7, 0.5, 1}},
		Corners: []uint32{0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3}, FaceEnds: []uint32{3, 6, 9, 12},
	}
}

// dome is a cloud with no symmetry.
func dome(n int) *format.Shape {
	shape, rng := new(format.Shape), rand.New(rand.NewPCG(1, 1))
	for range n {
		x, y := rng.Float64(), rng.Float64()
		shape.Points = append(shape.Points, [3]float64{3 * x * (1 + y), 2 * y, x * x * (1 + y*y)})
	}
	return shape
}

func anyRotation(rng *rand.Rand) rotation {
	direction := func() vector { return vector{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}.unit() }
	z := direction()
	x := direction().cross(z).unit()
	return rotation{x, z.cross(x), z}
}

func heading(angle float64) rotation {
	sin, cos := math.Sincos(angle)
	return rotation{{cos, sin}, {-sin, cos}, {0, 0, 1}}
}

// placed is a copy of a shape that is turned, scaled and moved to survey coordinates.
func placed(shape *format.Shape, turn rotation, scale float64) *format.Shape {
	copied, f := *shape, frame{axes: turn, scale: scale}
	copied.Points = nil
	for _, p := range shape.Points {
		copied.Points = append(copied.Points, f.apply(p).plus(vector{512_345, 5_412_345, 300}))
	}
	return &copied
}

func shuffled(shape *format.Shape, rng *rand.Rand) *format.Shape {
	copied := new(format.Shape)
	for _, i := range rng.Perm(len(shape.Points)) {
		copied.Points = append(copied.Points, shape.Points[i])
	}
	return copied
}
