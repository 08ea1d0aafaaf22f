package service

import (
	"context"
	"fmt"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// inferParts runs the network for the shape's category, and for the parts of its sampled points.
func (j *job) inferParts(ctx context.Context) (*preprocess.Object, model.Output, error) {
	object, tokens, err := j.tokenize(ctx, j.model.Spec.Parts.Centers)
	if err != nil {
		return nil, model.Output{}, err
	}
	out, err := j.infer(ctx, model.Input{Tokens: tokens, Points: object.Points, Category: j.Category})
	return object, out, err
}

// segmentObject takes the parts of one category from what inferParts gave, and carries the labels to the file's records.
func (j *job) segmentObject(ctx context.Context, object *preprocess.Object, out model.Output) (*Segmentation, error) {
	parts := j.model.Spec.Parts
	category := parts.Index(j.Category)
	if j.Category == "" {
		category = model.Best(out.Categories)
	}
	if category == len(parts.Categories) {
		return nil, fmt.Errorf("%w: model %q knows the parts of %s, and this object looks like none of them; give category if it is one, or units if it is a scene",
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
