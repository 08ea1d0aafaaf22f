package train

import (
	"math"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
)

// muon moves a matrix equally far along every direction of its momentum (Jordan et al., 2024).
type muon struct {
	precision kernel.Precision
	// last holds the layers that give logits, whose rows are classes and not directions.
	last []*nn.Param
}

func (m *muon) suits(p *nn.Param) bool {
	return p.Role == nn.Decayed && slices.Min(p.Shape) >= 16 && !slices.Contains(m.last, p)
}

// step takes Nesterov's step with AdamW's clipping and decay, and clears the gradient.
func (m *muon) step(p *nn.Param, momentum []float32, rate float64, adam kernel.AdamW, scratch *kernel.Scratch) {
	const kept = 0.95
	direction := p.Grad
	kernel.Affine(direction, p.Grad, adam.Clip, 0)
	kernel.Affine(momentum, momentum, kept, 0)
	kernel.Add(momentum, momentum, direction)
	kernel.Axpy(direction, momentum, kept)
	kernel.Orthogonalize(direction, p.Shape[0], m.precision, scratch)
	// This length moves each weight about as far as AdamW would at the same rate.
	length := 0.2 * math.Sqrt(float64(slices.Max(p.Shape)))
	kernel.Affine(p.Data, p.Data, adam.Keep, 0)
	kernel.Axpy(p.Data, direction, float32(-rate*length))
	clear(p.Grad)
}

// A layer with three inputs needs weights far larger than a wide layer's before it can tell
// near places apart. Beside Muon, such layers start larger and move this many times as fast.
const coordinateRate = 15

func readsCoordinates(p *nn.Param) bool { return len(p.Shape) == 2 && p.Shape[1] == 3 }

// sharpen scales up an untrained position embedding, which is otherwise nearly linear, and faint beside the patches'.
func sharpen(position *model.Position) {
	for p, factor := range map[*nn.Param]float32{position.Hidden.Weight: 10, position.Hidden.Bias: 5, position.Out.Weight: 3} {
		kernel.Affine(p.Data, p.Data, factor, 0)
	}
}
