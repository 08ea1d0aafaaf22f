package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// each emits one step for every vector, so that their chains of dependent instructions overlap.
func each(xs []vec, step func(i int, x vec) vec) (results []vec) {
	for i, x := range xs {
		results = append(results, step(i, x))
	}
	return results
}

// polynomials evaluates Σ coefficients[i]·xⁱ for each x.
func (v *isa) polynomials(xs, coefficients []vec) []vec {
	last := len(coefficients) - 1
	ps := each(xs, func(int, vec) vec { return v.load(coefficients[last]) })
	for k := last - 1; k >= 0; k-- {
		for i, x := range xs {
			build.VFMADD213PS(coefficients[k], x, ps[i])
		}
	}
	return ps
}

func (v *isa) splats(values ...float32) (vectors []vec) {
	for _, value := range values {
		vectors = append(vectors, v.constant(value))
	}
	return vectors
}

func (v *isa) polynomial(x vec, coefficients ...float32) vec {
	return v.polynomials([]vec{x}, v.splats(coefficients...))[0]
}

// exp2Fit is a least-squares fit on [0, 1] that is exact at both ends, so that a decay near 1 does not drift.
func (v *isa) exp2Fit() []vec {
	return v.splats(1, 0.69315173, 0.240159691, 0.0558167208, 0.00899391646, 0.00187794125)
}

// roughExp2Fit is within 3e-4, and has the exact slope at 1, where the slow decays lie.
func (v *isa) roughExp2Fit() []vec { return v.splats(1, 0.698706, 0.216294, 0.085) }

// exp2 is 2ˣ for x ≤ 126, to about one float32 step.
func (v *isa) exp2(x vec) vec { return v.exp2s([]vec{x}, v.exp2Fit())[0] }

func (v *isa) exp2s(xs, fit []vec) []vec {
	down := func(emit func(mode, x, r operand.Op)) []vec {
		const roundDown = operand.U8(9)
		return each(xs, func(_ int, x vec) vec {
			r := v.register()
			emit(roundDown, x, r)
			return r
		})
	}
	if v.wide() {
		return each(v.polynomials(down(func(mode, x, r operand.Op) { build.VREDUCEPS(mode, x, r) }), fit), func(i int, p vec) vec { return v.binary(build.VSCALEFPS, p, xs[i]) })
	}
	xs = each(xs, func(_ int, x vec) vec { return v.larger(v.load(v.constant(-126)), x) })
	wholes := down(build.VROUNDPS)
	return each(v.polynomials(each(xs, func(i int, x vec) vec { return v.sub(x, wholes[i]) }), fit), func(i int, p vec) vec {
		r := wholes[i]
		build.VCVTPS2DQ(r, r)
		build.VPADDD(v.bits(127), r, r)
		build.VPSLLD(operand.U8(23), r, r)
		return v.mul(p, r)
	})
}

func (v *isa) sigmoid(x vec) vec {
	power := v.smaller(v.load(v.constant(126)), v.mul(x, v.constant(-math.Log2E)))
	one := v.load(v.constant(1))
	return v.div(one, v.add(v.exp2(power), one))
}

// gatedSlope is the derivative of x·sigmoid(z), given xdz = x·dz/dx.
func (v *isa) gatedSlope(z, xdz vec) vec {
	s := v.sigmoid(z)
	return v.fma(v.mul(xdz, s), v.sub(v.load(v.constant(1)), s), s)
}

// softplus is max(x, 0) + log1p(e) with e = exp(-|x|), and log1p(e) = 2·atanh(e/(2+e)) as a series.
func (v *isa) softplus(x vec) vec {
	e := v.exp2(v.mul(v.or(x, v.bits(1<<31)), v.constant(math.Log2E)))
	s := v.div(e, v.add(e, v.constant(2)))
	series := v.polynomial(v.mul(s, s), 2, 2./3, 2./5, 2./7, 2./9, 2./11, 2./13)
	return v.fma(s, series, v.larger(v.zero(), x))
}

// GELU's tanh form is x·sigmoid(geluLinear·x + geluCubic·x³).
const (
	geluLinear = 1.5957691216
	geluCubic  = geluLinear * 0.044715
)

// oddCubic is a·x + b·x³.
func (v *isa) oddCubic(x vec, a, b float32) vec { return v.mul(x, v.polynomial(v.mul(x, x), a, b)) }
