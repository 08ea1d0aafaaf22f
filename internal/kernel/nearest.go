package kernel

import "math"

const (
	// Queries is how many points a [Nearest] measures from at once, and Kept how many distances it keeps for each.
	Queries = lanes
	Kept    = 7
)

// Nearest holds, for each of some points, the squared distances to the nearest others that it has met.
type Nearest struct {
	queries [3 * Queries]float32    // all x, all y, all z
	squared [Kept * Queries]float32 // all nearest, then all second nearest, and so on
}

// Reset starts again from 1 to Queries points, as x, y, z in turn.
func (n *Nearest) Reset(queries []float32) {
	for i := range Queries {
		q := queries[min(3*i, len(queries)-3):]
		n.queries[i], n.queries[Queries+i], n.queries[2*Queries+i] = q[0], q[1], q[2]
	}
	Affine(n.squared[:], n.squared[:], 0, math.MaxFloat32)
}

// Meet measures the distances to one or more points, given in the same way.
func (n *Nearest) Meet(points []float32) {
	active.nearest(n.squared[:], n.queries[:], points, len(points)/3)
}

// Last returns each query's largest kept distance.
func (n *Nearest) Last() []float32 { return n.squared[(Kept-1)*Queries:] }

func nearestGo(squared, queries, points []float32, count int) {
	for i := range Queries {
		for k := range count {
			x, y, z := queries[i]-points[3*k], queries[Queries+i]-points[3*k+1], queries[2*Queries+i]-points[3*k+2]
			d := x*x + y*y + z*z
			for at := i; at < len(squared) && d < squared[(Kept-1)*Queries+i]; at += Queries {
				if d < squared[at] {
					d, squared[at] = squared[at], d
				}
			}
		}
	}
}

// Distances sets dst to the squared distance from p to each point (x, y, z).
func Distances(dst, x, y, z []float32, p [3]float32) {
	n := len(dst)
	active.distances(dst, x[:n], y[:n], z[:n], p[0], p[1], p[2])
}

func distancesGo(dst, x, y, z []float32, px, py, pz float32) {
	for i := range dst {
		a, b, c := x[i]-px, y[i]-py, z[i]-pz
		dst[i] = a*a + b*b + c*c
	}
}
