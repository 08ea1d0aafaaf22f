package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"os/signal"
	"time"

	"github.com/dustin/go-humanize"
	"go.opentelemetry.io/otel"

	"github.com/pointmsd/pointmsd/api"
	"github.com/pointmsd/pointmsd/internal/telemetry"
	"github.com/pointmsd/pointmsd/service"
)

// addrFlag is shared by the server and its health check.
type addrFlag struct {
	Addr string `env:"POINTMSD_ADDR" default:"127.0.0.1:8080" help:"The server's address. :8080 listens on every interface."`
}

type serveCmd struct {
	addrFlag   `embed:""`
	modelFlags `embed:""`
	APIKey     string     `env:"POINTMSD_API_KEY" placeholder:"KEY" help:"Bearer token that everything under /v1 asks for. The variable keeps it out of the process list."`
	LogLevel   slog.Level `env:"POINTMSD_LOG_LEVEL" default:"info" help:"info logs every request; warn and error do not."`

	MaxBody   byteSize `group:"Limits" env:"POINTMSD_MAX_BODY" default:"1GiB" help:"Largest request body, after decompression."`
	MaxPoints int      `group:"Limits" env:"POINTMSD_MAX_POINTS" default:"30000000" help:"Most point records in a file."`
	MaxFaces  int      `group:"Limits" env:"POINTMSD_MAX_FACES" default:"30000000" help:"Most faces in a file; an n-gon counts as n-2."`
	MaxHeader byteSize `group:"Limits" env:"POINTMSD_MAX_HEADER" default:"1MiB" help:"Largest header of a file."`
	MaxTiles  int      `group:"Limits" env:"POINTMSD_MAX_TILES" default:"3000" help:"Most occupied tiles of a scene; a room has about one for each square metre."`
	Memory    byteSize `group:"Limits" env:"POINTMSD_MEMORY" placeholder:"SIZE" help:"Budget for the process's resident memory (default: 90% of the container's limit, or of the machine's memory)."`

	MemoryWait    time.Duration `group:"Time" env:"POINTMSD_MEMORY_WAIT" default:"2s" help:"How long a request waits for memory before it gets a 429."`
	StallTimeout  time.Duration `group:"Time" env:"POINTMSD_STALL_TIMEOUT" default:"20s" help:"How long an upload or a download may stand still."`
	Deadline      time.Duration `group:"Time" env:"POINTMSD_DEADLINE" default:"60s" help:"Time from the end of an upload to the start of its answer. Half of it may be spent waiting for a core."`
	ShutdownDelay time.Duration `group:"Time" env:"POINTMSD_SHUTDOWN_DELAY" default:"0s" help:"How long new requests are still taken after SIGTERM, while /readyz already fails."`
	GracePeriod   time.Duration `group:"Time" env:"POINTMSD_GRACE_PERIOD" placeholder:"DURATION" help:"How long admitted requests then have to finish (default: the deadline and 5s)."`
}

// Validate refuses limits that would let nothing through, or everything.
func (c *serveCmd) Validate() error {
	for flag, positive := range map[string]bool{
		"--max-points": c.MaxPoints > 0, "--max-faces": c.MaxFaces > 0, "--max-tiles": c.MaxTiles > 0, "--memory-wait": c.MemoryWait > 0,
		"--stall-timeout": c.StallTimeout > 0, "--deadline": c.Deadline > 0, "--grace-period": c.GracePeriod >= 0,
	} {
		if !positive {
			return fmt.Errorf("%s must be above zero", flag)
		}
	}
	return nil
}

func (c *serveCmd) Run(ctx context.Context) error {
	// The first signal starts the shutdown; a second Ctrl-C ends the process at once.
	defer context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })()
	log := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: c.LogLevel}))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("cannot export traces", "error", err) }))
	listener, err := net.Listen("tcp", c.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another with --addr", err)
	}
	defer listener.Close()
	models, err := c.load()
	if err != nil {
		return err
	}
	defer models.Close()
	budget, limits, err := c.limits(ctx, models)
	if err != nil {
		return err
	}
	t, err := telemetry.New(ctx, log)
	if err != nil {
		return err
	}

	for _, m := range models {
		log.Info("loaded", "model", m.Name, "version", m.Version, "engine", m.Runtime.Engine, "device", m.Runtime.Device, "precision", m.Runtime.Precision)
	}
	if addr, ok := listener.Addr().(*net.TCPAddr); ok && !addr.IP.IsLoopback() && c.APIKey == "" {
		log.Warn("no --api-key is set: anyone who can reach this address can use the server")
	}
	log.Info("listening", "url", "http://"+listener.Addr().String(), "threads", limits.Threads, "memory", humanize.IBytes(uint64(budget)))
	err = api.New(service.New(models, limits), t, api.Config{
		APIKey: c.APIKey, Deadline: c.Deadline, Stall: c.StallTimeout, Budget: budget,
		ShutdownDelay: c.ShutdownDelay, Grace: cmp.Or(c.GracePeriod, c.Deadline+5*time.Second),
	}).Serve(ctx, listener)

	flush, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := t.Close(flush); err != nil {
		otel.Handle(err)
	}
	return err
}

// limits shares out the memory budget.
func (c *serveCmd) limits(ctx context.Context, models service.Models) (budget int64, limits service.Limits, err error) {
	if budget = int64(c.Memory); budget == 0 {
		if budget, err = service.DefaultBudget(); err != nil {
			return 0, limits, fmt.Errorf("%w; state the budget with --memory", err)
		}
	}
	limits = service.Limits{
		MaxBody: int64(c.MaxBody), MaxPoints: c.MaxPoints, MaxFaces: c.MaxFaces, MaxHeader: int(c.MaxHeader), MaxTiles: c.MaxTiles,
		MemoryWait: c.MemoryWait, CoreWait: c.Deadline / 2,
	}
	limits.Threads, limits.Memory, err = service.Fit(ctx, models, budget, c.threads())
	return budget, limits, err
}

// byteSize is a flag such as 512MiB, 2GB or 1048576.
type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return errors.New("expected a size above zero, such as 512MiB or 2GB")
	}
	*b = byteSize(bytes)
	return nil
}
