package api

import (
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/pointmsd/pointmsd/internal/telemetry"
)

// handler answers a request, or returns why not.
type handler func(w *response, r *http.Request) error

// response adds the request's timings and trace id to the header when the answer starts.
type response struct {
	http.ResponseWriter
	record  *telemetry.Request
	started bool
	lost    bool // a write failed: the caller is gone
}

func (w *response) WriteHeader(status int) {
	w.started = true
	w.Header().Set("Server-Timing", w.record.ServerTiming())
	w.Header().Set("X-Trace-Id", w.record.TraceID())
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(b []byte) (int, error) {
	if !w.started {
		w.WriteHeader(http.StatusOK)
	}
	n, err := w.ResponseWriter.Write(b)
	w.lost = err != nil
	return n, err
}

// observe traces, counts and logs a handler's requests, and turns its error or panic into a problem.
func (s *Server) observe(endpoint string, next handler) http.HandlerFunc {
	return func(rw http.ResponseWriter, r *http.Request) {
		ctx, record := s.telemetry.Begin(r, endpoint)
		w := &response{ResponseWriter: rw, record: record}
		err := recovering(next, w, r.WithContext(ctx))
		if err == nil {
			record.End(http.StatusOK, "", nil)
			return
		}
		p := s.problemFor(err)
		if w.lost {
			p = hungUp()
		}
		if p.Status != http.StatusInternalServerError {
			err = nil
		}
		defer record.End(p.Status, p.Code, err)
		if w.started {
			panic(http.ErrAbortHandler) // breaks the connection, so that half an answer cannot pass for a whole one
		}
		p.write(w)
	}
}

func recovering(next handler, w *response, r *http.Request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return next(w, r)
}
