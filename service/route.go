package service

import (
	"context"
	"errors"
	"slices"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
)

// Log-odds that a shape is a room, chosen on validation data. A dresser can look like one to the model,
// and in some unit any box measures like one, so the model's word alone is enough only when it is sure.
const (
	surelyRoom = 6
	// fittingRoom is enough for a shape that has a room's layout, and each further hint lowers that.
	fittingRoom, hint = 4, 3
)

// seesRoom reports whether a shape, of which the job's model gave out, is an indoor scene.
func (j *job) seesRoom(ctx context.Context, object *preprocess.Object, out model.Output) bool {
	rooms := j.model.Spec.Rooms
	if rooms == nil {
		return false
	}
	odds, needed := rooms.LogOdds(out.Embedding), float32(fittingRoom)
	if scanned(j.shape) {
		needed -= hint
		// In a thousand points, a storey is little more than two sheets.
		if preprocess.Flat(object.Extents) {
			needed -= hint
		}
	}
	if odds > surelyRoom || odds < needed-hint {
		return odds > surelyRoom
	}
	// Units are left out, since with them and up any shape would fit.
	layout, err := preprocess.FindLayout(ctx, j.shape, preprocess.Layout{Up: j.Up})
	if layout.Customary() {
		needed -= hint
	}
	return err == nil && odds >= needed
}

// scanned reports whether a shape is as fine as the scan of a room.
func scanned(shape *format.Shape) bool {
	return len(shape.FaceEnds) >= 20_000 || len(shape.FaceEnds) == 0 && len(shape.Points) >= 5000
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
	if learned && (j.Units != "" && model.Best(out.Categories) == len(forParts.Spec.Parts.Categories) || j.seesRoom(ctx, object, out)) {
		return j.segmentScene(ctx, forScenes)
	}
	if err := j.use(forParts); err != nil {
		return nil, err
	}
	return j.segmentObject(ctx, object, out)
}
