package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random(rng *rand.Rand, n int, scale float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(scale * rng.NormFloat64())
	}
	return x
}

func requireNear(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if diff := math.Abs(float64(got[i] - want[i])); !(diff <= tolerance*(1+math.Abs(float64(want[i])))) {
			t.Fatalf("%s[%d] = %g, want %g", what, i, got[i], want[i])
		}
	}
}

// againstTwin runs a kernel in each instruction set, and its twin, on copies of the same
// arguments. Each argument lies between guard values, and starts off a vector's boundary.
func againstTwin(t *testing.T, sizes []int, scale, tolerance float64, run func(s *set, x [][]float32)) {
	t.Helper()
	const guard = 17
	results := func(s set) (buffers [][]float32) {
		rng := rand.New(rand.NewPCG(1, 2))
		var arguments [][]float32
		for _, n := range sizes {
			buffer := random(rng, n+2*guard, scale)
			buffers, arguments = append(buffers, buffer), append(arguments, buffer[guard:guard+n:guard+n])
		}
		run(&s, arguments)
		return buffers
	}
	want := results(setGo())
	for _, s := range supported() {
		for i, got := range results(s) {
			requireNear(t, fmt.Sprintf("%s, sizes %v: argument %d", s.name, sizes, i), got, want[i], tolerance)
		}
	}
}

func TestRowKernelsEqualTheirTwins(t *testing.T) {
	kernels := map[string]func(s *set, x [][]float32){
		"add":          func(s *set, x [][]float32) { s.add(x[0], x[1], x[2]) },
		"mul":          func(s *set, x [][]float32) { s.mul(x[0], x[1], x[2]) },
		"mulAdd":       func(s *set, x [][]float32) { s.mulAdd(x[0], x[1], x[2]) },
		"larger":       func(s *set, x [][]float32) { s.larger(x[0], x[1], x[2]) },
		"relu":         func(s *set, x [][]float32) { s.relu(x[0], x[1]) },
		"smaller":      func(s *set, x [][]float32) { s.smaller(x[0], x[1], x[2]) },
		"distances":    func(s *set, x [][]float32) { s.distances(x[0], x[1], x[2], x[3], 1, 2, 3) },
		"axpy":         func(s *set, x [][]float32) { s.axpy(x[0], x[1], 0.3) },
		"affine":       func(s *set, x [][]float32) { s.affine(x[0], x[1], 0.3, -2) },
		"sum":          func(s *set, x [][]float32) { x[10][0] = s.sum(x[0]) },
		"dot":          func(s *set, x [][]float32) { x[10][0] = s.dot(x[0], x[1]) },
		"argMax":       func(s *set, x [][]float32) { s.argMax(x[0], x[1], x[2], 7) },
		"taps":         func(s *set, x [][]float32) { s.taps(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9]) },
		"silu":         func(s *set, x [][]float32) { s.silu(x[0], x[1]) },
		"gate":         func(s *set, x [][]float32) { s.gate(x[0], x[1], x[2]) },
		"siluGrad":     func(s *set, x [][]float32) { s.siluGrad(x[0], x[1], x[2]) },
		"gelu":         func(s *set, x [][]float32) { s.gelu(x[0], x[1]) },
		"geluGrad":     func(s *set, x [][]float32) { s.geluGrad(x[0], x[1], x[2]) },
		"softplus":     func(s *set, x [][]float32) { s.softplus(x[0], x[1]) },
		"softplusGrad": func(s *set, x [][]float32) { s.softplusGrad(x[0], x[1], x[2]) },
		"scaleShift":   func(s *set, x [][]float32) { s.scaleShift(x[0], x[1], x[2], x[3]) },
		"rectify":      func(s *set, x [][]float32) { s.rectify(x[0], x[1], x[2], x[3]) },
		"moments":      func(s *set, x [][]float32) { s.moments(x[0], x[1], x[2], x[3]) },
		"rectifySums":  func(s *set, x [][]float32) { s.rectifySums(x[0], x[1], x[2], x[3], x[4], x[5]) },
		"rectifyGrad":  func(s *set, x [][]float32) { s.rectifyGrad(x[0], x[1], x[2], x[3], x[4], x[5], x[6]) },
		"adamW": func(s *set, x [][]float32) {
			mulGo(x[3], x[3], x[3])
			s.adamW(x[0], x[1], x[2], x[3], 0.5, 0.9, 0.99, 0.1, 1e-3, 0.95)
		},
		"bounds": func(s *set, x [][]float32) { x[10][0], x[10][1] = s.bounds(x[0]) },
		"quad": func(s *set, x [][]float32) {
			s.quad(x[0], x[1], x[2], x[3], x[4], 11, 3)
			for i, word := range x[0] {
				x[0][i], x[1][i] = float32(math.Float32bits(word)>>16)/1024, float32(math.Float32bits(word)&0xffff)/1024
			}
		},
		"pair": func(s *set, x [][]float32) {
			s.pair(x[0], x[1], x[2])
			for i, word := range x[0] {
				x[3][i] = math.Float32frombits(math.Float32bits(word) << 16)
			}
		},
	}
	for name, run := range kernels {
		t.Run(name, func(t *testing.T) {
			for _, n := range []int{0, 1, 7, 8, 9, 15, 16, 17, 33, 101} {
				againstTwin(t, append(slices.Repeat([]int{n}, 10), 2), 2, 2e-5, run)
			}
		})
	}
}

