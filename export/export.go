// Package export writes a model as ONNX, and reads back what such a file says about itself.
// It imports model, internal/nn and internal/kernel, and needs no ONNX library.
package export

import (
	"fmt"
	"math"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
)

// ONNX 1.12 defined these versions, the first with LayerNormalization.
const (
	irVersion     = 8
	standardOpset = 17
	customOpset   = 1
)

// Options chooses the form of the graph.
type Options struct {
	// Portable keeps to standard operators, which any ONNX runtime has. Otherwise the graph
	// uses the faster ones of [Domain], and only pointmsd can run it.
	Portable bool
	// Products, unless empty, also gives the matrix products to [Domain], in that precision.
	Products kernel.Precision
}

// ONNX returns a file with one graph for all of m's heads, as [Signature] describes it, and m's spec and version.
func ONNX(m *model.Model, options Options) ([]byte, error) {
	graph := trace(m.Fold(), options)
	size := 0
	for _, piece := range graph {
		size += len(piece)
	}
	head := message{}.ints(modelIRVersion, irVersion).texts(modelProducer, "pointmsd").begin(modelGraph, size)
	tail := message{}.nested(modelOpset, opset("", standardOpset))
	if !options.Portable {
		tail = tail.nested(modelOpset, opset(Domain, customOpset))
	}
	tail = tail.nested(modelMetadata, metadata(graph, model.EncodeSpec(m.Spec), m.Version())...)
	if total := len(head) + size + len(tail); total > math.MaxInt32 {
		return nil, fmt.Errorf("the model takes %d bytes, and an ONNX file holds at most 2 GiB", total)
	}
	return slices.Concat(slices.Concat([]message{head}, graph, []message{tail})...), nil
}

func opset(domain string, version int) message {
	return message{}.texts(opsetDomain, domain).ints(opsetVersion, version)
}

// trace runs a folded model's forward pass, and returns the encoded graph in pieces.
func trace(m *model.Model, options Options) []message {
	g := &graph{Options: options, written: map[string]bool{}}
	inputs, outputs := Signature(m.Spec)

	var ports message
	in := map[string]nn.Value{}
	for _, t := range inputs {
		in[t.Name] = t
		ports = ports.nested(graphInput, valueInfo(t))
	}
	result := m.Forward(g, model.Inputs{Patches: in[Patches], Centers: in[Centers], Points: in[Points], Category: in[Category]})
	out := map[string]nn.Value{
		Embedding: result.Embedding, Classes: result.Classes, Categories: result.Categories, Parts: result.Parts, Scene: result.Scene,
	}
	for _, t := range outputs {
		ports = ports.nested(graphOutput, valueInfo(t))
	}
	g.finish(outputs, out)
	pieces := []message{encode("point_msd", g.nodes)}
	for _, c := range g.constants {
		pieces = append(pieces, c.encoded)
	}
	return append(pieces, ports, g.shapes)
}
