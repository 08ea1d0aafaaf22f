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
	// Products, unless empty, also gives the matrix products to [Domain], in that precision. Such a graph suits only this CPU.
	Products kernel.Precision
}

// ONNX returns a file with one graph for all of m's heads, as [Signature] describes it, and m's spec and version.
func ONNX(m *model.Model, options Options) ([]byte, error) {
	graph := trace(m.Fold(), options)
	return file(graph, options, metadata(graph, model.EncodeSpec(m.Spec), m.Version()))
}

// Mixer returns a file that holds one mixer, from x to y, for comparing a provider's operators with a reference.
func Mixer(m *model.Mixer, options Options) ([]byte, error) {
	g, x := newGraph(options), Tensor{"x", []string{BatchAxis, TokenAxis}, m.Out.Weight.Shape[0]}
	outputs := []Tensor{x.renamed("y")}
	g.finish(outputs, map[string]nn.Value{"y": m.Forward(g, x)})
	return file(g.pieces([]Tensor{x}, outputs), options, nil)
}

// file joins the pieces of an encoded graph, and entries of metadata.
func file(graph []message, options Options, entries []message) ([]byte, error) {
	size := 0
	for _, piece := range graph {
		size += len(piece)
	}
	head := message{}.ints(modelIRVersion, irVersion).texts(modelProducer, "pointmsd").begin(modelGraph, size)
	tail := message{}.nested(modelOpset, opset("", standardOpset))
	if !options.Portable {
		tail = tail.nested(modelOpset, opset(Domain, customOpset))
	}
	tail = tail.nested(modelMetadata, entries...)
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
	g := newGraph(options)
	inputs, outputs := Signature(m.Spec)

	in := map[string]nn.Value{}
	for _, t := range inputs {
		in[t.Name] = t
	}
	result := m.Forward(g, model.Inputs{Patches: in[Patches], Centers: in[Centers], Points: in[Points], Category: in[Category]})
	out := map[string]nn.Value{
		Embedding: result.Embedding, Classes: result.Classes, Categories: result.Categories, Parts: result.Parts, Scene: result.Scene,
	}
	g.finish(outputs, out)
	return g.pieces(inputs, outputs)
}
