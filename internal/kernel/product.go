package kernel

import "math"

const (
	tileRows = 8
	// ChunkRows is how many rows to multiply at once: enough to pay for reading a weight, few enough to stay cached.
	ChunkRows = 128
)

// tileFunc sets 8 rows of c, cRow apart, to those of add plus a·b. Word k of a's row i is
// a[i·aRow + k·aStep], and b is a panel. Meanwhile it prefetches 8·depth words from b[ahead].
type tileFunc func(c []float32, cRow int, add []float32, addRow int, a []float32, aRow, aStep int, b []float32, depth, ahead int)

func tileGo(width int, p Precision) tileFunc {
	low := func(word float32) float32 { return math.Float32frombits(math.Float32bits(word) << 16) }
	high := func(word float32) float32 { return math.Float32frombits(math.Float32bits(word) &^ 0xffff) }
	return func(c []float32, cRow int, add []float32, addRow int, a []float32, aRow, aStep int, b []float32, depth, _ int) {
		for i := range tileRows {
			for j := 0; j < width; j += 4 {
				var s0, s1, s2, s3 float32
				for k := range depth {
					x, w := a[i*aRow+k*aStep], b[k*PanelWidth+j:][:4]
					if p == FP32 {
						s0, s1, s2, s3 = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3]
						continue
					}
					s0 += low(x)*low(w[0]) + high(x)*high(w[0])
					s1 += low(x)*low(w[1]) + high(x)*high(w[1])
					s2 += low(x)*low(w[2]) + high(x)*high(w[2])
					s3 += low(x)*low(w[3]) + high(x)*high(w[3])
				}
				addGo(c[i*cRow+j:][:4], add[i*addRow+j:], []float32{s0, s1, s2, s3})
			}
		}
	}
}

func quadTileGo(width int) tileFunc {
	return func(c []float32, cRow int, add []float32, addRow int, a []float32, aRow, aStep int, b []float32, depth, _ int) {
		for i := range tileRows {
			for j := range width {
				word := func(k int) (left, right float32) { return a[i*aRow+k*aStep], b[k*PanelWidth+j] }
				var sum int32
				for k := range depth {
					left, right := word(k)
					sum += dotOfBytes(math.Float32bits(left), math.Float32bits(right))
				}
				rowScale, columnScale := word(depth)
				rowOffset, columnOffset := word(depth + 1)
				c[i*cRow+j] = float32(sum)*columnScale*rowScale + rowOffset*columnOffset + add[i*addRow+j]
			}
		}
	}
}

// tile returns the narrowest tile that covers width columns.
func (s *set) tile(p Precision, width int) tileFunc {
	switch i := (width - 1) / lanes; p {
	case BF16:
		return [...]tileFunc{s.pairTile16, s.pairTile32, s.pairTile48}[i]
	case INT8:
		return [...]tileFunc{s.quadTile16, s.quadTile32, s.quadTile48}[i]
	default:
		return [...]tileFunc{s.tile16, s.tile32, s.tile48}[i]
	}
}

// Addend is what a product adds to its rows: row r gets row (Skip + r) / Every of Rows.
// The zero value adds nothing.
type Addend struct {
	Rows        []float32
	Every, Skip int
	// Rectify makes Mul apply ReLU to the sums, while they are still in the cache.
	Rectify bool
}

// left is a product's left factor, as words, in whole tiles of rows.
type left struct {
	words           []float32
	rows, row, step int
}

// Mul sets dst [rows, columns] = x·m + add. Rows of add may be dst itself.
func (m *Matrix) Mul(dst, x []float32, add Addend, scratch *Scratch) {
	defer scratch.release(scratch.used)
	// An odd number of cache lines from row to row spreads a tile's rows over the cache's sets.
	a := left{rows: len(x) / m.rows, row: roundUp(m.height, lanes) | lanes, step: 1}
	a.words = scratch.Take(roundUp(a.rows, tileRows) * a.row)
	for i := range a.rows {
		m.precision.encodeRow(a.words[i*a.row:], x[i*m.rows:][:m.rows])
	}
	if m.product(dst, a, add, scratch); add.Rectify {
		active.relu(dst[:a.rows*m.columns], dst)
	}
}

// MulMax sets each row of best to the maximum over one run of rows of x·m, and winners, unless it is nil, to where in the run it lies.
func (m *Matrix) MulMax(best, winners, x []float32, scratch *Scratch) {
	defer scratch.release(scratch.used)
	n := m.columns
	y := scratch.Take(len(x) / m.rows * n)
	m.Mul(y, x, Addend{}, scratch)
	for at, length := 0, len(y)/len(best); at < len(best); at += n {
		if run := y[at*length:][:n*length]; winners != nil {
			ArgMax(best[at:][:n], winners[at:], run)
		} else {
			Max(best[at:][:n], run)
		}
	}
}

// MulMaxOf is MulMax of x·first + add, which it never stores beyond the cache.
func (m *Matrix) MulMaxOf(best, x []float32, first *Matrix, add Addend, scratch *Scratch) {
	defer scratch.release(scratch.used)
	hidden := scratch.Take(len(x) / first.rows * first.columns)
	first.Mul(hidden, x, add, scratch)
	m.MulMax(best, nil, hidden, scratch)
}

// AddOuter adds to dst [a.columns, m.columns] the rows of aᵀ·m that belong to one of a's panels.
func (m *Matrix) AddOuter(dst []float32, a *Matrix, panel int, scratch *Scratch) {
	defer scratch.release(scratch.used)
	first := panel * PanelWidth
	dst = dst[first*m.columns:]
	transposed := left{words: a.panel(panel), rows: min(PanelWidth, a.columns-first), row: 1, step: PanelWidth}
	m.product(dst, transposed, Addend{Rows: dst, Every: 1}, scratch)
}

func (m *Matrix) product(dst []float32, a left, add Addend, scratch *Scratch) {
	n := m.columns
	if add.Rows == nil {
		add = Addend{Rows: scratch.Zeros(n), Every: math.MaxInt}
	}
	dst, add.Rows = dst[:a.rows*n], add.Rows[:((add.Skip+a.rows-1)/add.Every+1)*n]
	addRow := 0
	if add.Every == 1 {
		addRow = n
	}
	zeros, spill := scratch.Zeros(PanelWidth), scratch.Take(tileRows*PanelWidth)
	for j := 0; j < n; j += PanelWidth {
		b, width := m.panel(j/PanelWidth), min(PanelWidth, n-j)
		tile := active.tile(m.precision, width)
		run, rest := add.Skip/add.Every, add.Every-add.Skip%add.Every // rows left in the run
		for i := 0; i < a.rows; i, rest = i+tileRows, rest-tileRows {
			for ; rest <= 0; rest += add.Every {
				run++
			}
			// Every six tiles prefetch the whole next panel between them.
			ahead := len(b) + i%PanelWidth*m.depth
			rows := min(tileRows, a.rows-i)
			if rows == tileRows && width%lanes == 0 && (add.Every == 1 || rest >= tileRows) {
				tile(dst[i*n+j:], n, add.Rows[run*n+j:], addRow, a.words[i*a.row:], a.row, a.step, b, m.depth, ahead)
				continue
			}
			tile(spill, PanelWidth, zeros, 0, a.words[i*a.row:], a.row, a.step, b, m.depth, ahead)
			for r := range rows {
				Add(dst[(i+r)*n+j:][:width], spill[r*PanelWidth:], add.Rows[(add.Skip+i+r)/add.Every*n+j:])
			}
		}
	}
}
