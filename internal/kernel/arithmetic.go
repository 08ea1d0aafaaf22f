package kernel

// Add sets dst = a + b.
func Add(dst, a, b []float32) { active.add(dst, a[:len(dst)], b[:len(dst)]) }

func addGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// Mul sets dst = a·b.
func Mul(dst, a, b []float32) { active.mul(dst, a[:len(dst)], b[:len(dst)]) }

func mulGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// MulAdd adds a·b to dst.
func MulAdd(dst, a, b []float32) { active.mulAdd(dst, a[:len(dst)], b[:len(dst)]) }

func mulAddGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] += a[i] * b[i]
	}
}

// Axpy adds a·x to dst.
func Axpy(dst, x []float32, a float32) { active.axpy(dst, x[:len(dst)], a) }

func axpyGo(dst, x []float32, a float32) {
	for i := range dst {
		dst[i] += a * x[i]
	}
}

// Affine sets dst = a·x + b.
func Affine(dst, x []float32, a, b float32) { active.affine(dst, x[:len(dst)], a, b) }

func affineGo(dst, x []float32, a, b float32) {
	for i := range dst {
		dst[i] = a*x[i] + b
	}
}

// Sum returns Σ x.
func Sum(x []float32) float32 { return active.sum(x) }

func sumGo(x []float32) (sum float32) {
	for _, v := range x {
		sum += v
	}
	return sum
}

// Dot returns Σ a·b.
func Dot(a, b []float32) float32 { return active.dot(a, b[:len(a)]) }

func dotGo(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// Max finds each column's largest value in the rows of x.
func Max(best, x []float32) {
	for at := copy(best, x); at < len(x); at += len(best) {
		active.larger(best, best, x[at:][:len(best)])
	}
}

func largerGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

// Min sets dst = min(a, b).
func Min(dst, a, b []float32) { active.smaller(dst, a[:len(dst)], b[:len(dst)]) }

func smallerGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = min(a[i], b[i])
	}
}

// Bounds returns the least range that holds x and 0.
func Bounds(x []float32) (low, high float32) { return active.bounds(x) }

func boundsGo(x []float32) (low, high float32) {
	for _, v := range x {
		low, high = min(low, v), max(high, v)
	}
	return low, high
}

func reluGo(dst, x []float32) {
	for i := range dst {
		dst[i] = max(x[i], 0)
	}
}

// ArgMax finds each column's largest value in the rows of x, and the first row that has it.
func ArgMax(best, winners, x []float32) {
	n := copy(best, x)
	clear(winners[:n])
	for r := 1; r < len(x)/n; r++ {
		active.argMax(best, winners, x[r*n:], float32(r))
	}
}

func argMaxGo(best, where, x []float32, position float32) {
	for i := range best {
		if x[i] > best[i] {
			best[i], where[i] = x[i], position
		}
	}
}
