package service

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/pointmsd/pointmsd/internal/telemetry"
	"github.com/pointmsd/pointmsd/preprocess"
)

// voxelBytes is what one voxel of a scene holds besides its votes: its places in the maps, lists and trees.
const voxelBytes = 200

// segmentScene finds how a scene lies, thins it, labels its tiles on every core, and carries the blended labels to the file's records.
func (j *job) segmentScene(ctx context.Context, m *Model) (*Segmentation, error) {
	layout, err := preprocess.FindLayout(ctx, j.shape, preprocess.Layout{Up: j.Up, Units: j.Units})
	if err != nil {
		return nil, err
	}
	if err := j.use(m); err != nil {
		return nil, err
	}
	// However small its file, a scene is long work, which must not keep a core from others.
	if err := j.moveTo(ctx, j.service.largeFiles); err != nil {
		return nil, err
	}
	spec, end := j.model.Spec.Scene, telemetry.Stage(ctx, "tokenize")
	scene, err := preprocess.NewScene(ctx, j.shape, layout.Up, preprocess.Metres(layout.Units), spec.Tiling, func(voxels int) error {
		return j.cloud.lease.grow(ctx, int64(voxels*(voxelBytes+4*len(spec.Classes))))
	})
	if end(); err != nil {
		return nil, err
	}
	votes, err := j.vote(ctx, scene)
	if err != nil {
		return nil, err
	}
	s, err := j.carry(ctx, spec.Classes, votes.Carry)
	if err == nil {
		s.Up, s.Units = layout.Up, layout.Units
	}
	return s, err
}

// vote runs each tile in its turn among the small requests.
func (j *job) vote(ctx context.Context, scene *preprocess.Scene) (*preprocess.Votes, error) {
	middles, limits := scene.Middles(), j.service.limits
	if limits.MaxTiles > 0 && len(middles) > limits.MaxTiles {
		return nil, &LimitError{What: fmt.Sprintf("covers %d tiles, more than %d", len(middles), limits.MaxTiles), Flag: "--max-tiles"}
	}
	defer telemetry.Stage(ctx, "infer")()
	votes := scene.NewVotes(len(j.model.Spec.Scene.Classes))
	tiles, ctx := errgroup.WithContext(ctx)
	tiles.SetLimit(limits.Threads)
	for _, middle := range middles {
		tiles.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil { // no handler stands above this goroutine
					err = fmt.Errorf("panic in a tile: %v", cause)
				}
			}()
			if err := j.service.cores.await(ctx); err != nil {
				return err
			}
			defer j.service.cores.leave()
			tile := scene.Tile(middle, 0)
			out, err := j.model.run(ctx, j.model.Spec.TileInput(tile))
			if err == nil {
				votes.Add(tile, out.Scene)
			}
			return err
		})
	}
	return votes, tiles.Wait()
}
