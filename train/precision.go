package train

import (
	"context"
	"math"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// The gates that a precision must pass against float32, before serving takes it unasked.
const (
	leastAgreement = 0.99
	mostDrift      = 0.003 // of accuracy and mIoU
	leastCosine    = 0.999
	// leastEvidence is how many objects, or points of scenes, it takes to show that.
	leastEvidence = 300
)

// compare notes how far r is from the same measurement in float32, and reports whether it passes the gates.
func (r *Result) compare(exact *Result) (passes bool) {
	passes = len(r.objects) >= leastEvidence || r.Task == Scene && len(r.labels) >= leastEvidence
	if len(r.labels) > 0 {
		equal := 0
		for i, label := range r.labels {
			if label == exact.labels[i] {
				equal++
			}
		}
		r.LabelAgreement = new(float64(equal) / float64(len(r.labels)))
		passes = passes && *r.LabelAgreement >= leastAgreement
	}
	if len(r.objects) > 0 {
		cosine := 1.0
		for i, o := range r.objects {
			cosine = min(cosine, float64(kernel.Dot(o.Embedding, exact.objects[i].Embedding)))
		}
		r.LeastCosine, passes = &cosine, passes && cosine >= leastCosine
	}
	for ours, theirs := range map[*float64]*float64{r.Accuracy: exact.Accuracy, r.InstanceMIoU: exact.InstanceMIoU, r.ClassMIoU: exact.ClassMIoU} {
		passes = passes && (ours == nil || math.Abs(*ours-*theirs) <= mostDrift)
	}
	return passes
}

// judge runs the model as serving does.
func (t *trainer) judge(precision kernel.Precision) evaluator {
	t.graph.Precision = precision
	return evaluator{t.model.Fold(), t.team, t.graph}
}

// passingPrecisions tries this CPU's faster precisions on the validation data, whose results in float32 are given.
func (t *trainer) passingPrecisions(ctx context.Context, sources []source, exact []*Result) (passing []kernel.Precision, err error) {
	if slices.ContainsFunc(exact, func(r *Result) bool { copied := *r; return !copied.compare(r) }) {
		return nil, nil // too little data for anything to pass
	}
	for _, precision := range slices.DeleteFunc(kernel.Native(), func(p kernel.Precision) bool { return p == kernel.FP32 }) {
		judge, passes := t.judge(precision), true
		for i := 0; i < len(sources) && passes; i++ {
			result, err := judge.evaluate(ctx, sources[i], dataset.Validation)
			if err != nil {
				return nil, err
			}
			passes = result.compare(exact[i])
		}
		if passes {
			passing = append(passing, precision)
		}
	}
	return passing, nil
}
