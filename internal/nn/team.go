package nn

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// linger is how long a helper waits for the next op. Waking a sleeping thread takes
// about as long as a small op runs, so helpers stay awake through a training step.
const linger = time.Millisecond

// Team spreads the jobs of one op over a fixed number of goroutines, the caller's among them.
// It needs no closing: idle helpers exit.
type Team struct {
	members []member
	current atomic.Pointer[round]
}

type member struct {
	scratch kernel.Scratch
	awake   atomic.Bool
	_       [64]byte // a cache line between members
}

type round struct {
	jobs       int64
	run        func(job int, scratch *kernel.Scratch)
	next, done atomic.Int64
}

// NewTeam returns a team of the given size.
func NewTeam(threads int) *Team { return &Team{members: make([]member, max(threads, 1))} }

// Each runs jobs 0 to n-1, in any order, and returns when all are done. A job may not call Each.
func (t *Team) Each(n int, run func(job int, scratch *kernel.Scratch)) {
	r := &round{jobs: int64(n), run: run}
	if n > 1 && len(t.members) > 1 {
		t.current.Store(r)
		for i := 1; i < len(t.members); i++ {
			if t.members[i].awake.CompareAndSwap(false, true) {
				go t.help(&t.members[i])
			}
		}
	}
	r.work(&t.members[0].scratch)
	for r.done.Load() < r.jobs {
		runtime.Gosched()
	}
}

// Spans cuts 0 to n into spans of the given size, and runs each as a job.
func (t *Team) Spans(n, size int, run func(from, to int, scratch *kernel.Scratch)) {
	t.Each(ceilDiv(n, size), func(job int, scratch *kernel.Scratch) { run(job*size, min(n, (job+1)*size), scratch) })
}

func (r *round) work(scratch *kernel.Scratch) {
	for job := r.next.Add(1) - 1; job < r.jobs; job = r.next.Add(1) - 1 {
		scratch.Reset()
		r.run(int(job), scratch)
		r.done.Add(1)
	}
}

func (t *Team) help(m *member) {
	defer m.awake.Store(false)
	var last *round
	for idle := time.Now(); time.Since(idle) < linger; runtime.Gosched() {
		if r := t.current.Load(); r != last {
			r.work(&m.scratch)
			last, idle = r, time.Now()
		}
	}
}

func ceilDiv(n, size int) int { return (n + size - 1) / size }
