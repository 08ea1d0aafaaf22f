//go:build cgo && unix

package ort

/*
#cgo linux LDFLAGS: -ldl
#include <stdlib.h>
#include "bridge.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime/cgo"
	"unsafe"

	onnxruntime "github.com/yalue/onnxruntime_go"

	"github.com/pointmsd/pointmsd/export"
)

// domain is [export.Domain] as the loaded library knows it. It lasts as long as the process, as do its C strings.
type domain struct {
	api    C.bridge_api
	handle unsafe.Pointer
	// library is the path of ONNX Runtime. provider is empty for the CPU.
	library, provider string
}

// newDomain makes operators known to the library that the binding loaded from path.
func newDomain(path, provider string, operators []operator) (*domain, error) {
	d := &domain{api: C.bridge_find(C.CString(path)), library: path, provider: provider}
	if d.api == nil {
		return nil, fmt.Errorf("cannot reach the C API of %s", path)
	}
	if err := d.check(C.bridge_domain(d.api, C.CString(export.Domain), &d.handle)); err != nil {
		return nil, err
	}
	var on *C.char
	if provider != "" {
		on = C.CString(provider)
	}
	for _, op := range operators {
		status := C.bridge_operator(d.api, d.handle, C.CString(op.name), on, C.size_t(op.values), C.size_t(op.weights), C.uintptr_t(cgo.NewHandle(op)))
		if err := d.check(status); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// offer lets the sessions made with options use the operators.
// The binding has no call for that, but its SessionOptions is one pointer to the C object.
func (d *domain) offer(options *onnxruntime.SessionOptions) error {
	return d.check(C.bridge_offer(d.api, *(*unsafe.Pointer)(unsafe.Pointer(options)), d.handle))
}

func (d *domain) check(status unsafe.Pointer) error {
	if status == nil {
		return nil
	}
	message := C.bridge_error(d.api, status)
	defer C.free(unsafe.Pointer(message))
	return errors.New(C.GoString(message))
}

func trimHeap() { C.bridge_trim() }

//export prepareNode
func prepareNode(op C.uintptr_t, weights *C.bridge_tensor, count C.size_t, prepared *C.bridge_node) (failure *C.char) {
	defer contain(&failure)
	n := cgo.Handle(op).Value().(operator).prepare(views(weights, count))
	*prepared = C.bridge_node{handle: C.uintptr_t(cgo.NewHandle(n)), width: C.int64_t(n.width), pooled: C._Bool(n.pooled)}
	return nil
}

//export computeNode
func computeNode(prepared C.uintptr_t, output, values *C.bridge_tensor, count C.size_t, stream unsafe.Pointer) (failure *C.char) {
	defer contain(&failure)
	cgo.Handle(prepared).Value().(node).compute(views(output, 1)[0], views(values, count), stream)
	return nil
}

//export releaseNode
func releaseNode(prepared C.uintptr_t) { cgo.Handle(prepared).Delete() }

// contain keeps a panic from unwinding through ONNX Runtime's frames. It becomes
// a message, for the C side to free, and fails only the call that met it.
func contain(failure **C.char) {
	if cause := recover(); cause != nil {
		*failure = C.CString(fmt.Sprint(cause))
	}
}

// views copies nothing, so the tensors are good only until the callback returns.
func views(first *C.bridge_tensor, count C.size_t) []tensor {
	raw, tensors := unsafe.Slice(first, count), make([]tensor, count)
	for i := range raw {
		shape := onnxruntime.Shape(unsafe.Slice((*int64)(unsafe.Pointer(&raw[i].shape)), raw[i].rank))
		tensors[i] = tensor{shape, unsafe.Slice((*float32)(raw[i].data), shape.FlattenedSize())}
	}
	return tensors
}
