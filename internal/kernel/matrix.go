package kernel

import (
	"math"
	"slices"
)

// Precision is the number format of a matrix product's factors. Sums are always float32.
type Precision int

// A product works on 32-bit words: one float32, or two bfloat16 that are half its depth apart.
const (
	FP32 Precision = iota
	BF16
)

// Fastest returns the precision whose products this CPU runs fastest.
func Fastest() Precision {
	if active.nativeBF16 {
		return BF16
	}
	return FP32
}

// words is how many words hold n numbers.
func (p Precision) words(n int) int {
	if p == BF16 {
		return ceilDiv(n, 2)
	}
	return n
}

// encode writes a vector as words.
func (p Precision) encode(dst, x []float32) {
	if p == FP32 {
		copy(dst, x)
		return
	}
	half, pairs := p.words(len(x)), len(x)/2
	active.pair(dst[:pairs], x, x[half:])
	if half > pairs {
		dst[pairs] = pairOf(x[pairs], 0)
	}
}

func pairGo(dst, low, high []float32) {
	for i := range dst {
		dst[i] = pairOf(low[i], high[i])
	}
}

func pairOf(low, high float32) float32 {
	return math.Float32frombits((math.Float32bits(low)+0x8000)>>16 | (math.Float32bits(high)+0x8000)&0xffff0000)
}

// PanelWidth is the number of columns that a Matrix keeps together.
const PanelWidth = 48

// Matrix is the right factor of a product, laid out as its tiles read it:
// panels of PanelWidth columns, each one row of words after another.
type Matrix struct {
	precision     Precision
	rows, columns int
	depth         int // rows of words
	words         []float32
}

// Resize gives m a shape, reusing its memory. Its content is then undefined.
func (m *Matrix) Resize(p Precision, rows, columns int) {
	m.precision, m.rows, m.columns, m.depth = p, rows, columns, p.words(rows)
	size := m.Panels() * m.depth * PanelWidth
	m.words = slices.Grow(m.words[:0], size)[:size]
}

// Panels counts m's panels.
func (m *Matrix) Panels() int { return ceilDiv(m.columns, PanelWidth) }

func (m *Matrix) panel(i int) []float32 { return m.words[i*m.depth*PanelWidth:][:m.depth*PanelWidth] }

// SetRows fills m from row first on, which is even, with the row-major src.
// A factor of Mul must be set in one call; the factors of AddOuter, in like calls.
func (m *Matrix) SetRows(first int, src []float32, scratch *Scratch) {
	defer scratch.release(scratch.used)
	n := m.columns
	rows := len(src) / n
	depth := m.precision.words(rows)
	for k := range depth {
		low, high := src[k*n:][:n], src[min(k+depth, rows)*n:]
		if m.precision == BF16 && len(high) == 0 {
			high = scratch.Zeros(n)
		}
		dst := m.words[(m.precision.words(first)+k)*PanelWidth:]
		for j := 0; j < n; j += PanelWidth {
			width := min(PanelWidth, n-j)
			if words := dst[j*m.depth:][:width]; m.precision == BF16 {
				active.pair(words, low[j:], high[j:])
			} else {
				copy(words, low[j:])
			}
		}
	}
}

// SetColumns fills m with the transpose of the row-major src.
func (m *Matrix) SetColumns(src []float32, scratch *Scratch) {
	defer scratch.release(scratch.used)
	const together = 4
	columns := scratch.Take(together * m.depth)
	c0, c1, c2, c3 := columns[:m.depth], columns[m.depth:][:m.depth], columns[2*m.depth:][:m.depth], columns[3*m.depth:][:m.depth]
	for j := 0; j < m.columns; j += together {
		for i := range min(together, m.columns-j) {
			m.precision.encode(columns[i*m.depth:], src[(j+i)*m.rows:][:m.rows])
		}
		dst := m.panel(j / PanelWidth)[j%PanelWidth:]
		for k := range c0 {
			words := dst[k*PanelWidth:][:together]
			words[0], words[1], words[2], words[3] = c0[k], c1[k], c2[k], c3[k]
		}
	}
}
