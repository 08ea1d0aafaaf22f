package main

import (
	"context"
	"errors"
	"os"

	"golang.org/x/term"

	"github.com/pointmsd/pointmsd/batch"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/service"
)

// batchFlags are what classify, embed and segment share.
type batchFlags struct {
	Paths        []string      `arg:"" name:"path" sep:"none" help:"Files, and folders to search. The exit code is 3 if only some files succeed."`
	Up           preprocess.Up `placeholder:"AXIS" help:"The files' up direction: x, y, z, a negative such as --up=-y, or a vector such as 0,-0.9,-0.4 (default: unknown)."`
	ModelVersion string        `placeholder:"DIGEST" help:"Fail unless the model has this model_version."`
	Shard        batch.Shard   `placeholder:"I/N" help:"Do only part I of N, counting from 0. A hash of its path decides a file's part."`
	modelFlags   `embed:""`
}

func (f *batchFlags) run(params service.Params, task func(*batch.Batch) error) error {
	models, err := f.load()
	if err != nil {
		return err
	}
	defer models.Close()
	params.Up, params.Version = f.Up, f.ModelVersion
	if len(f.Model) == 1 {
		params.Model = models[0].Name
	}
	return task(&batch.Batch{
		Service: service.New(models, service.Limits{Threads: f.threads()}),
		Params:  params, Paths: f.Paths, Shard: f.Shard,
		Results: os.Stdout, Log: os.Stderr,
		Progress: term.IsTerminal(int(os.Stderr.Fd())), ResultsShown: term.IsTerminal(int(os.Stdout.Fd())),
	})
}

type classifyCmd struct {
	TopK       int `name:"top-k" default:"5" help:"How many labels to list."`
	batchFlags `embed:""`
}

func (c *classifyCmd) Run(ctx context.Context) error {
	if c.TopK < 1 {
		return errors.New("--top-k must be at least 1")
	}
	return c.run(service.Params{TopK: c.TopK}, func(b *batch.Batch) error { return b.Classify(ctx) })
}

type embedCmd struct {
	Out        string `placeholder:"FILE.npy" help:"Also write one row for each success, and their paths to FILE.paths.txt."`
	batchFlags `embed:""`
}

func (c *embedCmd) Run(ctx context.Context) error {
	return c.run(service.Params{}, func(b *batch.Batch) error { return b.Embed(ctx, c.Out) })
}

type segmentCmd struct {
	Out        string `placeholder:"DIR" help:"Write each file's labels as DIR/NAME.labelled.ply, and leave them out of its line."`
	Category   string `placeholder:"NAME" help:"The objects' category (default: predicted for each)."`
	Units      string `enum:"m,cm,mm,ft,in," default:"" placeholder:"UNIT" help:"The length unit of scenes: m, cm, mm, ft or in. Objects need none."`
	batchFlags `embed:""`
}

func (c *segmentCmd) Run(ctx context.Context) error {
	return c.run(service.Params{Category: c.Category, Units: c.Units}, func(b *batch.Batch) error { return b.Segment(ctx, c.Out) })
}
