package service

import (
	"context"
	"errors"
	"slices"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// Log-odds that a shape is a room. A dresser can look like one to the model, and any large box measures like one,
// so the model's word is enough only when it is sure.
const maybeRoom, surelyRoom = -1, 6

// seesRoom reports whether a shape, of which the job's model gave out, is an indoor scene.
func (j *job) seesRoom(ctx context.Context, out model.Output) bool {
	rooms := j.model.Spec.Rooms
	if rooms == nil {
		return false
	}
	if odds := rooms.LogOdds(out.Embedding); odds < maybeRoom || odds > surelyRoom {
		return odds > surelyRoom
	}
	// Units are left out, since with them and up any shape would fit.
	_, err := preprocess.FindLayout(ctx, j.shape, preprocess.Layout{Up: j.Up})
	return err == nil
}

// segment has the shape labelled as an object or as a scene.
func (j *job) segment(ctx context.Context) (*Segmentation, error) {
	models := j.service.models
	forParts, forScenes := models.segmenters(j.Params)
	learned := forParts != nil && forParts.Spec.Rooms != nil && slices.Index(models, forParts) < slices.Index(models, forScenes)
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
	if learned && (j.Units != "" && model.Best(out.Categories) == len(forParts.Spec.Parts.Categories) || j.seesRoom(ctx, out)) {
		return j.segmentScene(ctx, forScenes)
	}
	if err := j.use(forParts); err != nil {
		return nil, err
	}
	return j.segmentObject(ctx, object, out)
}
