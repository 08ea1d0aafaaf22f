package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vec is a vector of float32: a register, or where an instruction's last source allows it, memory.
type vec = operand.Op

// constants maps a bit pattern to a vector of it in the data section.
type constants map[uint32]operand.Mem

// isa emits vector code for one instruction set.
type isa struct {
	name        string
	lanes       int
	pool        constants
	laneNumbers operand.Op
	assignments strings.Builder
}

func (v *isa) wide() bool { return v.lanes == 16 }

// function starts the kernel that fills the named field of kernel's set.
func (v *isa) function(field, signature string) {
	build.TEXT(field+v.name, attr.NOSPLIT, "func"+signature)
	build.Pragma("noescape")
	fmt.Fprintf(&v.assignments, "\ts.%s = %s%s\n", field, field, v.name)
}

func (v *isa) ret() {
	build.VZEROUPPER()
	build.RET()
}

func pointer(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }
func integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// stride loads a distance in floats as one in bytes.
func stride(name string) reg.Register {
	r := integer(name)
	build.SHLQ(operand.U8(2), r)
	return r
}

func at(base reg.Register, bytes int) operand.Mem { return operand.Mem{Base: base, Disp: bytes} }

// repeat emits body in a loop that counts n, which is positive, down to zero.
func repeat(label string, n operand.Op, body func()) {
	build.Label(label)
	body()
	build.DECQ(n)
	build.JNZ(operand.LabelRef(label))
}

func (v *isa) register() reg.VecVirtual {
	if v.wide() {
		return build.ZMM()
	}
	return build.YMM()
}

func (v *isa) bits(pattern uint32) vec {
	if _, ok := v.pool[pattern]; !ok {
		v.pool[pattern] = build.GLOBL(fmt.Sprintf("splat%08x", pattern), attr.RODATA|attr.NOPTR)
		for i := range 8 {
			build.DATA(8*i, operand.U64(uint64(pattern)<<32|uint64(pattern)))
		}
	}
	return v.pool[pattern]
}

func (v *isa) constant(x float32) vec { return v.bits(math.Float32bits(x)) }

func (v *isa) unary(emit func(...operand.Op), x vec) vec {
	r := v.register()
	emit(x, r)
	return r
}

func (v *isa) binary(emit func(...operand.Op), a, b vec) vec {
	r := v.register()
	emit(b, a, r)
	return r
}

func (v *isa) load(x vec) vec      { return v.unary(build.VMOVUPS, x) }
func (v *isa) broadcast(x vec) vec { return v.unary(build.VBROADCASTSS, x) }
func (v *isa) zero() vec           { return v.load(v.constant(0)) }
func (v *isa) add(a, b vec) vec    { return v.binary(build.VADDPS, a, b) }
func (v *isa) sub(a, b vec) vec    { return v.binary(build.VSUBPS, a, b) }
func (v *isa) mul(a, b vec) vec    { return v.binary(build.VMULPS, a, b) }
func (v *isa) div(a, b vec) vec    { return v.binary(build.VDIVPS, a, b) }
func (v *isa) or(a, b vec) vec     { return v.binary(build.VORPS, a, b) }
func (v *isa) and(a, b vec) vec    { return v.binary(build.VANDPS, a, b) }

// larger and smaller return b if either operand is NaN.
func (v *isa) larger(a, b vec) vec  { return v.binary(build.VMAXPS, a, b) }
func (v *isa) smaller(a, b vec) vec { return v.binary(build.VMINPS, a, b) }

// fma is a·b + c.
func (v *isa) fma(a, b, c vec) vec {
	r := v.load(c)
	build.VFMADD231PS(b, a, r)
	return r
}

// ifGreater is yes where a > b, and no elsewhere.
func (v *isa) ifGreater(a, b, yes, no vec) vec {
	const greater = operand.U8(0x1e)
	r := v.register()
	if v.wide() {
		mask := build.K()
		build.VCMPPS(greater, b, a, mask)
		build.VBLENDMPS(yes, no, mask, r)
	} else {
		build.VCMPPS(greater, b, a, r)
		build.VBLENDVPS(r, yes, no, r)
	}
	return r
}

// total combines a vector's lanes, with an instruction such as VADDPS, into the first lane of an XMM register.
func (v *isa) total(combine func(...operand.Op), x vec) reg.VecVirtual {
	whole, half, other := v.register(), build.YMM(), build.XMM()
	build.VMOVUPS(x, whole)
	if v.wide() {
		build.VEXTRACTF32X8(operand.U8(1), whole, half)
		combine(whole.AsY(), half, half)
	} else {
		half = whole
	}
	result := build.XMM()
	build.VEXTRACTF128(operand.U8(1), half, other)
	combine(half.AsX(), other, result)
	build.VMOVHLPS(result, result, other)
	combine(other, result, result)
	build.VMOVSHDUP(result, other)
	combine(other, result, result)
	return result
}
