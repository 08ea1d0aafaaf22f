// Package batch runs a service.Service over files and folders, on every core. It knows no HTTP and no flags.
package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"

	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/service"
)

// Batch is one task's worth of files.
type Batch struct {
	Service *service.Service
	Params  service.Params
	// Paths are files, and folders to search.
	Paths []string
	Shard Shard
	// Results gets one JSON line for each success, in the order of the files. Log gets one line for each failure.
	Results, Log io.Writer
	// Progress draws a bar on Log. ResultsShown clears it before each result, for when both are on one screen.
	Progress, ResultsShown bool
}

// FailedError counts the files that were skipped for a fault of their own.
type FailedError struct{ Failed, Succeeded int }

func (e *FailedError) Error() string {
	return fmt.Sprintf("%d of %d files failed", e.Failed, e.Failed+e.Succeeded)
}

// ExitCode is 3 for a partial success, and otherwise 1.
func (e *FailedError) ExitCode() int {
	if e.Succeeded > 0 {
		return 3
	}
	return 1
}

// Classify labels each file.
func (b *Batch) Classify(ctx context.Context) error {
	files, err := b.find(service.Classify, nil)
	if err != nil {
		return err
	}
	return run(ctx, b, files, func(ctx context.Context, _ file, cloud *service.Cloud) (*service.Classification, []float32, error) {
		c, err := b.Service.Classify(ctx, cloud, b.Params)
		return c, nil, err
	}, nil)
}

// outputError is a failure to write. It ends the batch, since the next file would fare no better.
type outputError struct{ error }

// task returns a file's answer, and the vector for an index if it has one.
type task[T any] func(context.Context, file, *service.Cloud) (answer T, vector []float32, err error)

// outcome is what became of one file. It holds no shape, since many wait to be reported.
type outcome struct {
	file   file
	line   []byte
	vector []float32
	err    error
}

// ahead is how many answers each core may finish while an earlier file is still at work.
const ahead = 16

// run does the work on this shard's files, and reports the outcomes in order. The index may be nil.
func run[T any](ctx context.Context, b *Batch, files []file, work task[T], x *index) error {
	files = b.Shard.pick(files)
	threads := b.Service.Limits().Threads
	queue := make(chan chan outcome, ahead*threads)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads + 1)
	group.Go(func() error { return b.report(ctx, len(files), queue, x) })
	for _, f := range files {
		done := make(chan outcome, 1)
		select {
		case queue <- done:
			group.Go(func() error { done <- attempt(ctx, b, f, work); return nil })
		case <-ctx.Done():
			return group.Wait()
		}
	}
	return group.Wait()
}

func attempt[T any](ctx context.Context, b *Batch, f file, work task[T]) outcome {
	cloud, err := b.receive(ctx, f)
	if err != nil {
		return outcome{file: f, err: err}
	}
	defer cloud.Close()
	answer, vector, err := work(ctx, f, cloud)
	if err != nil {
		return outcome{file: f, err: err}
	}
	name, _ := json.Marshal(f.path) // a string cannot fail
	fields, err := json.Marshal(answer)
	if err != nil {
		return outcome{file: f, err: err}
	}
	return outcome{file: f, line: fmt.Appendf(nil, "{\"file\":%s,%s\n", name, fields[len("{"):]), vector: vector}
}

func (b *Batch) receive(ctx context.Context, f file) (*service.Cloud, error) {
	if f.err != nil {
		return nil, errors.Unwrap(f.err) // without the path, which the report gives
	}
	r, err := os.Open(f.path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer r.Close()
	size := int64(-1)
	if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	return b.Service.Receive(ctx, r, size)
}

func (b *Batch) report(ctx context.Context, total int, queue <-chan chan outcome, x *index) error {
	bar := progressbar.NewOptions(total,
		progressbar.OptionSetWriter(b.Log), progressbar.OptionSetVisibility(b.Progress && total > 1),
		progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString("files"),
		progressbar.OptionThrottle(100*time.Millisecond))
	defer func() { _ = bar.Clear() }()
	var count FailedError
	for range total {
		var o outcome
		select {
		case done := <-queue:
			o = <-done
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		_, fatal := errors.AsType[outputError](o.err)
		switch {
		case o.err == nil:
			count.Succeeded++
			if x != nil {
				if err := x.add(o.file.path, o.vector); err != nil {
					return err
				}
			}
			if b.ResultsShown {
				_ = bar.Clear()
			}
			if _, err := b.Results.Write(o.line); err != nil {
				return err
			}
		case o.file.doubtful && errors.Is(o.err, format.ErrUnknown):
		case fatal, total == 1:
			return fmt.Errorf("%s: %w", printable(o.file.path), o.err)
		default:
			count.Failed++
			_ = bar.Clear()
			fmt.Fprintf(b.Log, "%s: %v\n", printable(o.file.path), o.err)
		}
		_ = bar.Add(1)
	}
	switch {
	case count.Failed > 0:
		return &count
	case count.Succeeded == 0 && b.Shard.count < 2:
		return errNoShapes
	}
	return nil
}
