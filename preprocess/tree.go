package preprocess

import "math"

const leafSize = 12

// tree is a k-d tree that halves its items at each level. Node i has children 2i+1 and 2i+2.
type tree struct {
	items  []item
	splits []split
}

type item struct {
	point Point
	index int32
}

type split struct {
	axis int
	at   float32
}

type neighbor struct {
	squared float32
	index   int32
}

func newTree(points []Point) *tree {
	t := &tree{items: make([]item, len(points)), splits: make([]split, 2*len(points)/leafSize+1)}
	for i, p := range points {
		t.items[i] = item{p, int32(i)}
	}
	t.build(0, t.items)
	return t
}

func (t *tree) build(node int, items []item) {
	if len(items) <= leafSize {
		return
	}
	// A few items are enough to tell which way they spread most.
	low, high := items[0].point, items[0].point
	for i := 0; i < len(items); i += len(items)/16 + 1 {
		for axis, x := range &items[i].point {
			low[axis], high[axis] = min(low[axis], x), max(high[axis], x)
		}
	}
	axis := 0
	for a := range low {
		if high[a]-low[a] > high[axis]-low[axis] {
			axis = a
		}
	}
	half := len(items) / 2
	selectNth(items, half, axis)
	t.splits[node] = split{axis, items[half].point[axis]}
	t.build(2*node+1, items[:half])
	t.build(2*node+2, items[half:])
}

// selectNth moves the nth smallest item along an axis to position n, with none larger before it and none smaller after.
func selectNth(items []item, n, axis int) {
	for low, high := 0, len(items)-1; low < high; {
		pivot, i, j := items[n].point[axis], low, high
		for i <= j {
			for items[i].point[axis] < pivot {
				i++
			}
			for items[j].point[axis] > pivot {
				j--
			}
			if i <= j {
				items[i], items[j] = items[j], items[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			low = i
		}
		if n < i {
			high = j
		}
	}
}

// nearest fills found with the points nearest to p, the nearest first.
func (t *tree) nearest(p Point, found []neighbor) {
	for i := range found {
		found[i] = neighbor{squared: math.MaxFloat32}
	}
	t.search(0, t.items, &p, found)
}

// closest returns the index of the nearest point.
func (t *tree) closest(x, y, z float64) int32 {
	// Even a stray's squared distance must fit a float32.
	near := func(v float64) float32 { return float32(max(-1e9, min(v, 1e9))) }
	var found [1]neighbor
	t.nearest(Point{near(x), near(y), near(z)}, found[:])
	return found[0].index
}

func (t *tree) search(node int, items []item, p *Point, found []neighbor) {
	last := len(found) - 1
	for len(items) > leafSize {
		s, half := t.splits[node], len(items)/2
		gap := p[s.axis] - s.at
		if gap < 0 {
			t.search(2*node+1, items[:half], p, found)
			node, items = 2*node+2, items[half:]
		} else {
			t.search(2*node+2, items[half:], p, found)
			node, items = 2*node+1, items[:half]
		}
		if gap*gap >= found[last].squared {
			return
		}
	}
	for i := range items {
		if d := squaredDistance(&items[i].point, p); d < found[last].squared {
			k := last
			for ; k > 0 && d < found[k-1].squared; k-- {
				found[k] = found[k-1]
			}
			found[k] = neighbor{d, items[i].index}
		}
	}
}

func squaredDistance(a, b *Point) float32 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return x*x + y*y + z*z
}
