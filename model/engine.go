package model

import (
	"context"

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

// Output holds what the model's heads give, as logits that are already divided by
// their temperature. The fields of an absent head are nil, as are Parts and Scene with no Points.
type Output struct {
	Embedding  []float32 // [Width], of unit length
	Classes    []float32 // [len(Classify.Classes)]
	Categories []float32 // [Parts.CategoryLogits()]
	Parts      []float32 // [len(Points), Parts.PartLogits()]
	Scene      []float32 // [len(Points), len(Scene.Classes)]
}
