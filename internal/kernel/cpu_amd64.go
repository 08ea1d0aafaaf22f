package kernel

import (
	"slices"

	"golang.org/x/sys/cpu"
)

// supported lists the sets that this CPU runs, fastest first.
func supported() []set {
	sets := []set{setGo()}
	x86 := cpu.X86
	if !x86.HasAVX2 || !x86.HasFMA {
		return sets
	}
	avx2 := setAVX2()
	avx2.name = "avx2"
	widened := avx2
	widened.precisions = []Precision{INT8, FP32}
	widened.quadTile16, widened.quadTile32, widened.quadTile48 = widenedTile16AVX2, widenedTile32AVX2, widenedTile48AVX2
	sets = append(sets, widened)
	if x86.HasAVXVNNI {
		sets = append(sets, withVNNI(avx2, quadTile16AVX2, quadTile32AVX2, quadTile48AVX2))
	}
	if x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512VL && x86.HasBMI2 {
		s := setAVX512()
		s.name = "avx512"
		if x86.HasAVX512BF16 {
			s.name, s.precisions = "avx512+bf16", []Precision{BF16, FP32}
			s.pairTile16, s.pairTile32, s.pairTile48 = pairTile16AVX512, pairTile32AVX512, pairTile48AVX512
		}
		if x86.HasAVX512VNNI {
			s = withVNNI(s, quadTile16AVX512, quadTile32AVX512, quadTile48AVX512)
		}
		sets = append(sets, s)
	}
	slices.Reverse(sets)
	return sets
}

func withVNNI(s set, tile16, tile32, tile48 tileFunc) set {
	s.name, s.precisions = s.name+"+vnni", append([]Precision{INT8}, s.precisions...)
	s.quadTile16, s.quadTile32, s.quadTile48 = tile16, tile32, tile48
	return s
}
