package preprocess

// Tokens is a cloud as the network reads it.
type Tokens struct {
	// Centers are in farthest-point order, so fewer centers are a prefix of more.
	Centers []Point
	// Patches holds each center's nearest points, relative to it, one patch after another.
	Patches []Point
}

// Tokenize picks centers by farthest-point sampling, from the point farthest from the origin on,
// and gathers their neighbours (Point-MSD Eq. 4).
func Tokenize(points []Point, centers, neighbors int) Tokens {
	tokens := Tokens{Centers: farthest(points, centers), Patches: make([]Point, 0, centers*neighbors)}
	tree, found := newTree(points), make([]neighbor, neighbors)
	for _, c := range tokens.Centers {
		tree.nearest(c, found)
		for _, n := range found {
			p := &points[n.index]
			tokens.Patches = append(tokens.Patches, Point{p[0] - c[0], p[1] - c[1], p[2] - c[2]})
		}
	}
	return tokens
}

func farthest(points []Point, count int) []Point {
	gaps, next := make([]float32, len(points)), 0
	for i := range points {
		if gaps[i] = squaredDistance(&points[i], &Point{}); gaps[i] > gaps[next] {
			next = i
		}
	}
	centers := make([]Point, count)
	for k := range centers {
		centers[k] = points[next]
		widest := float32(-1)
		for i, gap := range gaps {
			if d := squaredDistance(&points[i], &centers[k]); d < gap || k == 0 {
				gap, gaps[i] = d, d
			}
			if gap > widest {
				widest, next = gap, i
			}
		}
	}
	return centers
}
