package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
)

const kept = 7

// squared is the squared length of a difference. It fuses nothing, so that it rounds as plain Go does.
func (v *isa) squared(difference func(axis int) vec) vec {
	square := func(axis int) vec {
		d := difference(axis)
		return v.mul(d, d)
	}
	return v.add(v.add(square(0), square(1)), square(2))
}

// distanceKernels emits those that measure between points.
func (v *isa) distanceKernels() {
	v.each("distances", "dst, x, y, z", "px, py, pz", func(r *row) {
		r.put("dst", v.squared(func(axis int) vec { return v.sub(r.get("xyz"[axis:axis+1]), r.get("p"+"xyz"[axis:axis+1])) }))
	})

	// Each lane keeps a sorted list, through which every new distance sinks.
	v.function("nearest", "(squared, queries, points []float32, count int)")
	for offset := 0; offset < laneBytes; offset += 4 * v.lanes {
		list, queries, points := pointer("squared"), pointer("queries"), pointer("points")
		var best [kept]vec
		for k := range best {
			best[k] = v.load(at(list, offset+k*laneBytes))
		}
		repeat(fmt.Sprint("point", offset), integer("count"), func() {
			d := v.squared(func(axis int) vec { return v.sub(v.broadcast(at(points, 4*axis)), at(queries, offset+axis*laneBytes)) })
			for k := kept - 1; k > 0; k-- {
				build.VMINPS(v.larger(best[k-1], d), best[k], best[k])
			}
			build.VMINPS(d, best[0], best[0])
			advance(12, points)
		})
		for k := range best {
			build.VMOVUPS(best[k], at(list, offset+k*laneBytes))
		}
	}
	v.ret()
}
