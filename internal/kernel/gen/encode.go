package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The instructions that Go's assembler lacks, as bytes.

func number(register operand.Op) uint32 {
	return uint32(reg.ToPhysical(register.(reg.Register)).PhysicalIndex())
}

func notBit(n uint32, bit int) uint32 { return ^n >> bit & 1 }

func modRM(dst, rm uint32) uint32 { return 0b11<<6 | (dst&7)<<3 | rm&7 }

func data(opcode string, value operand.Op) {
	build.Instruction(&ir.Instruction{Opcode: opcode, Operands: []operand.Op{value}})
}

// vdpbf16ps is EVEX.512.F3.0F38.W0 52 /r.
func vdpbf16ps(operands ...operand.Op) {
	rm, source, dst := number(operands[0]), number(operands[1]), number(operands[2])
	p0 := notBit(dst, 3)<<7 | notBit(rm, 4)<<6 | notBit(rm, 3)<<5 | notBit(dst, 4)<<4 | 0b10
	p1 := (^source&15)<<3 | 0b110
	p2 := 0b10<<5 | notBit(source, 4)<<3
	data("LONG", operand.U32(0x62|p0<<8|p1<<16|p2<<24))
	data("WORD", operand.U16(0x52|modRM(dst, rm)<<8))
}

// vpdpbusd takes the unsigned bytes, the signed ones and the sum. Its AVX-VNNI form is VEX.256.66.0F38.W0 50 /r.
func (v *isa) vpdpbusd(operands ...operand.Op) {
	if v.wide() {
		build.VPDPBUSD(operands[1], operands[0], operands[2])
		return
	}
	source, rm, dst := number(operands[0]), number(operands[1]), number(operands[2])
	p0 := notBit(dst, 3)<<7 | 1<<6 | notBit(rm, 3)<<5 | 0b10
	p1 := (^source&15)<<3 | 0b101
	data("LONG", operand.U32(0xc4|p0<<8|p1<<16|0x50<<24))
	data("BYTE", operand.U8(modRM(dst, rm)))
}
