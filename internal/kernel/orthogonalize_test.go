package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestOrthogonalizeKeepsSingularVectorsAndEvensTheirValues(t *testing.T) {
	for _, shape := range [][2]int{{17, 101}, {101, 17}, {50, 150}} {
		for _, precision := range []Precision{FP32, BF16} {
			dense := func(x []float32) *mat.Dense {
				m := mat.NewDense(shape[0], shape[1], nil)
				for i, v := range x {
					m.RawMatrix().Data[i] = float64(v)
				}
				return m
			}
			x := random(rand.New(rand.NewPCG(1, 2)), shape[0]*shape[1], 1e-3)
			var svd mat.SVD
			var u, v, inner mat.Dense
			svd.Factorize(dense(x), mat.SVDThin)
			svd.UTo(&u)
			svd.VTo(&v)
			Orthogonalize(x, shape[0], precision, new(Scratch))
			inner.Product(u.T(), dense(x), &v)
			side := min(shape[0], shape[1])
			for i, got := range inner.RawMatrix().Data {
				if diagonal := i/side == i%side; diagonal && !(got > 0.6 && got < 1.3) || !diagonal && !(math.Abs(got) < 0.05) {
					t.Fatalf("%v in %s: element %d, %d of Uᵀ·x·V is %v", shape, precision, i/side, i%side, got)
				}
			}
		}
	}
}

// A head gets no gradient until a batch of its own task comes.
func TestOrthogonalizeLeavesZerosAlone(t *testing.T) {
	x := make([]float32, 20*30)
	if Orthogonalize(x, 20, FP32, new(Scratch)); !slices.Equal(x, make([]float32, len(x))) {
		t.Errorf("got %v", x[:5])
	}
}
