package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pointmsd/pointmsd/internal/nn"
)

// ErrDiverged reports a loss or a gradient that is not finite.
var ErrDiverged = errors.New("training diverged")

// batch names the examples of one step.
type batch struct {
	job      int
	examples []int
}

// view names one of the random views of an example.
type view struct{ job, example, number int }

// random returns the generator for one use in the run. No state passes from step to step, so a resumed run draws the same.
func (t *trainer) random(use string, a, b, c int) *rand.Rand {
	var seed [32]byte
	copy(seed[:], fmt.Sprintf("%.1s%x %x %x %x", use, a, b, c, t.settings.Seed))
	return rand.New(rand.NewChaCha8(seed))
}

// plan deals an epoch's examples into full batches, and interleaves the jobs'.
func (t *trainer) plan(epoch int) (batches []batch) {
	rng := t.random("plan", epoch, 0, 0)
	for i, j := range t.jobs {
		for examples := range slices.Chunk(rng.Perm(j.examples)[:j.examples/j.batch*j.batch], j.batch) {
			batches = append(batches, batch{i, examples})
		}
	}
	rng.Shuffle(len(batches), func(a, b int) { batches[a], batches[b] = batches[b], batches[a] })
	return batches
}

// draw makes a batch's examples. A frozen encoder gets the same few views again and again.
func (t *trainer) draw(ctx context.Context, b batch, epoch int) ([]*example, error) {
	const rememberedExamples = 4096 // as many as there are if that is more, at one view each
	j, examples := t.jobs[b.job], make([]*example, len(b.examples))
	if t.settings.frozen() {
		epoch %= min(16, max(1, rememberedExamples/j.examples))
	}
	err := each(ctx, t.team, len(examples), func(i int) (err error) {
		if examples[i] = t.views[view{b.job, b.examples[i], epoch}]; examples[i] == nil {
			examples[i], err = j.draw(ctx, b.examples[i], t.random("view", b.job, b.examples[i], epoch))
		}
		return err
	})
	for i := 0; i < len(examples) && t.settings.frozen(); i++ {
		t.views[view{b.job, b.examples[i], epoch}] = examples[i]
	}
	return examples, err
}

// step learns from one batch, and returns its loss. After an error the run is not fit to save.
func (t *trainer) step(ctx context.Context, b batch, epoch, steps int) (float64, error) {
	examples, err := t.draw(ctx, b, epoch)
	if err != nil {
		return 0, err
	}
	if s := t.settings.Supervision; s != nil && float64(t.Step) < s.Coarse*float64(steps) {
		for _, e := range examples {
			e.coarsen()
		}
	}
	g, before := t.graph, t.graph.MultiplyAdds
	g.Mode = nn.Training(t.Step, t.random("noise", t.Step, 0, 0))
	loss, err := t.objective.loss(g, t.jobs[b.job], examples)
	if err != nil {
		return 0, err
	}
	g.Backward()
	norm := t.optimizer.gradientNorm(t.team)
	if math.IsNaN(loss * norm * 0) {
		return 0, fmt.Errorf("%w at step %d, with a loss of %g; the last good checkpoint stands; start again with a lower --rate", ErrDiverged, t.Step+1, loss)
	}
	t.Step++
	t.MultiplyAdds += g.MultiplyAdds - before
	progress := float64(t.Step) / float64(steps)
	t.optimizer.step(t.team, t.Step, t.schedule.rate*rateAt(progress), norm)
	if t.teacher != nil {
		t.teacher.follow(t.team, progress, steps)
	}
	return loss, nil
}
