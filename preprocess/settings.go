// Package preprocess turns a file's geometry into the network's tokens, and carries labels back.
// Training and serving call the same code. Nothing in it is random unless training asks: every choice
// follows from the geometry, never from the order of the file. It imports only preprocess/format and internal/kernel.
package preprocess

import "errors"

// ErrUnusable marks geometry that no model can answer. The wrapping error says why.
var ErrUnusable = errors.New("unusable geometry")

// Point is a position in a normalised frame.
type Point = [3]float32

// Settings is how a model wants its objects. It is stored with the weights.
type Settings struct {
	// Points is the size of an object's sample.
	Points int `json:"points" validate:"min=16,max=16384"`
	// Centers counts the patches, and Neighbors the points in each.
	Centers   int  `json:"centers" validate:"min=3,max=1024,ltefield=Points"`
	Neighbors int  `json:"neighbors" validate:"min=1,max=128,ltefield=Points"`
	Pose      Pose `json:"pose" validate:"oneof=canonical free stored"`
}

// Pose says how an object is turned.
type Pose string

// The poses.
const (
	// Canonical follows the principal axes: in the ground plane if up is known, or else in space.
	Canonical Pose = "canonical"
	// Free is Canonical with up ignored, for a model that was trained without knowing it.
	Free Pose = "free"
	// Stored keeps the file's axes, but for turning a known up to +Z. It also keeps every stray.
	Stored Pose = "stored"
)

// DefaultSettings is the paper's tokens, in a canonical pose.
func DefaultSettings() Settings {
	return Settings{Points: 1024, Centers: 64, Neighbors: 32, Pose: Canonical}
}

// Tiling is how a model wants its scenes. Lengths are in metres.
type Tiling struct {
	// Voxel is the spacing to which a scene is thinned.
	Voxel float64 `json:"voxel" validate:"min=0.001,max=100"`
	// Side is that of a tile, which is a square column.
	Side float64 `json:"side" validate:"gtfield=Voxel,max=10000"`
	// Points and Centers count a tile's points and patches.
	Points  int `json:"points" validate:"min=128,max=16384"`
	Centers int `json:"centers" validate:"min=3,max=1024,ltefield=Points"`
}

// DefaultTiling suits rooms.
func DefaultTiling() Tiling { return Tiling{Voxel: 0.04, Side: 2, Points: 4096, Centers: 128} }
