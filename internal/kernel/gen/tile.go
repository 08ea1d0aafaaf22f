package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileRows   = 8
	panelBytes = 48 * 4
)

// tileKernels emits the register tiles of the matrix product, 16, 32 and 48 columns wide.
// multiply(a, b, sum) adds the product of two vectors of words to sum. Scaled sums are integers, which the factors' trailers scale.
// AVX2 has half the lanes and half the registers, so it takes a tile in parts, of at most the given rows.
func (v *isa) tileKernels(name string, rows int, multiply func(...operand.Op), scaled bool) {
	for vectors := 1; vectors <= 3; vectors++ {
		v.function(fmt.Sprint(name, 16*vectors),
			"(c []float32, cRow int, add []float32, addRow int, a []float32, aRow, aStep int, b []float32, depth, ahead int)")
		for column := 0; column < 16*vectors; column += v.lanes * vectors {
			for top := 0; top < tileRows; top += rows {
				v.tile(top, rows, column, vectors, multiply, scaled)
			}
		}
		v.ret()
	}
}

func (v *isa) fixed(i int) vec {
	spec := reg.S256
	if v.wide() {
		spec = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(i), spec)
}

// widenedProduct is VPDPBUSD from instructions for 16-bit halves, with the registers that a tile of two rows leaves free.
// VPMADDUBSW would be quicker, and saturates.
func (v *isa) widenedProduct(operands ...operand.Op) {
	const byteBits = operand.U8(8)
	unsigned, signed, sum := operands[0], operands[1], operands[2]
	column := int(number(signed))
	evenSigned, evenUnsigned, product := v.fixed(10+column), v.fixed(13), v.fixed(14)
	// Each factor is split where the tile first uses it, and keeps its odd bytes.
	if column == 0 {
		build.VPAND(v.bits(0x00ff00ff), unsigned, evenUnsigned)
		build.VPSRLW(byteBits, unsigned, unsigned)
	}
	if firstRow := int(number(sum)) == 4+column; firstRow {
		build.VPSLLW(byteBits, signed, evenSigned)
		build.VPSRAW(byteBits, evenSigned, evenSigned)
		build.VPSRAW(byteBits, signed, signed)
	}
	for _, factors := range [][2]vec{{evenUnsigned, evenSigned}, {unsigned, signed}} {
		build.VPMADDWD(factors[0], factors[1], product)
		build.VPADDD(product, sum, sum)
	}
}

// tile keeps rows × vectors sums in registers for the whole depth.
// Its vector registers are fixed, because some instructions are encoded here.
func (v *isa) tile(top, rows, column, vectors int, multiply func(...operand.Op), scaled bool) {
	size := 4 * v.lanes
	fixed := v.fixed
	word := fixed(3)
	sum := func(i, j int) vec { return fixed(4 + i*vectors + j) }
	corner := func(name string, column int) (base, step reg.Register) {
		base, step = pointer(name), stride(name+"Row")
		build.LEAQ(operand.Mem{Base: base, Disp: 4 * column}, base)
		for range top {
			build.ADDQ(step, base)
		}
		return base, step
	}
	visit := func(name string, each func(cell operand.Mem, sum vec)) {
		base, step := corner(name, column)
		for i := range rows {
			for j := range vectors {
				each(at(base, j*size), sum(i, j))
			}
			build.ADDQ(step, base)
		}
	}

	visit("add", func(cell operand.Mem, _ vec) { build.PREFETCHT0(cell) })
	visit("c", func(cell operand.Mem, sum vec) {
		build.PREFETCHT0(cell)
		build.VXORPS(sum, sum, sum)
	})

	a, one := corner("a", 0)
	three, five, seven := build.GP64(), build.GP64(), build.GP64()
	build.LEAQ(at(one, 0).Idx(one, 2), three)
	build.LEAQ(at(one, 0).Idx(one, 4), five)
	build.LEAQ(at(three, 0).Idx(one, 4), seven)
	first := at(a, 0)
	aRows := []operand.Mem{
		first, first.Idx(one, 1), first.Idx(one, 2), first.Idx(three, 1),
		first.Idx(one, 4), first.Idx(five, 1), first.Idx(three, 2), first.Idx(seven, 1),
	}
	aStep, b, ahead := stride("aStep"), pointer("b"), stride("ahead")
	build.ADDQ(b, ahead)
	// step combines one word of each row of a with one row of the panel.
	step := func(combine func(...operand.Op)) {
		for j := range vectors {
			build.VMOVUPS(at(b, 4*column+j*size), fixed(j))
		}
		for i := range rows {
			build.VBROADCASTSS(aRows[i], word)
			for j := range vectors {
				combine(word, fixed(j), sum(i, j))
			}
		}
		build.ADDQ(aStep, a)
		build.ADDQ(operand.U32(panelBytes), b)
	}
	repeat(fmt.Sprintf("depth%d_%d", top, column), integer("depth"), func() {
		build.PREFETCHT1(at(ahead, 0))
		step(multiply)
		build.ADDQ(operand.U8(4*tileRows), ahead)
	})
	if scaled {
		step(func(operands ...operand.Op) {
			rowScale, columnScale, sum := operands[0], operands[1], operands[2]
			build.VCVTDQ2PS(sum, sum)
			build.VMULPS(columnScale, sum, sum)
			build.VMULPS(rowScale, sum, sum)
		})
		step(build.VFMADD231PS)
	}

	visit("add", func(cell operand.Mem, sum vec) { build.VADDPS(cell, sum, sum) })
	visit("c", func(cell operand.Mem, sum vec) { build.VMOVUPS(sum, cell) })
}
