package kernel

import "math"

// Orthogonalize keeps the singular vectors of the row-major x, and brings all but its smallest singular values
// to between 0.65 and 1.25. It takes Newton-Schulz steps x ← (a + b·G + c·G²)·x, where G = x·xᵀ.
func Orthogonalize(x []float32, rows int, p Precision, scratch *Scratch) {
	const steps, a, b, c = 4, 3.4445, -4.7750, 2.0315 // the coefficients of Jordan et al., "Muon", 2024
	defer scratch.release(scratch.used)
	columns := len(x) / rows
	side := min(rows, columns)
	gram, polynomial := scratch.Take(side*side), scratch.Take(side*side)
	Affine(x, x, 1/(norm(x)+tiny), 0)
	for step := range steps {
		setGram(gram, x, rows, p, scratch)
		scale := float32(1)
		if step == 0 {
			// G's norm bounds the largest singular value more tightly than x's own, which saves a step.
			bound := norm(gram) + tiny
			Affine(gram, gram, 1/bound, 0)
			scale = float32(1 / math.Sqrt(float64(bound)))
		}
		multiply(polynomial, gram, gram, side, p, scratch)
		Affine(polynomial, polynomial, scale*c, 0)
		Axpy(polynomial, gram, scale*b)
		for i := range side {
			polynomial[i*side+i] += scale * a
		}
		if rows <= columns {
			multiply(x, polynomial, x, rows, p, scratch)
		} else {
			multiply(x, x, polynomial, columns, p, scratch)
		}
	}
}

func norm(x []float32) float32 { return float32(math.Sqrt(float64(Dot(x, x)))) }

// setGram sets dst to the smaller of x·xᵀ and xᵀ·x.
func setGram(dst, x []float32, rows int, p Precision, scratch *Scratch) {
	defer scratch.release(scratch.used)
	columns := len(x) / rows
	if rows <= columns {
		m := scratch.matrix(p, columns, rows)
		m.SetColumns(x, scratch)
		m.Mul(dst, x, Addend{}, scratch)
		return
	}
	m := scratch.matrix(p, rows, columns)
	m.SetRows(0, x, scratch)
	clear(dst)
	for panel := range m.Panels() {
		m.AddOuter(dst, m, panel, scratch)
	}
}

// multiply sets dst to left·right, where right has depth rows. Both are copied first, so dst may be either.
func multiply(dst, left, right []float32, depth int, p Precision, scratch *Scratch) {
	defer scratch.release(scratch.used)
	m := scratch.matrix(p, depth, len(right)/depth)
	m.SetRows(0, right, scratch)
	m.Mul(dst, left, Addend{}, scratch)
}
