package service

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/process"
)

// workspace is what one thread needs whatever the file's size: the network's activations,
// and the fixed part of preprocessing in both lanes.
const workspace = 64 << 20

// DefaultBudget is nine tenths of the container's memory limit, or of the machine's memory.
func DefaultBudget() (int64, error) {
	bytes, err := memlimit.ApplyRatio(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem), 0.9)()
	return int64(bytes), err
}

// Fit keeps this process's resident memory within a budget. Call it once the models are loaded.
// It sets the Go runtime's memory limit, and returns the threads that the budget affords and
// the bytes that are left for Limits.Memory.
func Fit(ctx context.Context, budget int64, wantThreads int) (threads int, memory int64, err error) {
	debug.FreeOSMemory()
	self, err := process.NewProcessWithContext(ctx, int32(os.Getpid()))
	if err != nil {
		return 0, 0, err
	}
	usage, err := self.MemoryInfoWithContext(ctx)
	if err != nil {
		return 0, 0, fmt.Errorf("measuring resident memory: %w", err)
	}
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)

	idle := int64(usage.RSS)
	free := budget - idle
	threads = min(wantThreads, int(free/2/workspace))
	if threads < 1 {
		return 0, 0, fmt.Errorf("a memory budget of %s is too small for these models: raise --memory or the container's limit to at least %s",
			humanize.IBytes(uint64(budget)), humanize.IBytes(uint64(idle+3*workspace)))
	}
	free -= int64(threads) * workspace
	// The runtime's limit is soft, so it stands a tenth below the budget; and the heap needs room for garbage below that.
	debug.SetMemoryLimit(int64(heap.Sys-heap.HeapReleased) + free/10*9)
	return threads, free / 10 * 8, nil
}
