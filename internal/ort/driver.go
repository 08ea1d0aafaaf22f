//go:build cgo && unix

package ort

// #include <stdlib.h>
// #include "driver.h"
import "C"

import (
	_ "embed"
	"errors"
	"unsafe"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/internal/nn"
)

// ptx is cuda/kernels.cu for sm_75, which the driver compiles for any later GPU.
//
//go:embed cuda/kernels.ptx
var ptx string

// gpuOperators loads the driver from a library, and returns the operators that run on its first GPU.
// All their inputs, the weights too, lie in its memory: Go reads only their shapes and addresses.
func gpuOperators(library string) ([]operator, error) {
	var driver *C.driver
	if failure := C.driver_open(C.CString(library), C.CString(ptx), &driver); failure != nil {
		return nil, errors.New(C.GoString(failure))
	}
	onGPU := func(name string, inputs int, shapes func(clouds, length, width, state int64) [][]int64) operator {
		kernel := C.CString(name)
		return operator{name, inputs, 0, func([]tensor) node {
			return node{forward: func(y tensor, in []tensor, w workspace) {
				clouds, length, width, state := y.shape[0], y.shape[1], y.shape[2], in[2].shape[len(in[2].shape)-1]
				arguments := C.cuda_arguments{y: address(y.data), clouds: C.int(clouds), length: C.int(length), width: C.int(width), state: C.int(state)}
				for i, shape := range shapes(clouds, length, width, state) {
					arguments.in[i] = address(in[i].shaped(shape...))
				}
				if failure := C.driver_launch(driver, kernel, w.stream, arguments); failure != nil {
					panic(C.GoString(failure))
				}
			}}
		}}
	}
	return []operator{
		onGPU(export.SelectiveScan, 7, func(b, l, d, s int64) [][]int64 {
			return [][]int64{{b, l, d}, {b, l, d}, {b, l, s}, {b, l, s}, {b, l, d}, {d, s}, {d}}
		}),
		onGPU(export.CausalConv, 3, func(b, l, d, _ int64) [][]int64 { return [][]int64{{b, l, d}, {nn.Taps, d}, {d}} }),
	}, nil
}

func address(data []float32) *C.float { return (*C.float)(unsafe.Pointer(unsafe.SliceData(data))) }
