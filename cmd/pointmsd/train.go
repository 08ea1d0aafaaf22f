package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/pointmsd/pointmsd/train"
)

type trainCmd struct {
	Supervision train.Supervision `embed:""`
	Flags       runFlags          `embed:""`
}

func (c *trainCmd) Run(ctx context.Context) error {
	return c.Flags.run(ctx, train.Settings{Common: c.Flags.Common, Supervision: &c.Supervision})
}

type pretrainCmd struct {
	Flags       runFlags          `embed:""`
	Pretraining train.Pretraining `embed:"" group:"Method"`
}

func (c *pretrainCmd) Run(ctx context.Context) error {
	return c.Flags.run(ctx, train.Settings{Common: c.Flags.Common, Pretraining: &c.Pretraining})
}

type runFlags struct {
	Out       string        `required:"" placeholder:"RUN" help:"The run's folder. The same command resumes a run in it."`
	Common    train.Common  `embed:""`
	Threads   int           `placeholder:"N" help:"Cores to use (default: all)."`
	SaveEvery time.Duration `default:"2m" help:"Time between checkpoints."`
}

func (f *runFlags) run(ctx context.Context, settings train.Settings) error {
	// Nearly all of the heap is tensors that live for the whole run, and need no room to double.
	debug.SetGCPercent(15)
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))), progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionShowDescriptionAtLineEnd())
	results, err := train.Run(ctx, settings, train.Options{
		Out: f.Out, Threads: coresOr(f.Threads), SaveEvery: f.SaveEvery,
		Log: slog.New(slog.NewTextHandler(aboveBar{bar}, nil)),
		Progress: func(taken, left int, loss float64) {
			bar.ChangeMax(taken + left)
			bar.Describe(fmt.Sprintf("loss %.3f", loss))
			_ = bar.Set(taken) // a bar that cannot be drawn is no reason to stop
		},
	})
	if _ = bar.Clear(); err != nil {
		return err
	}
	for _, result := range results {
		printResult(result)
	}
	fmt.Println(filepath.Join(f.Out, train.ModelFile))
	fmt.Println(filepath.Join(f.Out, train.ReportFile))
	return nil
}

// aboveBar writes log lines where the bar was; the next step draws it again.
type aboveBar struct{ bar *progressbar.ProgressBar }

func (w aboveBar) Write(line []byte) (int, error) {
	_ = w.bar.Clear()
	return os.Stderr.Write(line)
}
