package model

import (
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/preprocess"
)

// Spec is all that a model file says besides its weights. An absent head is nil.
type Spec struct {
	Size       Size                `json:"size"`
	Preprocess preprocess.Settings `json:"preprocess"`
	Classify   *ClassifySpec       `json:"classify,omitempty"`
	Parts      *PartsSpec          `json:"parts,omitempty"`
	Scene      *SceneSpec          `json:"scene,omitempty"`
	// EmbedMax puts the tokens' maximum into the embedding, beside their mean.
	EmbedMax bool `json:"embed_max,omitzero"`
	// Metric says that the embedding passes through one.
	Metric bool       `json:"metric,omitzero"`
	Rooms  *RoomsSpec `json:"rooms,omitempty"`
	// Precisions are those besides float32 in which the model was measured to give the same answers.
	Precisions []kernel.Precision `json:"precisions,omitempty"`
	// Terms states the terms of use of the data that the weights were trained on.
	Terms string `json:"terms,omitempty" validate:"max=4096"`
}

// EmbeddingSize counts the numbers of an embedding.
func (s Spec) EmbeddingSize() int {
	if s.EmbedMax {
		return 2 * s.Size.Width
	}
	return s.Size.Width
}

// Fastest is the fastest precision on this CPU that is known to suit the model.
func (s Spec) Fastest() kernel.Precision {
	native := kernel.Native()
	return native[slices.IndexFunc(native, func(p kernel.Precision) bool { return p == kernel.FP32 || slices.Contains(s.Precisions, p) })]
}

// Size holds the dimensions of the network. Every hidden layer is a fixed multiple of Width.
type Size struct {
	Width int `json:"width" validate:"min=6,max=3072"`
	Depth int `json:"depth" validate:"min=1,max=96"`
	State int `json:"state" validate:"min=1,max=64"`
}

// PaperSize is Point-MSD as published.
func PaperSize() Size { return Size{Width: 384, Depth: 12, State: 16} }

// ClassifySpec describes the head that labels a whole object.
type ClassifySpec struct {
	Classes []string `json:"classes" validate:"min=2,max=65536,unique"`
	// Temperature divides the logits before the softmax, so that scores are calibrated.
	Temperature float32 `json:"temperature" validate:"gt=0"`
}

// PartsSpec describes the heads that find an object's category and the part of each point.
type PartsSpec struct {
	Categories []Category `json:"categories" validate:"min=1,max=4096,unique=Name,dive"`
	// Other adds one last category logit, for objects that belong to no category.
	Other bool `json:"other"`
	// Centers is the number of tokens for segmentation.
	Centers     int     `json:"centers" validate:"min=3,max=1024"`
	Temperature float32 `json:"temperature" validate:"gt=0"`
}

// Category is a kind of object, with the names of its parts.
type Category struct {
	Name  string   `json:"name" validate:"required"`
	Parts []string `json:"parts" validate:"min=1,max=256"`
}

// Range returns where a category's parts lie among each point's logits.
func (s *PartsSpec) Range(category int) (from, to int) {
	for _, c := range s.Categories[:category] {
		from += len(c.Parts)
	}
	return from, from + len(s.Categories[category].Parts)
}

// Index returns the position of the named category, or -1.
func (s *PartsSpec) Index(name string) int {
	return slices.IndexFunc(s.Categories, func(c Category) bool { return c.Name == name })
}

// CategoryLogits counts the categories, and "other" if the head has it.
func (s *PartsSpec) CategoryLogits() int {
	if s.Other {
		return len(s.Categories) + 1
	}
	return len(s.Categories)
}

// PartLogits counts the parts of all categories.
func (s *PartsSpec) PartLogits() int {
	_, to := s.Range(len(s.Categories) - 1)
	return to
}

// RoomsSpec tells an indoor scene from an object, by its embedding.
type RoomsSpec struct {
	Weights []float32 `json:"weights"`
	Bias    float32   `json:"bias"`
}

// LogOdds is positive for what is more like a room.
func (s *RoomsSpec) LogOdds(embedding []float32) float32 {
	return kernel.Dot(s.Weights, embedding) + s.Bias
}

// SceneSpec describes the head that labels each point of a tile of a scene.
type SceneSpec struct {
	Classes []string          `json:"classes" validate:"min=2,max=4096,unique"`
	Tiling  preprocess.Tiling `json:"tiling"`
}
