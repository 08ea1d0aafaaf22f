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

// ArgMax raises best to x where x is larger, and there sets where to position.
func ArgMax(best, where, x []float32, position float32) {
	active.argMax(best, where[:len(best)], x[:len(best)], position)
}

func argMaxGo(best, where, x []float32, position float32) {
	for i := range best {
		if x[i] > best[i] {
			best[i], where[i] = x[i], position
		}
	}
}
