package main

import (
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// row gives an element-wise kernel's body its arguments by name, one vector at a time.
type row struct {
	*isa
	slices  map[string]reg.Register
	scalars map[string]vec
	fetched map[string]bool
	index   reg.Register
	mask    operand.Op // selects the elements past the last whole vector; nil before them
}

func (r *row) element(name string) operand.Mem {
	return operand.Mem{Base: r.slices[name], Index: r.index, Scale: 4}
}

// prefetch asks early for an argument that is a row of a large tensor, where the CPU's own guess stops at each page.
// The distance is that from token to token inside the paper's mixer, so it also serves the scan's strips.
func (r *row) prefetch(name string) {
	const ahead = 768 * 4
	if !r.fetched[name] && slices.Contains([]string{"dst", "x", "x3", "a", "b", "grad", "low", "high"}, name) {
		r.fetched[name] = true
		build.PREFETCHT0(r.element(name).Offset(ahead))
	}
}

// get loads an argument. Lanes past the end of a slice read as zero.
func (r *row) get(name string) vec {
	if x, ok := r.scalars[name]; ok {
		return x
	}
	x := r.register()
	switch {
	case r.mask == nil:
		r.prefetch(name)
		build.VMOVUPS(r.element(name), x)
	case r.wide():
		build.VMOVUPS_Z(r.element(name), r.mask, x)
	default:
		build.VMASKMOVPS(r.element(name), r.mask, x)
	}
	return x
}

func (r *row) put(name string, x vec) {
	switch {
	case r.mask == nil:
		r.prefetch(name)
		build.VMOVUPS(x, r.element(name))
	case r.wide():
		build.VMOVUPS(x, r.mask, r.element(name))
	default:
		build.VMASKMOVPS(x, r.mask, r.element(name))
	}
}

// each emits a kernel that runs body over the length of its first slice.
func (v *isa) each(field, slices, scalars string, body func(r *row)) {
	signature := slices + " []float32"
	if scalars != "" {
		signature += ", " + scalars + " float32"
	}
	v.function(field, "("+signature+")")
	v.sweep(slices, scalars, body)
	v.ret()
}

// reduce emits a kernel that returns the sum of term over its slices.
func (v *isa) reduce(field, slices string, term func(r *row) vec) {
	v.function(field, "("+slices+" []float32) float32")
	sum := v.zero()
	v.sweep(slices, "", func(r *row) { build.VADDPS(term(r), sum, sum) })
	total := v.total(build.VADDPS, sum)
	build.VZEROUPPER()
	build.Store(total, build.ReturnIndex(0))
	build.RET()
}

// bounds emits the kernel that returns the least and the largest of a slice and 0.
func (v *isa) bounds() {
	v.function("bounds", "(x []float32) (low, high float32)")
	low, high := v.zero(), v.zero()
	v.sweep("x", "", func(r *row) {
		x := r.get("x")
		build.VMINPS(x, low, low)
		build.VMAXPS(x, high, high)
	})
	least, largest := v.total(build.VMINPS, low), v.total(build.VMAXPS, high)
	build.VZEROUPPER()
	build.Store(least, build.Return("low"))
	build.Store(largest, build.Return("high"))
	build.RET()
}

func (v *isa) sweep(slices, scalars string, body func(r *row)) {
	names := func(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", "")) }
	r := &row{isa: v, slices: map[string]reg.Register{}, scalars: map[string]vec{}, fetched: map[string]bool{}, index: build.GP64()}
	for _, name := range names(slices) {
		r.slices[name] = pointer(name)
	}
	for _, name := range names(scalars) {
		argument, err := build.Param(name).Resolve()
		if err != nil {
			panic(err)
		}
		r.scalars[name] = v.broadcast(argument.Addr)
	}
	left := build.Load(build.Param(names(slices)[0]).Len(), build.GP64())
	build.XORQ(r.index, r.index)
	build.SUBQ(operand.U8(v.lanes), left)
	build.JL(operand.LabelRef("tail"))

	build.Label("whole")
	body(r)
	build.ADDQ(operand.U8(v.lanes), r.index)
	build.SUBQ(operand.U8(v.lanes), left)
	build.JGE(operand.LabelRef("whole"))

	build.Label("tail")
	build.ADDQ(operand.U8(v.lanes), left)
	build.JZ(operand.LabelRef("done"))
	r.mask = v.firstLanes(left)
	body(r)
	build.Label("done")
}

// firstLanes makes a mask of the first n lanes.
func (v *isa) firstLanes(n reg.Register) operand.Op {
	if v.wide() {
		ones, mask := build.GP64(), build.K()
		build.MOVQ(operand.I32(-1), ones)
		build.BZHIQ(n, ones, ones)
		build.KMOVW(ones.As32(), mask)
		return mask
	}
	if v.laneNumbers == nil {
		v.laneNumbers = build.GLOBL("laneNumbers", attr.RODATA|attr.NOPTR)
		for i := range v.lanes {
			build.DATA(4*i, operand.U32(i))
		}
	}
	count, mask := build.XMM(), build.YMM()
	build.VMOVQ(n, count)
	build.VPBROADCASTD(count, mask)
	build.VPCMPGTD(v.laneNumbers, mask, mask)
	return mask
}
