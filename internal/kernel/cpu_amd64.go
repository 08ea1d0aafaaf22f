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
	sets = append(sets, avx2)
	if x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512VL && x86.HasBMI2 {
		s := setAVX512()
		s.name = "avx512"
		if x86.HasAVX512BF16 {
			s.name, s.nativeBF16 = "avx512+bf16", true
			s.pairTile16, s.pairTile32, s.pairTile48 = pairTile16AVX512, pairTile32AVX512, pairTile48AVX512
		}
		sets = append(sets, s)
	}
	slices.Reverse(sets)
	return sets
}
