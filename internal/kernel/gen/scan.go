package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	laneBytes  = 16 * 4  // one state of 16 channels
	stripBytes = 256 * 4 // one token of a strip
)

// scanKernels emits the recurrences over 16 channels; AVX2 takes them in two halves.
func (v *isa) scanKernels() {
	v.function("recur", "(y, delta, input, rates, b, c, h []float32, hStep, state, length int)")
	for offset := 0; offset < laneBytes; offset += 4 * v.lanes {
		v.recur(offset)
	}
	v.ret()

	for _, form := range []struct {
		name string
		fit  []vec
	}{{"recur16", v.exp2Fit()}, {"roughRecur16", v.roughExp2Fit()}} {
		v.function(form.name, "(y, delta, input, rates, b, c []float32, length int)")
		for offset := 0; offset < laneBytes; offset += 4 * v.lanes {
			v.recur16(offset, form.fit)
		}
		v.ret()
	}

	v.function("recurGrad", "(grads, delta, input, rates, b, c, h, sums, carry []float32, state, length int)")
	for offset := 0; offset < laneBytes; offset += 4 * v.lanes {
		v.recurGrad(offset)
	}
	v.ret()

	v.function("sumLanes", "(dst, x []float32, step int)")
	dst, x, step := pointer("dst"), pointer("x"), stride("step")
	repeat("next", build.Load(build.Param("dst").Len(), build.GP64()), func() {
		lanes := v.load(at(x, 0))
		if !v.wide() {
			lanes = v.add(lanes, at(x, 32))
		}
		build.VMOVSS(v.total(build.VADDPS, lanes), at(dst, 0))
		build.ADDQ(step, x)
		build.ADDQ(operand.U8(4), dst)
	})
	v.ret()
}

func advance(bytes int32, pointers ...reg.Register) {
	for _, p := range pointers {
		build.ADDQ(operand.I32(bytes), p)
	}
}

func (v *isa) recur(offset int) {
	y, delta, input := pointer("y"), pointer("delta"), pointer("input")
	b, c, h, hStep := pointer("b"), pointer("c"), pointer("h"), stride("hStep")
	repeat(fmt.Sprint("token", offset), integer("length"), func() {
		dt, x, sum := v.load(at(delta, offset)), v.load(at(input, offset)), v.zero()
		rates, cell := pointer("rates"), build.GP64()
		build.MOVQ(h, cell)
		repeat(fmt.Sprint("state", offset), integer("state"), func() {
			decay := v.exp2(v.mul(dt, at(rates, offset)))
			next := v.mul(x, v.broadcast(at(b, 0)))
			build.VFMADD231PS(at(cell, offset), decay, next)
			build.VMOVUPS(next, at(cell, offset).Idx(hStep, 1))
			build.VFMADD231PS(v.broadcast(at(c, 0)), next, sum)
			advance(laneBytes, rates, cell)
			advance(4, b, c)
		})
		build.VMOVUPS(sum, at(y, offset))
		build.ADDQ(hStep, h)
		advance(stripBytes, y, delta, input)
	})
}

// recur16 is recur for 16 states that start at zero and stay in registers. AVX2 has room for a quarter of them at a time.
func (v *isa) recur16(offset int, fit []vec) {
	const states = 16
	held, together := states/4, 2
	if v.wide() {
		held, together = states, 4
	}
	for first := 0; first < states; first += held {
		y, delta, input, rates, b, c := pointer("y"), pointer("delta"), pointer("input"), pointer("rates"), pointer("b"), pointer("c")
		h := each(make([]vec, held), func(int, vec) vec { return v.zero() })
		repeat(fmt.Sprintf("token%d_%d", offset, first), integer("length"), func() {
			dt, x, before := v.load(at(delta, offset)), v.load(at(input, offset)), vec(at(y, offset))
			if first == 0 {
				before = v.constant(0)
			}
			sum := v.load(before)
			for n := first; n < first+held; n += together {
				own := h[n-first:][:together]
				powers := each(own, func(i int, _ vec) vec { return v.mul(dt, at(rates, offset+(n+i)*laneBytes)) })
				for i, decay := range v.exp2s(powers, fit) {
					build.VFMADD213PS(v.mul(x, v.broadcast(at(b, 4*(n+i)))), decay, own[i])
					build.VFMADD231PS(v.broadcast(at(c, 4*(n+i))), own[i], sum)
				}
			}
			build.VMOVUPS(sum, at(y, offset))
			advance(4*states, b, c)
			advance(stripBytes, y, delta, input)
		})
	}
}

// recurGrad walks tokens and states backwards, so every pointer starts one step past its end.
func (v *isa) recurGrad(offset int) {
	hStep, cells, token := integer("state"), integer("state"), integer("length")
	build.IMULQ(token, cells)
	build.SHLQ(operand.U8(6), hStep)
	build.IMUL3Q(operand.U32(stripBytes), token, token)
	end := func(name string, count reg.Register, bytes uint32) reg.Register {
		p, size := pointer(name), build.GP64()
		build.IMUL3Q(operand.U32(bytes), count, size)
		build.ADDQ(size, p)
		return p
	}
	b, c, h, sums := end("b", cells, 4), end("c", cells, 4), end("h", cells, laneBytes), end("sums", cells, 2*laneBytes)
	rates, carry := pointer("rates"), pointer("carry")
	strip := func(name string) operand.Mem { return at(pointer(name), offset).Idx(token, 1) }
	accumulate := func(cell operand.Mem, x, y vec) { build.VMOVUPS(v.fma(x, y, cell), cell) }

	repeat(fmt.Sprint("token", offset), integer("length"), func() {
		advance(-stripBytes, token)
		dy, dt, x := v.load(strip("grads")), v.load(strip("delta")), v.load(strip("input"))
		dDelta, dInput := v.zero(), v.zero()
		n := build.GP64()
		build.MOVQ(hStep, n)
		state := fmt.Sprint("state", offset)
		build.Label(state)
		advance(-4, b, c)
		advance(-laneBytes, h, n)
		advance(-2*laneBytes, sums)
		rate, carried := v.load(at(rates, offset).Idx(n, 1)), at(carry, offset).Idx(n, 2)
		dh := v.fma(dy, v.broadcast(at(c, 0)), carried)
		accumulate(at(sums, offset), dh, x)
		accumulate(at(sums, offset+laneBytes), dy, at(h, offset).Idx(hStep, 1))
		build.VFMADD231PS(v.broadcast(at(b, 0)), dh, dInput)
		dh = v.mul(dh, v.exp2(v.mul(dt, rate)))
		build.VMOVUPS(dh, carried)
		dPower := v.mul(dh, at(h, offset))
		build.VFMADD231PS(rate, dPower, dDelta)
		accumulate(carried.Offset(laneBytes), dPower, dt)
		build.TESTQ(n, n)
		build.JNZ(operand.LabelRef(state))

		build.VMOVUPS(v.mul(dDelta, v.constant(math.Ln2)), strip("grads"))
		build.VMOVUPS(dInput, strip("input"))
	})
}
