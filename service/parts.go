package service

import (
	"context"
	"fmt"

	"github.com/pointmsd/pointmsd/model"
)

// segmentObject labels the sampled points with the parts of one category, and carries the labels to the file's records.
func (j *job) segmentObject(ctx context.Context) (*Segmentation, error) {
	parts := j.model.Spec.Parts
	object, tokens, err := j.tokenize(ctx, parts.Centers)
	if err != nil {
		return nil, err
	}
	out, err := j.infer(ctx, model.Input{Tokens: tokens, Points: object.Points, Category: j.Category})
	if err != nil {
		return nil, err
	}
	category := parts.Index(j.Category)
	if j.Category == "" {
		category = model.Best(out.Categories)
	}
	if category == len(parts.Categories) {
		return nil, fmt.Errorf("%w: model %q knows the parts of %s, and this object looks like none of them; give category if it is one",
			ErrNoCategory, j.model.Name, categoryNames(parts))
	}

	s, err := j.carry(ctx, parts.Categories[category].Parts, func(ctx context.Context) (records, faces []int32, err error) {
		return object.Carry(ctx, parts.Labels(out.Parts, category))
	})
	if err == nil {
		s.Category, s.CategoryScore = parts.Categories[category].Name, &model.Softmax(out.Categories)[category]
	}
	return s, err
}
