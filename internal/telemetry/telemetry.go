// Package telemetry tells operators what the server does: a trace and a log line for each request,
// and Prometheus metrics. It imports no other package of this project.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// Telemetry holds one server's tracer, metrics and log.
type Telemetry struct {
	Log *slog.Logger

	provider  *sdktrace.TracerProvider
	tracer    trace.Tracer
	registry  *prometheus.Registry
	durations *prometheus.HistogramVec
	stages    *prometheus.HistogramVec
	refusals  *prometheus.CounterVec
}

// New sets up telemetry. Traces leave the process only if the standard OTEL_* variables ask for it.
func New(ctx context.Context, log *slog.Logger) (*Telemetry, error) {
	origin, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "pointmsd")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithResource(origin))
	if exporting() {
		exporter, err := newExporter(ctx)
		if err != nil {
			return nil, err
		}
		provider.RegisterSpanProcessor(sdktrace.NewBatchSpanProcessor(exporter))
	}

	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	seconds := prometheus.ExponentialBuckets(0.0005, 2, 18)
	return &Telemetry{
		Log:      log,
		provider: provider,
		tracer:   provider.Tracer("github.com/pointmsd/pointmsd"),
		registry: registry,
		durations: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "pointmsd_request_duration_seconds", Help: "Time from a request's header to the end of its answer.", Buckets: seconds,
		}, []string{"endpoint", "status"}),
		stages: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "pointmsd_stage_duration_seconds", Help: "Time that a request spent in one stage.", Buckets: seconds,
		}, []string{"endpoint", "stage"}),
		refusals: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "pointmsd_refusals_total", Help: "Requests that ended in an error, by its code.",
		}, []string{"code"}),
	}, nil
}

// exporting departs from OpenTelemetry's default, which is to send to localhost unasked.
func exporting() bool {
	exporter := os.Getenv("OTEL_TRACES_EXPORTER")
	if exporter == "none" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return false
	}
	return exporter == "otlp" || otlpSetting("ENDPOINT") != ""
}

func newExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	switch otlpSetting("PROTOCOL") {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, errors.New("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or grpc")
	}
}

func otlpSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// Gauge adds a metric that is read at each scrape.
func (t *Telemetry) Gauge(name, help string, read func() int64) {
	promauto.With(t.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
}

// Metrics serves the metrics in Prometheus's format.
func (t *Telemetry) Metrics() http.Handler {
	return promhttp.HandlerFor(t.registry, promhttp.HandlerOpts{})
}

// Close sends the spans that are still buffered.
func (t *Telemetry) Close(ctx context.Context) error { return t.provider.Shutdown(ctx) }
