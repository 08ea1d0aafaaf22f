package preprocess

import "math"

// vector is a position or direction in a file's coordinates, which need float64.
type vector [3]float64

func (a vector) plus(b vector) vector   { return vector{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }
func (a vector) minus(b vector) vector  { return vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func (a vector) times(k float64) vector { return vector{a[0] * k, a[1] * k, a[2] * k} }
func (a vector) dot(b vector) float64   { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
func (a vector) length() float64        { return math.Sqrt(a.dot(a)) }
func (a vector) unit() vector           { return a.times(1 / a.length()) }

func (a vector) cross(b vector) vector {
	return vector{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

func (a vector) point() Point { return Point{float32(a[0]), float32(a[1]), float32(a[2])} }

// rotation holds three orthonormal axes.
type rotation [3]vector

// frame takes a file's coordinates to normalised ones.
type frame struct {
	origin vector
	axes   rotation
	scale  float64
}

// coordinates is apply without the arrays, which the compiler would keep in memory.
func (f *frame) coordinates(p *[3]float64) (x, y, z float64) {
	a, b, c := (p[0]-f.origin[0])*f.scale, (p[1]-f.origin[1])*f.scale, (p[2]-f.origin[2])*f.scale
	r := &f.axes
	return a*r[0][0] + b*r[0][1] + c*r[0][2], a*r[1][0] + b*r[1][1] + c*r[1][2], a*r[2][0] + b*r[2][1] + c*r[2][2]
}

func (f *frame) apply(p [3]float64) vector {
	x, y, z := f.coordinates(&p)
	return vector{x, y, z}
}

// mix scrambles a number, as the finaliser of SplitMix64 does.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// fraction maps a hash to (0, 1).
func fraction(hash uint64) float64 { return (float64(int64(hash>>12)) + 0.5) / (1 << 52) }

// hash names the small cell that holds p. A turned, moved or rescaled copy of a shape has its own
// frame and the same hashes, so they can stand in for random numbers.
func (f *frame) hash(p *[3]float64) uint64 {
	// The odd offset keeps the planes of a symmetric shape off the cells' borders.
	const cells, offset = 512, 1<<20 + 0.381966
	x, y, z := f.coordinates(p)
	return mix(uint64(int64(x*cells+offset)) ^ uint64(int64(y*cells+offset))<<21 ^ uint64(int64(z*cells+offset))<<42)
}

func (f *frame) hashAll(hashes []uint64, points [][3]float64) {
	for i := range points {
		hashes[i] = f.hash(&points[i])
	}
}
