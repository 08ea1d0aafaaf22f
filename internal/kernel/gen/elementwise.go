package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// rowKernels describes the element-wise kernels. Their Go twins say what each one computes.
func (v *isa) rowKernels() {
	v.arithmetic()
	v.activations()
	v.normalisation()
	v.each("adamW", "weight, grad, first, second", "clip, beta1, beta2, rate, epsilon, keep", func(r *row) {
		g := v.mul(r.get("grad"), r.get("clip"))
		first := v.fma(v.sub(r.get("first"), g), r.get("beta1"), g)
		g = v.mul(g, g)
		second := v.fma(v.sub(r.get("second"), g), r.get("beta2"), g)
		step := v.div(v.mul(first, r.get("rate")), v.add(v.unary(build.VSQRTPS, second), r.get("epsilon")))
		r.put("weight", v.sub(v.mul(r.get("weight"), r.get("keep")), step))
		r.put("first", first)
		r.put("second", second)
		r.put("grad", v.zero())
	})
}

func (v *isa) arithmetic() {
	v.each("add", "dst, a, b", "", func(r *row) { r.put("dst", v.add(r.get("a"), r.get("b"))) })
	v.each("mul", "dst, a, b", "", func(r *row) { r.put("dst", v.mul(r.get("a"), r.get("b"))) })
	v.each("mulAdd", "dst, a, b", "", func(r *row) { r.put("dst", v.fma(r.get("a"), r.get("b"), r.get("dst"))) })
	v.each("larger", "dst, a, b", "", func(r *row) { r.put("dst", v.larger(r.get("a"), r.get("b"))) })
	v.each("smaller", "dst, a, b", "", func(r *row) { r.put("dst", v.smaller(r.get("a"), r.get("b"))) })
	v.each("axpy", "dst, x", "a", func(r *row) { r.put("dst", v.fma(r.get("a"), r.get("x"), r.get("dst"))) })
	v.each("affine", "dst, x", "a, b", func(r *row) { r.put("dst", v.fma(r.get("a"), r.get("x"), r.get("b"))) })
	v.reduce("sum", "x", func(r *row) vec { return r.get("x") })
	v.reduce("dot", "a, b", func(r *row) vec { return v.mul(r.get("a"), r.get("b")) })
	v.each("argMax", "best, where, x", "position", func(r *row) {
		x, best := r.get("x"), r.get("best")
		r.put("where", v.ifGreater(x, best, r.get("position"), r.get("where")))
		r.put("best", v.larger(x, best))
	})
	v.each("taps", "dst, x0, x1, x2, x3, w0, w1, w2, w3, bias", "", func(r *row) {
		sum := r.get("bias")
		for k := range 4 {
			build.VFMADD231PS(r.get(fmt.Sprint("x", k)), r.get(fmt.Sprint("w", k)), sum)
		}
		r.put("dst", sum)
	})
	v.each("pair", "dst, low, high", "", func(r *row) {
		rounded := func(name string) vec { return v.binary(build.VPADDD, r.get(name), v.bits(0x8000)) }
		low := v.binary(build.VPSRLD, rounded("low"), operand.U8(16))
		r.put("dst", v.or(low, v.and(rounded("high"), v.bits(0xffff0000))))
	})
	v.bounds()
	v.each("quad", "dst, x0, x1, x2, x3", "scale, offset", func(r *row) {
		rounded := func(k int) vec {
			return v.unary(build.VCVTPS2DQ, v.fma(r.get(fmt.Sprint("x", k)), r.get("scale"), r.get("offset")))
		}
		word := rounded(3)
		for k := 2; k >= 0; k-- {
			word = v.or(v.binary(build.VPSLLD, word, operand.U8(8)), v.and(rounded(k), v.bits(0xff)))
		}
		r.put("dst", word)
	})
}

func (v *isa) activations() {
	v.each("relu", "dst, x", "", func(r *row) { r.put("dst", v.larger(v.zero(), r.get("x"))) })
	v.each("silu", "dst, x", "", func(r *row) {
		x := r.get("x")
		r.put("dst", v.mul(x, v.sigmoid(x)))
	})
	v.each("gate", "dst, y, x", "", func(r *row) {
		x := r.get("x")
		r.put("dst", v.mul(v.mul(x, r.get("y")), v.sigmoid(x)))
	})
	v.each("siluGrad", "dst, grad, x", "", func(r *row) {
		x := r.get("x")
		r.put("dst", v.mul(v.gatedSlope(x, x), r.get("grad")))
	})
	v.each("gelu", "dst, x", "", func(r *row) {
		x := r.get("x")
		r.put("dst", v.mul(x, v.sigmoid(v.oddCubic(x, geluLinear, geluCubic))))
	})
	v.each("geluGrad", "dst, grad, x", "", func(r *row) {
		x := r.get("x")
		slope := v.gatedSlope(v.oddCubic(x, geluLinear, geluCubic), v.oddCubic(x, geluLinear, 3*geluCubic))
		r.put("dst", v.mul(slope, r.get("grad")))
	})
	v.each("softplus", "dst, x", "", func(r *row) { r.put("dst", v.softplus(r.get("x"))) })
	v.each("softplusGrad", "dst, grad, x", "", func(r *row) {
		r.put("dst", v.mul(v.sigmoid(r.get("x")), r.get("grad")))
	})
}

func (v *isa) normalisation() {
	scaled := func(r *row, x vec) vec { return v.fma(x, r.get("scale"), r.get("shift")) }
	passed := func(r *row, x vec) vec {
		zero := v.zero()
		return v.ifGreater(scaled(r, x), zero, r.get("grad"), zero)
	}
	v.each("scaleShift", "dst, x, scale, shift", "", func(r *row) { r.put("dst", scaled(r, r.get("x"))) })
	v.each("rectify", "dst, x, scale, shift", "", func(r *row) {
		r.put("dst", v.larger(v.zero(), scaled(r, r.get("x"))))
	})
	v.each("moments", "sum, squares, x, pivot", "", func(r *row) {
		d := v.sub(r.get("x"), r.get("pivot"))
		r.put("sum", v.add(d, r.get("sum")))
		r.put("squares", v.fma(d, d, r.get("squares")))
	})
	v.each("rectifySums", "sum, dot, grad, x, scale, shift", "", func(r *row) {
		x := r.get("x")
		g := passed(r, x)
		r.put("sum", v.add(g, r.get("sum")))
		r.put("dot", v.fma(g, x, r.get("dot")))
	})
	v.each("rectifyGrad", "dst, grad, x, scale, shift, slope, offset", "", func(r *row) {
		x := r.get("x")
		r.put("dst", v.fma(passed(r, x), r.get("scale"), v.fma(x, r.get("slope"), r.get("offset"))))
	})
}
