package service

import (
	"context"
	"errors"
	"slices"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// seesRoom reports whether the model took the shape for an indoor scene.
func (m *Model) seesRoom(out model.Output) bool {
	return m.Spec.Parts != nil && m.Spec.Parts.Room && model.Best(out.Categories) == m.Spec.Parts.RoomLogit()
}

// segment has the shape labelled as an object or as a scene.
func (j *job) segment(ctx context.Context) (*Segmentation, error) {
	models := j.service.models
	forParts, forScenes := models.segmenters(j.Params)
	// Geometry alone takes a large box for a room, so a model that has learned the difference is asked instead.
	learned := forParts != nil && forParts.Spec.Parts.Room && slices.Index(models, forParts) < slices.Index(models, forScenes)
	if forScenes != nil && !learned {
		if s, err := j.segmentScene(ctx, forScenes); forParts == nil || !errors.Is(err, preprocess.ErrNoLayout) {
			return s, err
		}
	}
	j.model = forParts
	object, out, err := j.inferParts(ctx)
	if err != nil {
		return nil, err
	}
	// Only a scene needs units, so a caller who gives them for what is no known object means one.
	if learned && (forParts.seesRoom(out) || j.Units != "" && model.Best(out.Categories) >= len(forParts.Spec.Parts.Categories)) {
		return j.segmentScene(ctx, forScenes)
	}
	if err := j.use(forParts); err != nil {
		return nil, err
	}
	return j.segmentObject(ctx, object, out)
}
