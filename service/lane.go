package service

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/pointmsd/pointmsd/internal/telemetry"
)

// lane lets a fixed number of requests compute at once, in the order of their arrival.
type lane struct {
	slots   chan struct{}
	wait    time.Duration
	waiting atomic.Int64
}

func newLane(width int, wait time.Duration) *lane {
	return &lane{slots: make(chan struct{}, width), wait: wait}
}

// enter waits for a slot. The caller leaves after a nil error.
func (l *lane) enter(ctx context.Context) error {
	defer telemetry.Stage(ctx, "queue")()
	return l.await(ctx)
}

// await is enter for one of a request's many pieces, which are not traced one by one.
func (l *lane) await(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	l.waiting.Add(1)
	defer l.waiting.Add(-1)
	select {
	case l.slots <- struct{}{}:
		return nil
	case <-time.After(l.wait):
		return fmt.Errorf("%w: no core came free in %s; try again shortly", ErrFull, l.wait)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// leave frees a slot, unless l is nil.
func (l *lane) leave() {
	if l != nil {
		<-l.slots
	}
}
