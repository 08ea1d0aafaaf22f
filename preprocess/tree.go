package preprocess

import (
	"math"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

const leafSize = kernel.Queries

// tree is a k-d tree. Node i has children 2i+1 and 2i+2, which share its points in halves of whole leaves.
type tree struct {
	coordinates []float32 // x, y and z of each point, leaf after leaf
	indices     []int32   // of those points, in the slice that the tree was made from
	boxes       []box     // of each node
}

type box struct{ low, high Point }

func newTree(points []Point) *tree {
	t := &tree{coordinates: make([]float32, 3*len(points)), indices: make([]int32, len(points)), boxes: make([]box, 4*(len(points)/leafSize+1))}
	keys := make([]uint64, len(points))
	for i := range keys {
		keys[i] = uint64(i)
	}
	t.build(t.root(), points, keys)
	return t
}

// span is a node, and where its points lie.
type span struct{ node, from, to int }

func (t *tree) root() span { return span{0, 0, len(t.indices)} }

func (s span) leaf() bool { return s.to-s.from <= leafSize }

func (s span) children() (left, right span) {
	middle := s.from + (s.to-s.from+2*leafSize-1)/(2*leafSize)*leafSize
	return span{2*s.node + 1, s.from, middle}, span{2*s.node + 2, middle, s.to}
}

// build orders keys, whose low halves index points.
func (t *tree) build(s span, points []Point, keys []uint64) {
	own := keys[s.from:s.to]
	// A few points are enough to tell which way they spread most.
	b := box{points[uint32(own[0])], points[uint32(own[0])]}
	for i := 0; i < len(own); i += (len(own)-1)/leafSize + 1 {
		b.cover(&points[uint32(own[i])])
	}
	if s.leaf() {
		for i, key := range own {
			t.indices[s.from+i], *(*Point)(t.coordinates[3*(s.from+i):]) = int32(key), points[uint32(key)]
		}
		t.boxes[s.node] = b
		return
	}
	axis := 0
	for a := range b.low {
		if b.high[a]-b.low[a] > b.high[axis]-b.low[axis] {
			axis = a
		}
	}
	for i, key := range own {
		bits := math.Float32bits(points[uint32(key)][axis])
		own[i] = uint64(bits^(uint32(int32(bits)>>31)|1<<31))<<32 | uint64(uint32(key)) // sorts as the float does
	}
	left, right := s.children()
	selectNth(own, right.from-s.from)
	t.build(left, points, keys)
	t.build(right, points, keys)
	b = t.boxes[left.node]
	b.cover(&t.boxes[right.node].low)
	b.cover(&t.boxes[right.node].high)
	t.boxes[s.node] = b
}

func (b *box) cover(p *Point) {
	for axis, x := range p {
		b.low[axis], b.high[axis] = min(b.low[axis], x), max(b.high[axis], x)
	}
}

// gap is the squared distance between two boxes.
func (b *box) gap(other *box) (squared float32) {
	for axis := range b.low {
		// At most one of the two is positive. Adding its magnitude doubles that one, and cancels any other.
		below, above := other.low[axis]-b.high[axis], b.low[axis]-other.high[axis]
		twice := below + magnitude(below) + (above + magnitude(above))
		squared += twice * twice
	}
	return squared / 4
}

func magnitude(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// near visits the leaves that lie within a squared distance of a box, about nearest first. Each visit returns a new such reach.
func (t *tree) near(s span, from *box, reach float32, visit func(leaf span) float32) float32 {
	if s.leaf() {
		return visit(s)
	}
	first, second := s.children()
	a, b := from.gap(&t.boxes[first.node]), from.gap(&t.boxes[second.node])
	if b < a {
		first, second, a, b = second, first, b, a
	}
	if a < reach {
		reach = t.near(first, from, reach, visit)
	}
	if b < reach {
		reach = t.near(second, from, reach, visit)
	}
	return reach
}

// closest returns the index of the nearest point.
func (t *tree) closest(x, y, z float64) (index int32) {
	// Even a stray's squared distance must fit a float32.
	clamped := func(v float64) float32 { return float32(max(-1e9, min(v, 1e9))) }
	p, least := Point{clamped(x), clamped(y), clamped(z)}, float32(math.MaxFloat32)
	t.near(t.root(), &box{p, p}, least, func(leaf span) float32 {
		for i := leaf.from; i < leaf.to; i++ {
			if d := squaredDistance((*Point)(t.coordinates[3*i:]), &p); d < least {
				least, index = d, t.indices[i]
			}
		}
		return least
	})
	return index
}

// spacings gives each point the squared distance to its sixth nearest other point. It takes a leaf's points together.
func (t *tree) spacings() []float64 {
	spacings, nearest := make([]float64, len(t.indices)), new(kernel.Nearest)
	t.near(t.root(), &t.boxes[0], math.MaxFloat32, func(own span) float32 {
		meet := func(leaf span) float32 {
			nearest.Meet(t.coordinates[3*leaf.from : 3*leaf.to])
			_, reach := kernel.Bounds(nearest.Last())
			return reach
		}
		nearest.Reset(t.coordinates[3*own.from : 3*own.to])
		t.near(t.root(), &t.boxes[own.node], math.MaxFloat32, meet)
		for i, index := range t.indices[own.from:own.to] {
			spacings[index] = float64(nearest.Last()[i])
		}
		return math.MaxFloat32
	})
	return spacings
}

func squaredDistance(a, b *Point) float32 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return x*x + y*y + z*z
}
