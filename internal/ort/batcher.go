//go:build cgo && unix

package ort

import (
	"context"
	"slices"
	"sync"

	"github.com/pointmsd/pointmsd/model"
)

// batcher runs the inputs that wait together as one batch. A batch is filled to [Batch] with repeats:
// a GPU's library picks its algorithms by shape, so a varying size would let company change an answer's last digits.
type batcher struct {
	*engine
	turn chan struct{} // full while a batch runs

	mu      sync.Mutex
	waiting []*call
}

type call struct {
	in   model.Input
	out  model.Output
	err  error
	done chan struct{}
}

func newBatcher(e *engine) *batcher { return &batcher{engine: e, turn: make(chan struct{}, 1)} }

// Run waits until its input has been in a batch. Whenever no batch is running, it runs the next one itself.
func (b *batcher) Run(ctx context.Context, in model.Input) (model.Output, error) {
	c := &call{in: in, done: make(chan struct{})}
	b.mu.Lock()
	b.waiting = append(b.waiting, c)
	b.mu.Unlock()
	for {
		select {
		case <-c.done:
			return c.out, c.err
		case <-ctx.Done():
			b.take(func(other *call) bool { return other == c })
			return model.Output{}, ctx.Err()
		case b.turn <- struct{}{}:
			b.runNext(context.WithoutCancel(ctx)) // the batch holds other callers' clouds too
		}
	}
}

// take removes the waiting calls that are picked, oldest first.
func (b *batcher) take(pick func(*call) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = slices.DeleteFunc(b.waiting, pick)
}

// runNext runs the oldest call with those of its shape, and gives up the turn.
func (b *batcher) runNext(ctx context.Context) {
	defer func() { <-b.turn }()
	var calls []*call
	b.take(func(c *call) bool {
		fits := len(calls) == 0 || len(calls) < Batch && sizes(c.in) == sizes(calls[0].in)
		if fits {
			calls = append(calls, c)
		}
		return fits
	})
	if len(calls) == 0 {
		return
	}
	inputs := make([]model.Input, Batch)
	for i := range inputs {
		inputs[i] = calls[i%len(calls)].in
	}
	outputs, err := b.runAll(ctx, inputs)
	for i, c := range calls {
		if c.err = err; err == nil {
			c.out = outputs[i]
		}
		close(c.done)
	}
}

func sizes(in model.Input) [3]int {
	return [3]int{len(in.Tokens.Centers), len(in.Tokens.Patches), len(in.Points)}
}