func TestActivationsOfExtremeValues(t *testing.T) {
	againstTwin(t, slices.Repeat([]int{99}, 5), 300, 1e-5, func(s *set, x [][]float32) {
		s.silu(x[1], x[0])
		s.softplus(x[2], x[0])
		s.gelu(x[3], x[0])
		s.siluGrad(x[4], x[4], x[0])
	})
}

func TestSoftplusKeepsSmallStepsAccurate(t *testing.T) {
	againstTwin(t, []int{99}, 1, 1e-6, func(s *set, x [][]float32) {
		affineGo(x[0], x[0], 1, -9)
		s.softplus(x[0], x[0])
		affineGo(x[0], x[0], 1e6, 0)
	})
}

func TestRecurrencesEqualTheirTwins(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {3, 7}, {16, 37}} {
		state, length := size[0], size[1]
		strip, cells, hStep := length*stripWidth, length*state, state*lanes
		sizes := []int{strip, strip, strip, hStep, cells, cells, (length + 1) * hStep, strip, 2 * cells * lanes, 2 * hStep, cells}
		againstTwin(t, sizes, 0.7, 1e-4, func(s *set, x [][]float32) {
			y, delta, input, rates, b, c, h, grads, sums, carry := x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9]
			mulGo(delta, delta, delta)
			mulGo(rates, rates, rates)
			affineGo(rates, rates, -1, -0.1)
			s.recur(y, delta, input, rates, b, c, h, 0, state, length)
			if state == heldStates {
				s.recur16(y[2*lanes:], delta, input, rates, b, c, length)
			}
			s.recur(y[lanes:], delta, input, rates, b, c, h, hStep, state, length)
			s.recurGrad(grads, delta, input, rates, b, c, h, sums, carry, state, length)
			s.sumLanes(x[10], sums, 2*lanes)
		})
	}
}

func TestRoughRecurrenceIsNearItsTwin(t *testing.T) {
	const length = 64
	strip, cells := length*stripWidth, length*heldStates
	againstTwin(t, []int{strip, strip, strip, heldStates * lanes, cells, cells}, 0.7, 4e-3, func(s *set, x [][]float32) {
		mulGo(x[1], x[1], x[1])
		mulGo(x[3], x[3], x[3])
		affineGo(x[3], x[3], -1, -0.01)
		s.roughRecur16(x[0], x[1], x[2], x[3], x[4], x[5], length)
	})
}

func TestNearestEqualsItsTwin(t *testing.T) {
	for _, count := range []int{1, 8, 37} {
		againstTwin(t, []int{Kept * Queries, 3 * Queries, 3 * count}, 1, 1e-6, func(s *set, x [][]float32) {
			affineGo(x[0], x[0], 0, 99)
			s.nearest(x[0], x[1], x[2], count)
		})
	}
}

func TestTilesEqualTheirTwins(t *testing.T) {
	for _, precision := range []Precision{FP32, BF16, INT8} {
		for _, width := range []int{16, 32, 48} {
			for _, depth := range []int{1, 5, 67} {
				sizes := []int{tileRows * 51, tileRows * 49, 3 * tileRows * (depth + 2), (depth + 2) * PanelWidth}
				againstTwin(t, sizes, 1, 1e-4, func(s *set, x [][]float32) {
					pairGo(x[2], x[2], slices.Concat(x[2][1:], x[2]))
					pairGo(x[3], x[3], slices.Concat(x[3][1:], x[3]))
					s.tile(precision, width)(x[0], 51, x[1], 49, x[2], 3*(depth+2), 3, x[3], depth, 0)
				})
			}
		}
	}
}
