package kernel

import "slices"

// PanelWidth is the number of columns that a Matrix keeps together.
const PanelWidth = 48

// Matrix is the right factor of a product, laid out as its tiles read it:
// panels of PanelWidth columns, each one row of words after another.
type Matrix struct {
	precision     Precision
	rows, columns int
	// A panel has height rows of words: depth of numbers, and the precision's trailer.
	depth, height int
	words         []float32
}

// Resize gives m a shape, reusing its memory. Its content is then undefined.
func (m *Matrix) Resize(p Precision, rows, columns int) {
	m.precision, m.rows, m.columns, m.depth = p, rows, columns, p.words(rows)
	m.height = m.depth + p.trailer()
	size := p.size(rows, columns)
	m.words = slices.Grow(m.words[:0], size)[:size]
}

// matrix returns a Matrix of undefined content that lives in s.
func (s *Scratch) matrix(p Precision, rows, columns int) *Matrix {
	m := &Matrix{words: s.Take(p.size(rows, columns))}
	m.Resize(p, rows, columns)
	return m
}

// Pack lays out a weight [out, in] for Mul, in the precision that suits it, as floats that Unpack reads.
func Pack(p Precision, weight []float32, in, out int) []float32 {
	m := Matrix{words: make([]float32, 0, p.For(in, out).size(in, out)+2)}
	m.Resize(p.For(in, out), in, out)
	m.SetColumns(weight, new(Scratch))
	return append(m.words, float32(in), float32(out))
}

// Unpack copies what Pack gave on this CPU. It panics on floats of another length.
func Unpack(p Precision, packed []float32) (m *Matrix, in, out int) {
	words := packed[:len(packed)-2]
	in, out = int(packed[len(words)]), int(packed[len(words)+1])
	if p = p.For(in, out); min(in, out) < 1 || len(words) != p.size(in, out) {
		panic("a packed weight has the wrong length")
	}
	m = &Matrix{words: slices.Clone(words)}
	m.Resize(p, in, out)
	return m, in, out
}

// size counts the words of a Matrix.
func (p Precision) size(rows, columns int) int {
	return roundUp(columns, PanelWidth) * (p.words(rows) + p.trailer())
}

// Panels counts m's panels.
func (m *Matrix) Panels() int { return ceilDiv(m.columns, PanelWidth) }

func (m *Matrix) panel(i int) []float32 { return m.words[i*m.height*PanelWidth:][:m.height*PanelWidth] }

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
	n := m.height
	columns := scratch.Take(together * n)
	c0, c1, c2, c3 := columns[:n], columns[n:][:n], columns[2*n:][:n], columns[3*n:][:n]
	for j := 0; j < m.columns; j += together {
		for i := range min(together, m.columns-j) {
			m.precision.encodeColumn(columns[i*n:], src[(j+i)*m.rows:][:m.rows])
		}
		dst := m.panel(j / PanelWidth)[j%PanelWidth:]
		for k := range c0 {
			words := dst[k*PanelWidth:][:together]
			words[0], words[1], words[2], words[3] = c0[k], c1[k], c2[k], c3[k]
		}
	}
}
