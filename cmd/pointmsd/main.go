// Command pointmsd serves, runs, trains and exports Point-MSD models. It holds flags and wiring only.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// cli lists the commands. Each is a struct of flags in a file of its own, with Run(context.Context) error.
type cli struct {
	Serve    serveCmd    `cmd:"" help:"Answer HTTP requests, with a playground at /."`
	Health   healthCmd   `cmd:"" help:"Exit with 0 if a running server is ready."`
	Classify classifyCmd `cmd:"" help:"Label files or folders, one JSON line a file."`
	Embed    embedCmd    `cmd:"" help:"Embed files or folders, one JSON line a file."`
	Segment  segmentCmd  `cmd:"" help:"Label the parts of files or folders, one JSON line a file."`
	Inspect  inspectCmd  `cmd:"" help:"Describe a file as it is read: its format, counts and bounds."`
	Pretrain pretrainCmd `cmd:"" help:"Train an encoder without labels."`
	Train    trainCmd    `cmd:"" help:"Train a model for classes, parts or scenes."`
	Eval     evalCmd     `cmd:"" help:"Measure a model on labelled data."`
	Export   exportCmd   `cmd:"" help:"Write a model as ONNX."`

	Version versionFlag `help:"Print the version and exit."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command := kong.Parse(&cli{},
		kong.Name("pointmsd"),
		kong.Description("Labels, segments and embeddings for point clouds and meshes."),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command.FatalIfErrorf(command.Run())
}
