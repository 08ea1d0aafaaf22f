package train

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pointmsd/pointmsd/preprocess"
)

// mask divides the tokens of a batch [B, L], as row numbers in their order (Point-MSD Eq. 4).
type mask struct {
	clouds          int
	visible, hidden []int
}

func (p *Pretraining) newMask(batch []*example, rng *rand.Rand) mask {
	m := mask{clouds: len(batch)}
	for i, e := range batch {
		centers := e.Tokens.Centers
		order := rng.Perm(len(centers))
		if p.Mask == "block" {
			seed := centers[order[0]]
			slices.SortFunc(order, func(a, b int) int { return cmp.Compare(distance(centers[a], seed), distance(centers[b], seed)) })
		}
		for k := range order {
			order[k] += i * len(centers)
		}
		hidden := min(max(int(math.Round(p.MaskRatio*float64(len(centers)))), 1), len(centers)-1)
		m.hidden, m.visible = append(m.hidden, order[:hidden]...), append(m.visible, order[hidden:]...)
	}
	slices.Sort(m.hidden)
	slices.Sort(m.visible)
	return m
}

func distance(a, b preprocess.Point) float32 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return x*x + y*y + z*z
}

// shape is the leading axes of one of the mask's lists of rows.
func (m mask) shape(rows []int) []int { return []int{m.clouds, len(rows) / m.clouds} }

// restored lists, for each token in its first order, its row among all visible tokens followed by all hidden ones.
func (m mask) restored() []int {
	rows := make([]int, len(m.visible)+len(m.hidden))
	for at, row := range slices.Concat(m.visible, m.hidden) {
		rows[row] = at
	}
	return rows
}

// appended lists the same rows as each cloud's visible tokens and then its hidden ones, and where the hidden ones land.
func (m mask) appended() (rows, hidden []int) {
	v, h := len(m.visible)/m.clouds, len(m.hidden)/m.clouds
	for cloud := range m.clouds {
		for k := range v {
			rows = append(rows, cloud*v+k)
		}
		for k := range h {
			hidden, rows = append(hidden, len(rows)), append(rows, len(m.visible)+cloud*h+k)
		}
	}
	return rows, hidden
}
