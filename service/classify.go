package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pointmsd/pointmsd/model"
)

const defaultTopK = 5

// Prediction is a class and its probability.
type Prediction struct {
	Label string  `json:"label"`
	Score float32 `json:"score"`
}

// Classification is the best class of an object, and the few best in order.
type Classification struct {
	Answer
	Prediction
	Top []Prediction `json:"top"`
}

// Classify labels an object.
func (s *Service) Classify(ctx context.Context, c *Cloud, p Params) (*Classification, error) {
	return run(ctx, s, Classify, c, p, (*job).classify)
}

func (j *job) classify(ctx context.Context) (*Classification, error) {
	object, out, err := j.describe(ctx)
	if err != nil {
		return nil, err
	}
	if j.Model == "" && j.seesRoom(ctx, object, out) {
		return nil, fmt.Errorf("%w, and labels are for single objects: segment it, or give the model %q if it is an object", ErrRoom, j.model.Name)
	}
	all := make([]Prediction, len(out.Classes))
	for i, score := range model.Softmax(out.Classes) {
		all[i] = Prediction{j.model.Spec.Classify.Classes[i], score}
	}
	slices.SortStableFunc(all, func(a, b Prediction) int { return cmp.Compare(b.Score, a.Score) })
	return &Classification{Answer: j.answer, Prediction: all[0], Top: all[:min(cmp.Or(j.TopK, defaultTopK), len(all))]}, nil
}
