package kernel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Allocate returns n zeros. It asks for huge pages, since a product strides over many small ones.
func Allocate(n int) []float32 {
	x := make([]float32, n)
	const large = 1 << 17 // such a slice starts on a page
	if n >= large {
		// This is advice only: without it the memory is the same, and slower.
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), 4*n), unix.MADV_HUGEPAGE)
	}
	return x
}
