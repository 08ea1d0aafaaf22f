package service

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	// A request is small while it holds at most smallLease bytes. Larger ones leave
	// one byte in smallShare of the pool free, so that small ones still get in.
	smallLease = 16 << 20
	smallShare = 8
	// idleAfter is how long the pool stands empty before it rests.
	idleAfter = 2 * time.Second
)

// pool admits requests by the memory that they are about to allocate.
type pool struct {
	size    int64
	wait    time.Duration
	waiting atomic.Int64

	mu    sync.Mutex
	held  int64
	peak  int64         // since the last rest
	freed chan struct{} // closed and replaced whenever held falls
	idle  *time.Timer
}

func newPool(size int64, wait time.Duration) *pool {
	p := &pool{size: size, wait: wait, freed: make(chan struct{})}
	p.idle = time.AfterFunc(idleAfter, p.rest)
	return p
}

// rest hands the heap back after a busy spell. After a few small requests it stays, to serve the next ones fast.
func (p *pool) rest() {
	p.mu.Lock()
	busy := p.peak > smallLease
	p.peak = p.held
	p.mu.Unlock()
	if busy {
		releaseHeap()
	}
}

func (p *pool) admitted() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.held
}

// take adds n bytes if the pool then holds at most ceiling. If not, it returns a channel that closes when it is worth trying again.
func (p *pool) take(n, ceiling int64) (retry <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n > ceiling-p.held {
		return p.freed
	}
	p.held += n
	p.peak = max(p.peak, p.held)
	p.idle.Stop()
	return nil
}

func (p *pool) give(n int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held -= n
	close(p.freed)
	p.freed = make(chan struct{})
	if p.held == 0 {
		p.idle.Reset(idleAfter)
	}
}

// lease is one request's part of the pool.
type lease struct {
	pool *pool
	held int64
}

// grow charges n bytes that are about to be allocated. Waiters keep no order,
// so one that does not fit holds up none that does.
func (l *lease) grow(ctx context.Context, n int64) error {
	p, ceiling := l.pool, l.pool.size
	if n > smallLease-l.held {
		ceiling -= p.size / smallShare
	}
	if n > ceiling-l.held {
		return &LimitError{What: "needs more memory than the " + humanize.IBytes(uint64(ceiling)) + " that one request may hold", Flag: "--memory"}
	}
	if retry := p.take(n, ceiling); retry != nil {
		p.waiting.Add(1)
		defer p.waiting.Add(-1)
		timeout := time.After(p.wait)
		for ; retry != nil; retry = p.take(n, ceiling) {
			select {
			case <-retry:
			case <-timeout:
				return fmt.Errorf("%w: other requests hold the memory that this one needs; try again shortly", ErrFull)
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
	}
	l.held += n
	return nil
}

// shrink gives back n bytes that are no longer referenced. Garbage is resident too, so a large
// amount is collected before another request may allocate in its place.
func (l *lease) shrink(n int64) {
	if n > smallLease {
		runtime.GC()
	}
	l.held -= n
	l.pool.give(n)
}
