package train

import (
	"context"
	"path/filepath"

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

// poses is the job's data with its up stated and, if the model tells the difference, without.
func (j *job) poses(pose preprocess.Pose) []source {
	unposed := j.source
	unposed.up = preprocess.Up{}
	if j.task == Scene || pose != preprocess.Canonical {
		return []source{j.source}
	}
	return []source{j.source, unposed}
}
