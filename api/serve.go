package api

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Serve answers requests until ctx ends, then shuts down: /readyz fails, new work is refused
// after the shutdown delay, and admitted requests get the grace period. When it returns, none is at work.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	log := s.telemetry.Log
	server := &http.Server{
		Handler:        s.routes(),
		BaseContext:    func(net.Listener) context.Context { return work },
		ReadTimeout:    s.config.Stall,
		IdleTimeout:    2 * time.Minute, // longer than a proxy's, so that the proxy closes first
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
		log.Info("shutting down", "delay", s.config.ShutdownDelay.String(), "grace_period", s.config.Grace.String())
		s.gate.unready.Store(true)
		server.SetKeepAlivesEnabled(false)
		time.Sleep(s.config.ShutdownDelay)
	}

	// The listener stays open meanwhile, so that probes and late callers get an answer.
	empty := s.gate.close()
	select {
	case <-empty:
		flush, cancel := context.WithTimeout(work, time.Second)
		defer cancel()
		_ = server.Shutdown(flush) // only callers who were refused can outlast it
	case <-time.After(s.config.Grace):
		log.Warn("the grace period is over: cutting off the remaining requests")
	}
	_ = server.Close()
	abandon()
	<-empty
	return err
}

// gate counts the requests at work, and turns new ones away once it is closed.
type gate struct {
	unready atomic.Bool

	mu     sync.Mutex
	closed bool
	inside sync.WaitGroup
}

func (g *gate) enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		g.inside.Add(1)
	}
	return !g.closed
}

// close returns a channel that closes when the last request has left.
func (g *gate) close() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	empty := make(chan struct{})
	go func() {
		g.inside.Wait()
		close(empty)
	}()
	return empty
}

func (s *Server) admit(next handler) handler {
	return func(w *response, r *http.Request) error {
		if !s.gate.enter() {
			return notReady()
		}
		defer s.gate.inside.Done()
		return next(w, r)
	}
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	if s.gate.unready.Load() {
		notReady().write(w)
		return
	}
	ok(w, r)
}

func notReady() *problem {
	return refusal(http.StatusServiceUnavailable, "not_ready", "the server is shutting down; try another, or try again shortly")
}
