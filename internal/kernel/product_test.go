package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// whole draws small integers, whose products are exact in both precisions.
func whole(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.IntN(17) - 8)
	}
	return x
}

func TestProductsEqualTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := func(name string) int { return rapid.IntRange(1, 110).Draw(t, name) }
		rows, depth, columns, every := size("rows"), size("depth"), size("columns"), size("every")
		precision := rapid.SampledFrom([]Precision{FP32, BF16}).Draw(t, "precision")
		rng, scratch := rand.New(rand.NewPCG(1, 2)), new(Scratch)
		x, w, dy, add := whole(rng, rows*depth), whole(rng, depth*columns), whole(rng, rows*columns), whole(rng, (rows+3)*columns)

		transposed, want, wantOuter := make([]float32, len(w)), make([]float32, rows*columns), slices.Clone(w)
		for i := range rows {
			for j := range columns {
				want[i*columns+j] = add[(i+3)/every*columns+j]
				for k := range depth {
					transposed[j*depth+k] = w[k*columns+j]
					want[i*columns+j] += x[i*depth+k] * w[k*columns+j]
					wantOuter[k*columns+j] += x[i*depth+k] * dy[i*columns+j]
				}
			}
		}

		var byRows, byColumns, left, right Matrix
		byRows.Resize(precision, depth, columns)
		byRows.SetRows(0, w, scratch)
		byColumns.Resize(precision, depth, columns)
		byColumns.SetColumns(transposed, scratch)
		for _, m := range []*Matrix{&byRows, &byColumns} {
			got := make([]float32, len(want))
			if m.Mul(got, x, Addend{Rows: add, Every: every, Skip: 3}, scratch); !slices.Equal(got, want) {
				t.Fatalf("Mul = %v, want %v", got, want)
			}
		}

		left.Resize(precision, rows, depth)
		right.Resize(precision, rows, columns)
		for first := 0; first < rows; first += 32 {
			left.SetRows(first, x[first*depth:min(rows, first+32)*depth], scratch)
			right.SetRows(first, dy[first*columns:min(rows, first+32)*columns], scratch)
		}
		for panel := range left.Panels() {
			right.AddOuter(w, &left, panel, scratch)
		}
		if !slices.Equal(w, wantOuter) {
			t.Fatalf("AddOuter = %v, want %v", w, wantOuter)
		}
	})
}

func TestBytesApproximateAProductRowByRow(t *testing.T) {
	const rows, depth, columns = 13, 132, 70
	rng, scratch := rand.New(rand.NewPCG(1, 2)), new(Scratch)
	x, w := random(rng, rows*depth, 1), random(rng, depth*columns, 1)
	Affine(x[:depth], x, 1e6, 1e6)
	clear(x[depth : 2*depth])
	product := func(p Precision) []float32 {
		y, m := make([]float32, rows*columns), new(Matrix)
		m.Resize(p, depth, columns)
		m.SetColumns(w, scratch)
		m.Mul(y, x, Addend{}, scratch)
		return y
	}
	got, want := product(INT8), product(FP32)
	Axpy(got, want, -1)
	for r := range rows {
		if miss, size := got[r*columns:][:columns], want[r*columns:][:columns]; !(math.Sqrt(float64(Dot(miss, miss))) <= 0.015*math.Sqrt(float64(Dot(size, size)))) {
			t.Errorf("row %d is off by %v, of %v", r, miss[:4], size[:4])
		}
	}
}

func BenchmarkMul(b *testing.B) {
	const rows, depth, columns = 128, 384, 768
	for _, precision := range Native() {
		b.Run(string(precision), func(b *testing.B) {
			rng, scratch, m := rand.New(rand.NewPCG(1, 2)), new(Scratch), new(Matrix)
			m.Resize(precision, depth, columns)
			m.SetColumns(random(rng, depth*columns, 1), scratch)
			x, y := random(rng, rows*depth, 1), make([]float32, rows*columns)
			for b.Loop() {
				m.Mul(y, x, Addend{}, scratch)
			}
			b.ReportMetric(float64(b.N)*rows*depth*columns/float64(b.Elapsed()), "GMAC/s")
		})
	}
}
