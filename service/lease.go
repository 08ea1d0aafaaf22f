package service

import (
	"context"
	"fmt"
	"runtime"

	"github.com/dustin/go-humanize"
)

// lease is one request's part of the pool. One goroutine uses it at a time.
type lease struct {
	pool   *pool
	number int64
	// used is what the request has allocated. It may hold more, for what it expects to need.
	used, held int64
}

// grow charges n bytes that are about to be allocated.
func (l *lease) grow(ctx context.Context, n int64) error { return l.growAhead(ctx, n, 0) }

// growAhead is grow for a request that expects to need more later. It holds that much in all, or as much as one request may.
func (l *lease) growAhead(ctx context.Context, n, expected int64) error {
	most := l.pool.largeSize
	if n > most-l.used {
		return &LimitError{What: "needs more memory than the " + humanize.IBytes(uint64(most)) + " that one request may hold", Flag: "--memory"}
	}
	if bytes := max(l.used+n, min(expected, most)); bytes > l.held {
		if err := l.await(ctx, bytes); err != nil {
			return err
		}
	}
	l.used += n
	return nil
}

func (l *lease) await(ctx context.Context, bytes int64) error {
	ctx, cancel := context.WithTimeoutCause(ctx, l.pool.wait,
		fmt.Errorf("%w: other requests hold the memory that this one needs; try again shortly", ErrFull))
	defer cancel()
	for retry := l.pool.resize(l, bytes); retry != nil; retry = l.pool.resize(l, bytes) {
		select {
		case <-retry:
		case <-ctx.Done():
			l.pool.resize(l, l.held)
			return context.Cause(ctx)
		}
	}
	return nil
}

// free takes back the charge for n bytes that are no longer referenced. Garbage is resident too,
// so a large amount is collected before anything may be allocated in its place.
func (l *lease) free(n int64) {
	if n > smallLease {
		runtime.GC()
	}
	l.used -= n
}

// trim gives the pool what the lease holds and does not use.
func (l *lease) trim() { l.pool.resize(l, l.used) }
