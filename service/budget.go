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

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// What one thread needs whatever the file's size. The engines' figures are the activations
// of a segmentation at the paper's size, which each model keeps for its next run.
const (
	preprocessWorkspace = 2 * 8 << 20 // in both lanes
	goWorkspace         = 96 << 20
	onnxWorkspace       = 36 << 20
)

// DefaultBudget is nine tenths of the container's memory limit, or of the machine's memory.
func DefaultBudget() (int64, error) {
	bytes, err := memlimit.ApplyRatio(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem), 0.9)()
	return int64(bytes), err
}

// Fit keeps this process's resident memory within a budget. It sets the Go runtime's memory limit,
// and returns the threads that the budget affords and the bytes that are left for Limits.Memory.
func Fit(ctx context.Context, models Models, budget int64, wantThreads int) (threads int, memory int64, err error) {
	idle, idleHeap, err := models.restingMemory(ctx)
	if err != nil {
		return 0, 0, err
	}
	onHeap, native := models.workspace()
	free, workspace := budget-idle, onHeap+native
	// Threads get at most half of what is free, and files the rest.
	if threads = min(wantThreads, int(free/2/workspace)); threads < 1 {
		return 0, 0, fmt.Errorf("a memory budget of %s is too small for these models, which need %s: raise --memory or the container's limit",
			humanize.IBytes(uint64(budget)), humanize.IBytes(uint64(idle+2*workspace)))
	}
	if threads < wantThreads {
		runtime.GOMAXPROCS(min(threads, runtime.GOMAXPROCS(0)))
	}
	free -= int64(threads) * workspace
	// The runtime's limit is soft, so it stands a tenth below the budget; and the heap needs room for garbage below that.
	debug.SetMemoryLimit(idleHeap + int64(threads)*onHeap + free/10*9)
	return threads, free / 10 * 8, nil
}

// workspace estimates one thread's bytes on the Go heap and outside it.
func (models Models) workspace() (onHeap, native int64) {
	onHeap = preprocessWorkspace
	for _, m := range models {
		scale := float64(m.Spec.Size.Width) / float64(model.PaperSize().Width)
		if scene := m.Spec.Scene; scene != nil {
			scale *= max(1, float64(scene.Tiling.Points)/float64(2*preprocess.DefaultSettings().Points))
		}
		if m.Runtime.Engine == GoEngine {
			onHeap += int64(scale * goWorkspace)
		} else {
			native += int64(scale * onnxWorkspace)
		}
	}
	return onHeap, native
}

// restingMemory measures the process and the Go runtime's part of it. Each model runs once
// before that, since an engine may lay out its weights on first use.
func (models Models) restingMemory(ctx context.Context) (resident, heap int64, err error) {
	for _, m := range models {
		const centers = 4
		if _, err := m.Engine.Run(ctx, model.Input{Tokens: preprocess.Tokens{
			Centers: make([]preprocess.Point, centers), Patches: make([]preprocess.Point, centers*m.Spec.Preprocess.Neighbors),
		}}); err != nil {
			return 0, 0, fmt.Errorf("model %s: %w", m.Name, err)
		}
	}
	releaseHeap()
	usage, err := (&process.Process{Pid: int32(os.Getpid())}).MemoryInfoWithContext(ctx)
	if err != nil {
		return 0, 0, fmt.Errorf("measuring resident memory: %w", err)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(usage.RSS), int64(stats.Sys - stats.HeapReleased), nil
}

// releaseHeap hands all garbage back to the system. What a sync.Pool holds takes two collections.
func releaseHeap() {
	runtime.GC()
	debug.FreeOSMemory()
}
