package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"
)

const callersTrace, callersSpan = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"

// span is what a receiver learns of one span. Ids are in hex.
type span struct{ Name, Trace, ID, Parent string }

// tracedRequest has a server with these variables answer one request inside the caller's trace, and stop.
func tracedRequest(t *testing.T, variables ...string) (*server, reply) {
	t.Helper()
	cmd := serveCommand(t, "--model", tinyModel(t))
	cmd.Env = append(cmd.Env, variables...)
	s := startCommand(t, cmd)
	got := s.post(t, "/v1/segment", binaryPLY(pebble(900, 1)), "traceparent", "00-"+callersTrace+"-"+callersSpan+"-01").ok(t)
	s.terminate()
	s.awaitExit(t)
	return s, got
}

func stages() []string { return strings.Fields("upload queue decode tokenize infer carry encode") }

func checkSpans(t *testing.T, spans []span) {
	t.Helper()
	named := map[string]span{}
	for _, s := range spans {
		named[s.Name] = s
	}
	root := named["POST /v1/segment"]
	if root.Trace != callersTrace || root.Parent != callersSpan {
		t.Errorf("the request's span is %+v", root)
	}
	for _, stage := range stages() {
		if s := named[stage]; s.Trace != callersTrace || s.Parent != root.ID {
			t.Errorf("the span of %s is %+v", stage, s)
		}
	}
}

func TestTraceJoinsTheCallers(t *testing.T) {
	var mu sync.Mutex
	var spans []span
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export collector.ExportTraceServiceRequest
		must(0, proto.Unmarshal(must(io.ReadAll(r.Body)), &export))
		mu.Lock()
		defer mu.Unlock()
		for _, s := range export.ResourceSpans[0].ScopeSpans[0].Spans {
			spans = append(spans, span{s.Name, hex.EncodeToString(s.TraceId), hex.EncodeToString(s.SpanId), hex.EncodeToString(s.ParentSpanId)})
		}
	}))
	defer receiver.Close()
	received := func() []span {
		mu.Lock()
		defer mu.Unlock()
		return spans
	}

	endpoint := "OTEL_EXPORTER_OTLP_ENDPOINT=" + receiver.URL
	for _, off := range []string{"OTEL_SDK_DISABLED=true", "OTEL_TRACES_EXPORTER=none"} {
		if tracedRequest(t, endpoint, off); len(received()) > 0 {
			t.Fatalf("spans were sent with %s", off)
		}
	}
	s, got := tracedRequest(t, endpoint)
	checkSpans(t, received())
	if got.header.Get("X-Trace-Id") != callersTrace || !strings.Contains(s.log(), `"trace_id":"`+callersTrace+`"`) {
		t.Errorf("the header or the log lacks the trace id: %v\n%s", got.header, s.log())
	}
	for _, stage := range append(stages(), "total") {
		if timing := got.header.Get("Server-Timing"); !strings.Contains(timing, stage+";dur=") {
			t.Errorf("Server-Timing lacks %s: %s", stage, timing)
		}
	}
}

func TestMetricsCountRequests(t *testing.T) {
	s := startServer(t, "--model", tinyModel(t))
	s.post(t, "/v1/embed", binaryPLY(pebble(900, 1))).ok(t)
	s.post(t, "/v1/embed?model=other", nil)
	for _, line := range []string{
		`pointmsd_request_duration_seconds_count{endpoint="/v1/embed",status="200"} 1`,
		`pointmsd_stage_duration_seconds_count{endpoint="/v1/embed",stage="infer"} 1`,
		`pointmsd_refusals_total{code="unknown_model"} 1`,
		`pointmsd_queue_depth 0`,
		`pointmsd_memory_admitted_bytes 0`,
	} {
		eventually(t, line, func() bool { return strings.Contains(string(s.get(t, "/metrics").body), "\n"+line+"\n") })
	}
}
