package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Request records one HTTP request.
type Request struct {
	telemetry *Telemetry
	endpoint  string
	span      trace.Span
	start     time.Time

	mu     sync.Mutex
	stages []*stage
}

type stage struct {
	name  string
	start time.Time
	end   time.Time // zero while it runs
}

type requestKey struct{}

// Begin starts a request's trace, inside the caller's if it sent a traceparent. The endpoint
// becomes a metric's label, so it is a route and never the caller's text.
func (t *Telemetry) Begin(r *http.Request, endpoint string) (context.Context, *Request) {
	ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
	ctx, span := t.tracer.Start(ctx, r.Method+" "+endpoint, trace.WithSpanKind(trace.SpanKindServer),
		trace.WithAttributes(attribute.String("http.request.method", r.Method), attribute.String("http.route", endpoint)))
	request := &Request{telemetry: t, endpoint: endpoint, span: span, start: time.Now()}
	return context.WithValue(ctx, requestKey{}, request), request
}

// Stage times one stage of the request in ctx, until end is called. A stage that repeats adds up.
// Outside a request it does nothing.
func Stage(ctx context.Context, name string) (end func()) {
	r, ok := ctx.Value(requestKey{}).(*Request)
	if !ok {
		return func() {}
	}
	_, span := r.telemetry.tracer.Start(ctx, name)
	s := &stage{name: name, start: time.Now()}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stages = append(r.stages, s)
	return func() {
		span.End()
		r.mu.Lock()
		defer r.mu.Unlock()
		s.end = time.Now()
	}
}

// totals returns the stages' names in order of their first start, and the time spent in each so far.
func (r *Request) totals() (names []string, spent map[string]time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	spent = map[string]time.Duration{}
	for _, s := range r.stages {
		if _, seen := spent[s.name]; !seen {
			names = append(names, s.name)
		}
		spent[s.name] += cmp.Or(s.end, time.Now()).Sub(s.start)
	}
	return names, spent
}

// ServerTiming lists the time spent so far, as the header of that name.
func (r *Request) ServerTiming() string {
	var header strings.Builder
	names, spent := r.totals()
	for _, name := range names {
		fmt.Fprintf(&header, "%s;dur=%.3f, ", name, milliseconds(spent[name]))
	}
	fmt.Fprintf(&header, "total;dur=%.3f", milliseconds(time.Since(r.start)))
	return header.String()
}

// TraceID finds the request in traces and logs.
func (r *Request) TraceID() string { return r.span.SpanContext().TraceID().String() }

// End finishes the trace, counts the request and logs it. The code is empty for a success.
// Only a fault of the server's own is logged in words, since other errors may quote the upload.
func (r *Request) End(status int, code string, fault error) {
	t, duration := r.telemetry, time.Since(r.start)
	t.durations.WithLabelValues(r.endpoint, strconv.Itoa(status)).Observe(duration.Seconds())
	names, spent := r.totals()
	for _, name := range names {
		t.stages.WithLabelValues(r.endpoint, name).Observe(spent[name].Seconds())
	}

	level := slog.LevelInfo
	line := []slog.Attr{
		slog.String("endpoint", r.endpoint), slog.Int("status", status),
		slog.Float64("duration_ms", milliseconds(duration)), slog.String("trace_id", r.TraceID()),
	}
	r.span.SetAttributes(attribute.Int("http.response.status_code", status))
	if code != "" {
		t.refusals.WithLabelValues(code).Inc()
		r.span.SetAttributes(attribute.String("error.type", code))
		line = append(line, slog.String("code", code))
	}
	if status >= http.StatusInternalServerError {
		r.span.SetStatus(codes.Error, code)
	}
	if fault != nil {
		level, line = slog.LevelError, append(line, slog.String("error", fault.Error()))
	}
	r.span.End()
	t.Log.LogAttrs(context.Background(), level, "request", line...)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
