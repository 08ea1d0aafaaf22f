package export

import "github.com/pointmsd/pointmsd/model"

// Domain and the names below it identify the operators that package ort adds to ONNX Runtime.
const (
	Domain        = "ai.pointmsd"
	SelectiveScan = "SelectiveScan"
	CausalConv    = "CausalConv"
	// LayerNorm goes with the products: ONNX Runtime's own is not vectorised.
	LayerNorm = "LayerNorm"
)

// Names of a graph's inputs and outputs.
const (
	Patches  = "patches"
	Centers  = "centers"
	Points   = "points"
	Category = "category"

	Embedding  = "embedding"
	Classes    = "classes"
	Categories = "categories"
	Parts      = "parts"
	Scene      = "scene"
)

// Names of the axes whose lengths the caller chooses.
const (
	BatchAxis    = "batch"
	TokenAxis    = "tokens"
	NeighborAxis = "neighbors"
	PointAxis    = "points"
)

// Tensor describes a float32 value of a graph, of shape [Axes..., Columns].
type Tensor struct {
	Name    string
	Axes    []string
	Columns int
}

// Width is the length of the last axis.
func (t Tensor) Width() int { return t.Columns }

func (t Tensor) renamed(name string) Tensor { return Tensor{name, t.Axes, t.Columns} }

// Signature lists the inputs and outputs of a model's graph, which are the same in both forms.
func Signature(spec model.Spec) (inputs, outputs []Tensor) {
	perCloud, perPoint := []string{BatchAxis}, []string{BatchAxis, PointAxis}
	inputs = []Tensor{
		{Patches, []string{BatchAxis, TokenAxis, NeighborAxis}, 3},
		{Centers, []string{BatchAxis, TokenAxis}, 3},
	}
	outputs = []Tensor{{Embedding, perCloud, spec.EmbeddingSize()}}
	if spec.Classify != nil {
		outputs = append(outputs, Tensor{Classes, perCloud, len(spec.Classify.Classes)})
	}
	if spec.Parts != nil || spec.Scene != nil {
		inputs = append(inputs, Tensor{Points, perPoint, 3})
	}
	if spec.Parts != nil {
		inputs = append(inputs, Tensor{Category, perCloud, spec.Parts.CategoryLogits()})
		outputs = append(outputs,
			Tensor{Categories, perCloud, spec.Parts.CategoryLogits()},
			Tensor{Parts, perPoint, spec.Parts.PartLogits()})
	}
	if spec.Scene != nil {
		outputs = append(outputs, Tensor{Scene, perPoint, len(spec.Scene.Classes)})
	}
	return inputs, outputs
}
