package train

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
)

const decoderDepth = 4

// selfDistillation is Point-MSD's objective: a student that sees some of a cloud's patches
// predicts, for the others, the features of a teacher that sees them all.
type selfDistillation struct {
	MaskToken *nn.Param    `weight:"mask_token"`
	Decoder   *model.Stack `weight:"decoder"` // nil when the mask tokens enter the encoder

	model    *model.Model
	teacher  *teacher
	settings *Pretraining
	blocks   []int
	paper    bool
}

func newSelfDistillation(m *model.Model, settings *Pretraining, paper bool, rng *rand.Rand) (*selfDistillation, error) {
	size := m.Spec.Size
	o := &selfDistillation{model: m, teacher: newTeacher(m), settings: settings, blocks: settings.TargetBlocks, paper: paper}
	for i := size.Depth / 2; i < size.Depth && len(settings.TargetBlocks) == 0; i++ {
		o.blocks = append(o.blocks, i)
	}
	if slices.Min(o.blocks) < 0 || slices.Max(o.blocks) >= size.Depth {
		return nil, fmt.Errorf("--target-blocks must lie between 0 and %d", size.Depth-1)
	}
	o.MaskToken = &nn.Param{Shape: []int{size.Width}, Role: nn.Undecayed, Initial: func(rng *rand.Rand, _ int) float64 {
		return 0.02 * rng.NormFloat64()
	}}
	if settings.MaskTokens == "decoder" {
		size.Depth = decoderDepth
		o.Decoder = new(model.NewStack(size))
	}
	for _, p := range o.params() {
		p.Initialize(rng)
	}
	return o, nil
}

func (o *selfDistillation) params() []*nn.Param { return nn.Collect("pretrain", o) }

func (o *selfDistillation) ops(g *nn.Graph) nn.Ops {
	if o.settings.Propagate {
		return propagating{g}
	}
	return g
}

// embed makes tokens of some rows of patches [B, L, K, 3].
func (o *selfDistillation) embed(g *nn.Graph, patches nn.Value, m mask, rows []int) nn.Value {
	shape := nn.Shape(patches)
	picked := g.Gather(m.shape(rows), rows, g.Reshape(patches, shape[0]*shape[1], 3*shape[2]))
	return o.model.Encoder.Patches.Forward(g, g.Reshape(picked, append(m.shape(rows), shape[2], 3)...))
}

// student predicts the hidden tokens' features from the visible tokens and all positions (Eq. 5).
func (o *selfDistillation) student(g *nn.Graph, visible, positions nn.Value, m mask) nn.Value {
	pick := func(rows []int, from ...nn.Value) nn.Value { return g.Gather(m.shape(rows), rows, from...) }
	blanks := pick(make([]int, len(m.hidden)), g.Weight(o.MaskToken))
	if o.Decoder == nil {
		all := g.Add(pick(m.restored(), visible, blanks), positions)
		return pick(m.hidden, o.model.Encoder.Stack.Forward(o.ops(g), all).Final)
	}
	where := pick(m.visible, positions)
	encoded := o.model.Encoder.Stack.Forward(o.ops(g), g.Add(visible, where)).Final
	rows, hidden := m.appended()
	all := pick(rows, g.Add(encoded, where), g.Add(blanks, pick(m.hidden, positions)))
	return pick(hidden, o.Decoder.Forward(o.ops(g), all).Final)
}

func (o *selfDistillation) loss(g *nn.Graph, _ *job, batch []*example) (float64, error) {
	in, m := o.model.Batch(g, inputs(batch)...), o.settings.newMask(batch, g.Mode.Noise)
	visible, positions := o.embed(g, in.Patches, m, m.visible), o.model.Encoder.Position.Forward(g, in.Centers)
	predicted := o.student(g, visible, positions, m)

	targets, err := o.targets(g, in, visible, positions, m)
	if err != nil {
		return 0, err
	}

	// Eq. 8, and with Eq. 9, Eq. 10.
	loss := smoothL1(g.Grad(predicted), nn.Data(predicted), nn.Data(g.Gather(m.shape(m.hidden), m.hidden, targets)), 1)
	if o.settings.GlobalLoss {
		mean := g.Mean(predicted)
		loss += smoothL1(g.Grad(mean), nn.Data(mean), nn.Data(g.Mean(targets)), 1)
	}
	return loss, nil
}
