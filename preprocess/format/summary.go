package format

import "math"

// Summary describes a file as it was read.
type Summary struct {
	Format string `json:"format"`
	// Points counts point records, and ValidPoints the finite ones.
	Points      int `json:"points"`
	ValidPoints int `json:"valid_points"`
	// Triangles counts an n-gon as n-2.
	Triangles int `json:"triangles"`
	// Min and Max bound the finite points, in the file's own coordinates. With none, they are nil.
	Min []float64 `json:"min,omitempty"`
	Max []float64 `json:"max,omitempty"`
}

// Summary counts and bounds the shape.
func (s *Shape) Summary() Summary {
	sum := Summary{Format: s.Format, Points: len(s.Points), ValidPoints: len(s.Points)}
	inf := math.Inf(1)
	low, high := [3]float64{inf, inf, inf}, [3]float64{-inf, -inf, -inf}
	for i := range s.Points {
		p := &s.Points[i]
		// Most points lie within the bounds so far, and so are finite.
		if x, y, z := p[0], p[1], p[2]; !(x >= low[0] && x <= high[0] && y >= low[1] && y <= high[1] && z >= low[2] && z <= high[2]) {
			if x*0+y*0+z*0 != 0 { // zero times NaN or an infinity is NaN
				sum.ValidPoints--
				continue
			}
			for axis, v := range p {
				if v < low[axis] {
					low[axis] = v
				}
				if v > high[axis] {
					high[axis] = v
				}
			}
		}
	}
	if sum.ValidPoints > 0 {
		sum.Min, sum.Max = low[:], high[:]
	}
	for i := range s.FaceEnds {
		sum.Triangles += max(0, len(s.Face(i))-2)
	}
	return sum
}
