package service

import (
	"slices"
	"sync"
	"time"
)

const (
	// A request is small while it holds at most smallLease bytes. The large ones together leave
	// one byte in smallShare of the pool free, so that small ones still get in.
	smallLease = 16 << 20
	smallShare = 8
	// idleAfter is how long the pool stands empty before it rests.
	idleAfter = 2 * time.Second
)

// pool is the memory that requests share.
type pool struct {
	size, largeSize int64
	wait            time.Duration

	mu          sync.Mutex
	held, large int64
	peak        int64 // of held, since the last rest
	leases      int64 // made so far
	waiters     []*lease
	changed     chan struct{} // closed and replaced whenever a waiter's chances improve
	idle        *time.Timer
}

func newPool(size int64, wait time.Duration) *pool {
	p := &pool{size: size, largeSize: size - size/smallShare, wait: wait, changed: make(chan struct{})}
	p.idle = time.AfterFunc(idleAfter, p.rest)
	return p
}

func (p *pool) newLease() *lease {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leases++
	return &lease{pool: p, number: p.leases}
}

func (p *pool) load() (held, waiting int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.held, int64(len(p.waiters))
}

// resize makes a lease hold the given bytes, and ends any wait of its. If they do not fit, it lists the lease
// as waiting and returns a channel that closes when another try is worth it. Large leases grow oldest first,
// so that work that has begun is finished; small ones pass them.
func (p *pool) resize(l *lease, bytes int64) (retry <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	held, large := p.held-l.held+bytes, p.large-ifLarge(l.held)+ifLarge(bytes)
	waited := slices.Contains(p.waiters, l)
	if bytes > l.held && (held > p.size || large > p.largeSize ||
		bytes > smallLease && slices.ContainsFunc(p.waiters, func(w *lease) bool { return w.number < l.number })) {
		if !waited {
			p.waiters = append(p.waiters, l)
		}
		return p.changed
	}

	if waited || bytes < l.held {
		p.waiters = slices.DeleteFunc(p.waiters, func(w *lease) bool { return w == l })
		close(p.changed)
		p.changed = make(chan struct{})
	}
	l.held, p.held, p.large, p.peak = bytes, held, large, max(p.peak, held)
	if p.idle.Stop(); held == 0 {
		p.idle.Reset(idleAfter)
	}
	return nil
}

func ifLarge(bytes int64) int64 {
	if bytes > smallLease {
		return bytes
	}
	return 0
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
