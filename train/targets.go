package train

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
)

// ErrCollapsed reports that pre-training found the trivial answer, the same features for everything.
var ErrCollapsed = errors.New("pre-training collapsed")

// minSpread is the standard deviation of the targets below which a run has collapsed.
const minSpread = 0.1

// targets is what the teacher makes of every token, given the student's visible tokens and positions.
//
// The paper's teacher shares those with the student, who in a short run learns to shape them so that a
// target follows from its position alone. So ours embeds its own, and each channel is standardised over the batch.
func (o *selfDistillation) targets(g *nn.Graph, in model.Inputs, visible, positions nn.Value, m mask) (nn.Value, error) {
	defer within(g, nn.Mode{BatchStatistics: g.Mode.BatchStatistics, Step: g.Mode.Step})()
	var tokens nn.Value
	if rows := m.restored(); o.paper {
		tokens = g.Add(g.Gather(m.shape(rows), rows, visible, o.embed(g, in.Patches, m, m.hidden)), positions)
	} else {
		tokens = o.teacher.Tokens(g, in.Patches, in.Centers)
	}
	targets, width := o.average(append([]nn.Value{tokens}, o.teacher.see(g, o.ops(g), tokens).Blocks...)), tokens.Width()
	scale, shift, spread := standardizing(targets, width)
	if spread < minSpread {
		return nil, fmt.Errorf("%w: the targets' spread fell to %.3f, under %g; start again with a lower --rate or more varied data", ErrCollapsed, spread, minSpread)
	}
	for at := 0; at < len(targets) && !o.paper; at += width {
		kernel.ScaleShift(targets[at:][:width], targets[at:], scale, shift)
	}
	return g.Input(targets, nn.Shape(tokens)...), nil
}

// average is the mean of the chosen blocks' outputs, normalised before and after (Eq. 6). The stream
// starts with the first block's input. The paper's recipe takes only what each block's mixer adds.
func (o *selfDistillation) average(stream []nn.Value) []float32 {
	width := stream[0].Width()
	sum, own := make([]float32, len(nn.Data(stream[0]))), make([]float32, width)
	for at := 0; at < len(sum); at += width {
		target := sum[at:][:width]
		for _, block := range o.blocks {
			if copy(own, nn.Data(stream[block+1])[at:]); o.paper {
				kernel.Axpy(own, nn.Data(stream[block])[at:], -1)
			}
			nn.Standardize(own, own)
			kernel.Add(target, target, own)
		}
		nn.Standardize(target, target)
	}
	return sum
}

// standardizing returns what gives each channel of some tokens mean 0 and variance 1, and their mean standard deviation.
func standardizing(tokens []float32, width int) (scale, shift []float32, spread float64) {
	sum, squares, n := make([]float32, width), make([]float32, width), float32(len(tokens)/width)
	for token := range slices.Chunk(tokens, width) {
		kernel.Moments(sum, squares, token, tokens)
	}
	scale, shift = make([]float32, width), make([]float32, width)
	for i := range sum {
		deviation := math.Sqrt(float64(max(squares[i]/n-sum[i]*sum[i]/(n*n), 0)) + 1e-6)
		scale[i], spread = float32(1/deviation), spread+deviation/float64(width)
		shift[i] = -(tokens[i] + sum[i]/n) * scale[i]
	}
	return scale, shift, spread
}
