// Package api serves a service.Service over HTTP, as openapi.yaml describes. It knows no tensors.
package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/go-playground/validator/v10"

	"github.com/pointmsd/pointmsd"
	"github.com/pointmsd/pointmsd/api/playground"
	"github.com/pointmsd/pointmsd/internal/telemetry"
	"github.com/pointmsd/pointmsd/service"
)

// Config holds what concerns HTTP alone. Deadline, Stall and Grace must be positive.
type Config struct {
	// APIKey, unless empty, is the bearer token that everything under /v1 asks for.
	APIKey string
	// Deadline bounds the time from the end of an upload to the start of its answer.
	Deadline time.Duration
	// Stall is how long an upload or a download may stand still.
	Stall time.Duration
	// ShutdownDelay is how long new requests are still taken once /readyz fails.
	ShutdownDelay time.Duration
	// Grace is how long admitted requests then have to finish.
	Grace time.Duration
	// Budget is the memory budget that /v1/models reports, in bytes.
	Budget int64
}

// Server is the HTTP API.
type Server struct {
	config    Config
	service   *service.Service
	telemetry *telemetry.Telemetry
	validate  *validator.Validate
	gate      gate
}

// New returns a server, and adds the service's load to the metrics.
func New(svc *service.Service, t *telemetry.Telemetry, config Config) *Server {
	t.Gauge("pointmsd_queue_depth", "Requests that wait for memory or for a core.", svc.Waiting)
	t.Gauge("pointmsd_memory_admitted_bytes", "Memory that is charged to admitted requests.", svc.Admitted)
	t.Gauge("pointmsd_memory_capacity_bytes", "Memory that admitted requests may hold together.", func() int64 { return svc.Limits().Memory })
	return &Server{config: config, service: svc, telemetry: t, validate: validator.New()}
}

func (s *Server) routes() http.Handler {
	r := chi.NewRouter()
	r.Use(s.pace, middleware.GetHead, middleware.SetHeader("X-Content-Type-Options", "nosniff"))
	for path, handle := range map[string]handler{"/v1/classify": s.classify, "/v1/segment": s.segment, "/v1/embed": s.embed} {
		r.Post(path, s.observe(path, s.authorize(s.admit(handle))))
	}
	r.Get("/v1/models", s.observe("/v1/models", s.authorize(s.models)))
	r.Get("/healthz", ok)
	r.Get("/readyz", s.ready)
	r.Get("/metrics", s.telemetry.Metrics().ServeHTTP)
	r.Get("/openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = io.WriteString(w, pointmsd.OpenAPI)
	})
	for _, path := range []string{"/", "/assets/*", "/samples/*"} {
		r.Get(path, playground.Handler().ServeHTTP)
	}
	r.NotFound(s.observe("other", func(*response, *http.Request) error {
		return refusal(http.StatusNotFound, "not_found", "there is no such path; /openapi.yaml lists them")
	}))
	r.MethodNotAllowed(s.observe("other", func(w *response, request *http.Request) error {
		allowed := "GET, HEAD"
		if r.Match(chi.NewRouteContext(), http.MethodPost, request.URL.Path) {
			allowed = http.MethodPost
		}
		w.Header().Set("Allow", allowed)
		return refusal(http.StatusMethodNotAllowed, "method_not_allowed", "this path takes %s", allowed)
	}))
	return r
}

func ok(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }

func (s *Server) authorize(next handler) handler {
	if s.config.APIKey == "" {
		return next
	}
	// Digests are compared, so that the time taken does not tell the key's length either.
	want := sha256.Sum256([]byte(s.config.APIKey))
	return func(w *response, r *http.Request) error {
		scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(key)))
		if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return refusal(http.StatusUnauthorized, "unauthorized", "the API key is missing or wrong: send the header Authorization: Bearer KEY")
		}
		return next(w, r)
	}
}
