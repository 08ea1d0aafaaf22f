package preprocess

import (
	"math"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// Tokens is a cloud as the network reads it.
type Tokens struct {
	// Centers are in farthest-point order, so fewer centers are a prefix of more.
	Centers []Point
	// Patches holds each center's nearest points, relative to it and in no order, one patch after another.
	Patches []Point
}

// First returns the first n centers and their patches, without copying.
func (t Tokens) First(n int) Tokens {
	return Tokens{t.Centers[:n], t.Patches[:n*len(t.Patches)/len(t.Centers)]}
}

// Tokenize picks centers by farthest-point sampling, from the point farthest from the origin on,
// and gathers their neighbours (Point-MSD Eq. 4).
func Tokenize(points []Point, centers, neighbors int) Tokens {
	n := len(points)
	columns := slices.Collect(slices.Chunk(make([]float32, 5*n), n))
	x, y, z, squared, gaps := columns[0], columns[1], columns[2], columns[3], columns[4]
	for i, p := range points {
		x[i], y[i], z[i] = p[0], p[1], p[2]
	}
	tokens, keys := Tokens{make([]Point, centers), make([]Point, 0, centers*neighbors)}, make([]uint64, n)
	kernel.Distances(gaps, x, y, z, Point{})
	var reach float32
	for k := range tokens.Centers {
		_, widest := kernel.Bounds(gaps)
		c := points[max(slices.Index(gaps, widest), 0)]
		if kernel.Distances(squared, x, y, z, c); k == 0 {
			copy(gaps, squared)
		}
		kernel.Min(gaps, gaps, squared)
		tokens.Centers[k] = c
		for _, key := range smallest(keys, squared, neighbors, reach) {
			p := &points[uint32(key)]
			tokens.Patches = append(tokens.Patches, Point{p[0] - c[0], p[1] - c[1], p[2] - c[2]})
		}
		reach = 2 * squared[uint32(keys[neighbors-1])]
	}
	return tokens
}

// smallest returns the positions of the n smallest values, none negative, in the low halves of keys, the largest last.
// It is fastest when a few more than n are below the guess.
func smallest(keys []uint64, values []float32, n int, guess float32) []uint64 {
	found := 0
	for _, bar := range [...]uint32{math.Float32bits(guess), math.Float32bits(3 * guess), math.MaxUint32} {
		found = 0
		for i, v := range values {
			keys[found] = uint64(math.Float32bits(v))<<32 | uint64(i)
			found += oneIf(math.Float32bits(v) <= bar)
		}
		if found >= n {
			break
		}
	}
	selectNth(keys[:found], n-1)
	return keys[:n]
}
