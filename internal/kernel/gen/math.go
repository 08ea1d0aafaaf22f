package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// polynomial evaluates Σ coefficients[i]·xⁱ.
func (v *isa) polynomial(x vec, coefficients ...float32) vec {
	last := len(coefficients) - 1
	p := v.load(v.constant(coefficients[last]))
	for i := last - 1; i >= 0; i-- {
		build.VFMADD213PS(v.constant(coefficients[i]), x, p)
	}
	return p
}

// exp2 is 2ˣ for x ≤ 126, to about one float32 step.
func (v *isa) exp2(x vec) vec {
	const roundDown = operand.U8(9)
	// A least-squares fit on [0, 1] that is exact at both ends, so that a decay near 1 does not drift.
	ofFraction := func(f vec) vec {
		return v.polynomial(f, 1, 0.69315173, 0.240159691, 0.0558167208, 0.00899391646, 0.00187794125)
	}
	r := v.register()
	if v.wide() {
		build.VREDUCEPS(roundDown, x, r)
		return v.binary(build.VSCALEFPS, ofFraction(r), x)
	}
	x = v.larger(v.load(v.constant(-126)), x)
	build.VROUNDPS(roundDown, x, r)
	p := ofFraction(v.sub(x, r))
	build.VCVTPS2DQ(r, r)
	build.VPADDD(v.bits(127), r, r)
	build.VPSLLD(operand.U8(23), r, r)
	return v.mul(p, r)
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
