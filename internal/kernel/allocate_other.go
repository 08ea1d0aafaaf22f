//go:build !linux

package kernel

// Allocate returns n zeros.
func Allocate(n int) []float32 { return make([]float32, n) }
