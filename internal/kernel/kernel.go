// Package kernel holds the vector kernels that training and both engines share. Each exists as
// generated assembly for AVX2 and AVX-512, and as a plain Go twin that serves other CPUs, says
// what the kernel computes, and is its test oracle. Kernels run on the calling goroutine.
// The package imports no other package of this project.
//
// An element-wise kernel runs over the length of its first slice, which may also be an input.
package kernel

//go:generate go run -C gen . -out ../kernel_amd64.s -stubs ../kernel_amd64.go -pkg kernel

// active is the fastest set that this CPU runs. GODEBUG=cpu.avx512f=off,cpu.avxvnni=off limits it to AVX2.
var active = supported()[0]

// InstructionSet names the kernels in use, such as "avx512+bf16+vnni", "avx2" or "go".
func InstructionSet() string { return active.name }

// set holds every kernel in one instruction set.
type set struct {
	name string

	add, mul, mulAdd, larger, smaller, pair func(dst, a, b []float32)
	gate, siluGrad, geluGrad, softplusGrad  func(dst, a, x []float32)
	relu, silu, gelu, softplus              func(dst, x []float32)
	scaleShift, rectify, moments            func(dst, a, b, c []float32)

	axpy        func(dst, x []float32, a float32)
	affine      func(dst, x []float32, a, b float32)
	sum         func(x []float32) float32
	dot         func(a, b []float32) float32
	bounds      func(x []float32) (low, high float32)
	quad        func(dst, x0, x1, x2, x3 []float32, scale, offset float32)
	argMax      func(best, where, x []float32, position float32)
	taps        func(dst, x0, x1, x2, x3, w0, w1, w2, w3, bias []float32)
	rectifySums func(sum, dot, grad, x, scale, shift []float32)
	rectifyGrad func(dst, grad, x, scale, shift, slope, offset []float32)
	adamW       func(weight, grad, first, second []float32, clip, beta1, beta2, rate, epsilon, keep float32)

	distances func(dst, x, y, z []float32, px, py, pz float32)
	nearest   func(squared, queries, points []float32, count int)

	recur                 func(y, delta, input, rates, b, c, h []float32, hStep, state, length int)
	recur16, roughRecur16 func(y, delta, input, rates, b, c []float32, length int)
	recurGrad             func(grads, delta, input, rates, b, c, h, sums, carry []float32, state, length int)
	sumLanes              func(dst, x []float32, step int)

	tile16, tile32, tile48             tileFunc
	pairTile16, pairTile32, pairTile48 tileFunc
	quadTile16, quadTile32, quadTile48 tileFunc
	// precisions have tiles in assembly, fastest first.
	precisions []Precision
}

func setGo() set {
	return set{
		name: "go", precisions: []Precision{FP32}, bounds: boundsGo, quad: quadGo, larger: largerGo, smaller: smallerGo, relu: reluGo,
		distances: distancesGo, nearest: nearestGo,
		add: addGo, mul: mulGo, mulAdd: mulAddGo, pair: pairGo, axpy: axpyGo, affine: affineGo,
		sum: sumGo, dot: dotGo, argMax: argMaxGo, taps: tapsGo, adamW: adamWGo,
		silu: siluGo, gate: gateGo, siluGrad: siluGradGo, gelu: geluGo, geluGrad: geluGradGo,
		softplus: softplusGo, softplusGrad: softplusGradGo,
		scaleShift: scaleShiftGo, rectify: rectifyGo, moments: momentsGo,
		rectifySums: rectifySumsGo, rectifyGrad: rectifyGradGo,
		recur: recurGo, recur16: recur16Go, roughRecur16: recur16Go, recurGrad: recurGradGo, sumLanes: sumLanesGo,
		tile16: tileGo(16, FP32), tile32: tileGo(32, FP32), tile48: tileGo(48, FP32),
		pairTile16: tileGo(16, BF16), pairTile32: tileGo(32, BF16), pairTile48: tileGo(48, BF16),
		quadTile16: quadTileGo(16), quadTile32: quadTileGo(32), quadTile48: quadTileGo(48),
	}
}
