// Package service classifies, segments and embeds shape files, within limits of size, memory and cores.
// It knows no HTTP: the server and the batch commands both call it.
package service

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"time"
)

// The errors of this package wrap one of these, a *LimitError, or an error of format or preprocess.
var (
	ErrParameter    = errors.New("bad parameter")
	ErrUnknownModel = errors.New("unknown model")
	ErrOtherVersion = errors.New("other model version")
	ErrUpload       = errors.New("cannot read the file")
	ErrNoCategory   = errors.New("no part category fits")
	ErrRoom         = errors.New("the shape looks like a room")
	ErrFull         = errors.New("the server is full")
)

// Limits bound each request and all of them together. Zero means no limit.
type Limits struct {
	MaxBody   int64 // bytes, after decompression
	MaxPoints int
	MaxFaces  int
	MaxHeader int // bytes of a file's header
	MaxTiles  int // of a scene, that have points in them
	// Memory is what all admitted requests may hold together, in bytes; see Fit.
	Memory int64
	// Threads is how many clouds the networks work on at once; zero means one for each core.
	Threads int
	// MemoryWait and CoreWait bound the time that a request waits before it fails with ErrFull.
	MemoryWait, CoreWait time.Duration
}

// Service answers requests from a set of models. It is safe for concurrent use.
type Service struct {
	models Models
	limits Limits
	memory *pool
	// Large files are read and prepared in a lane of their own, so that small ones never queue behind them.
	cores, largeFiles *lane
}

// New returns a service. The caller closes the models once no request is left.
func New(models Models, limits Limits) *Service {
	limits.MaxBody = cmp.Or(limits.MaxBody, math.MaxInt64)
	limits.Threads = cmp.Or(limits.Threads, runtime.GOMAXPROCS(0))
	coreWait := cmp.Or(limits.CoreWait, math.MaxInt64)
	return &Service{
		models:     models,
		limits:     limits,
		memory:     newPool(cmp.Or(limits.Memory, math.MaxInt64), cmp.Or(limits.MemoryWait, math.MaxInt64)),
		cores:      newLane(limits.Threads, coreWait),
		largeFiles: newLane(limits.Threads, coreWait),
	}
}

// Models returns the loaded models, defaults first.
func (s *Service) Models() Models { return s.models }

// Limits returns the limits in force.
func (s *Service) Limits() Limits { return s.limits }

// Admitted returns the bytes that requests hold now.
func (s *Service) Admitted() int64 {
	held, _ := s.memory.load()
	return held
}

// Waiting counts the requests that wait for memory or for a core.
func (s *Service) Waiting() int64 {
	_, waiting := s.memory.load()
	return waiting + s.cores.waiting.Load() + s.largeFiles.waiting.Load()
}
