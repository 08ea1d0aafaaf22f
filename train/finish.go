package train

import (
	"context"
	"math"
	"path/filepath"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// finish rounds the weights for storage, calibrates and validates those, and writes the model and the report.
func (t *trainer) finish(ctx context.Context, options Options) ([]*Result, error) {
	for _, p := range t.model.Params() {
		if p.Role == nn.Decayed {
			p.RoundToHalf()
			p.Changed(new(kernel.Scratch))
		}
	}
	if err := t.fitMetric(ctx); err != nil {
		return nil, err
	}
	if err := t.fitRooms(ctx); err != nil {
		return nil, err
	}
	var sources []source
	for _, j := range t.jobs {
		sources = append(sources, j.poses(t.model.Spec.Preprocess.Pose)...)
	}
	judge, results := t.judge(kernel.FP32), make([]*Result, len(sources))
	var err error
	for i, s := range sources {
		if results[i], err = judge.evaluate(ctx, s, dataset.Validation); err != nil {
			return nil, err
		}
	}
	if t.model.Spec.Precisions, err = t.passingPrecisions(ctx, sources, results); err != nil {
		return nil, err
	}
	t.calibrate(results)
	if err := t.model.Save(filepath.Join(options.Out, ModelFile)); err != nil {
		return nil, err
	}
	return results, t.describe(options.Out, results)
}

// calibrate fits the heads' temperatures.
func (t *trainer) calibrate(results []*Result) {
	var classes, categories []guess
	for _, result := range results {
		result.CalibrationError = nil // measured before the temperature was known
		for _, o := range result.objects {
			if result.Task == Classify {
				classes = append(classes, guess{o.Classes, o.class})
			}
			if parts := t.model.Spec.Parts; parts != nil {
				categories = append(categories, guess{o.Categories, t.settings.categoryOf(result.dataClasses[o.class], parts)})
			}
		}
	}
	if head := t.model.Spec.Classify; head != nil {
		head.Temperature = temperature(classes)
	}
	if head := t.model.Spec.Parts; head != nil {
		head.Temperature = temperature(categories)
	}
}

// poses is the job's data with its up stated and, if the model tells the difference, without.
func (j *job) poses(pose preprocess.Pose) []source {
	unposed := j.source
	unposed.up = preprocess.Up{}
	if j.task == Scene || pose != preprocess.Canonical {
		return []source{j.source}
	}
	return []source{j.source, unposed}
}

// guess is a head's logits, and the right answer or -1.
type guess struct {
	logits []float32
	truth  int
}

// temperature finds the divisor of the logits under which the right answers are likeliest. A trace of
// smoothing keeps a few samples that are all right from asking for certainty.
func temperature(guesses []guess) float32 {
	guesses = slices.DeleteFunc(guesses, func(g guess) bool { return g.truth < 0 })
	best, least := float32(1), math.Inf(1)
	for step := -30; step <= 30 && len(guesses) > 0; step++ {
		candidate, loss := float32(math.Exp2(float64(step)/15)), 0.0
		for _, g := range guesses {
			scaled := make([]float32, len(g.logits))
			kernel.Affine(scaled, g.logits, 1/candidate, 0)
			loss += crossEntropy(make([]float32, len(scaled)), scaled, g.truth, 1/float32(len(guesses)+1), 1)
		}
		if loss < least {
			best, least = candidate, loss
		}
	}
	return best
}
