package model

import (
	"context"
	"slices"

	"github.com/pointmsd/pointmsd/preprocess"
)

// Engine runs one model on one cloud at a time. It is safe for concurrent use,
// and an answer depends on nothing but its input.
type Engine interface {
	Run(ctx context.Context, in Input) (Output, error)
	Close() error
}

// Input is one tokenized cloud.
type Input struct {
	Tokens preprocess.Tokens
	// Points are to be segmented; there are none when only labels or the embedding are wanted.
	Points []preprocess.Point
	// Category names the object's part category; empty means the predicted one.
	Category string
}

// ObjectInput asks for an object's labels and embedding.
func (s Spec) ObjectInput(object *preprocess.Object) Input {
	return Input{Tokens: preprocess.Tokenize(object.Points, s.Preprocess.Centers, s.Preprocess.Neighbors)}
}

// PartsInput asks for an object's parts as well.
func (s Spec) PartsInput(object *preprocess.Object, category string) Input {
	return Input{Tokens: preprocess.Tokenize(object.Points, s.Parts.Centers, s.Preprocess.Neighbors), Points: object.Points, Category: category}
}

// TileInput asks for the classes of a tile's points.
func (s Spec) TileInput(tile preprocess.Tile) Input {
	return Input{Tokens: preprocess.Tokenize(tile.Points, s.Scene.Tiling.Centers, s.Preprocess.Neighbors), Points: tile.Points}
}

// Flatten joins clouds of one size into the tensors of [Inputs].
func (s Spec) Flatten(clouds []Input) (patches, centers, points, category []float32) {
	join := func(data []float32, points []preprocess.Point) []float32 {
		data = slices.Grow(data, 3*len(points))
		for _, p := range points {
			data = append(data, p[0], p[1], p[2])
		}
		return data
	}
	for _, in := range clouds {
		patches, centers, points = join(patches, in.Tokens.Patches), join(centers, in.Tokens.Centers), join(points, in.Points)
		if s.Parts != nil {
			oneHot := make([]float32, s.Parts.CategoryLogits())
			if i := s.Parts.Index(in.Category); i >= 0 {
				oneHot[i] = 1
			}
			category = append(category, oneHot...)
		}
	}
	return patches, centers, points, category
}

// Output holds what the model's heads give, as logits that are already divided by
// their temperature. The fields of an absent head are nil, as are Parts and Scene with no Points.
type Output struct {
	Embedding  []float32 // [EmbeddingSize()], of unit length
	Classes    []float32 // [len(Classify.Classes)]
	Categories []float32 // [Parts.CategoryLogits()]
	Parts      []float32 // [len(Points), Parts.PartLogits()]
	Scene      []float32 // [len(Points), len(Scene.Classes)]
}

// Split cuts the output for a batch into one for each cloud.
func (o Output) Split(clouds int) []Output {
	outputs := make([]Output, clouds)
	for i := range outputs {
		own := func(all []float32) []float32 { return slices.Clip(all[i*len(all)/clouds : (i+1)*len(all)/clouds]) }
		outputs[i] = Output{own(o.Embedding), own(o.Classes), own(o.Categories), own(o.Parts), own(o.Scene)}
	}
	return outputs
}
