//go:build slow

package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// module makes a Go module of a program in testdata, so that its dependencies do not become this project's.
func module(t *testing.T, name string, requires ...string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))))
	runIn(t, dir, "go", "mod", "init", name)
	runIn(t, dir, append([]string{"go", "get"}, requires...)...)
	return dir
}

func TestOpenAPIPassesALinter(t *testing.T) {
	t.Setenv("REDOCLY_TELEMETRY", "off")
	t.Setenv("REDOCLY_SUPPRESS_UPDATE_NOTICE", "true")
	t.Log(runIn(t, "..", "npx", "--yes", "@redocly/cli@2.98.0", "lint", "--extends", "recommended-strict", "openapi.yaml"))
}

func TestOpenAPIGivesAWorkingClient(t *testing.T) {
	dir := module(t, "client", "github.com/oapi-codegen/runtime@v1.11.1")
	runIn(t, dir, "go", "run", "github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0",
		"-generate", "types,client", "-package", "main", "-o", "client.go", must(filepath.Abs("../openapi.yaml")))
	runIn(t, dir, "go", "build", "-mod=mod", "-o", "client")
	got := runIn(t, "..", filepath.Join(dir, "client"), startServer(t).url, "samples/chair.stl")
	if want := "chair 2 chair true 384 unusable_geometry\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

func TestTelemetryReachesTheCollector(t *testing.T) {
	dir := module(t, "receiver", "go.opentelemetry.io/collector/receiver/otlpreceiver@v1.73.0")
	runIn(t, dir, "go", "build", "-mod=mod", "-o", "receiver")
	for i, protocol := range []string{"grpc", "http/protobuf"} {
		t.Run(protocol, func(t *testing.T) {
			addresses := []string{freeAddress(), freeAddress()}
			receiver := exec.CommandContext(t.Context(), filepath.Join(dir, "receiver"), addresses...)
			receiver.Stderr = os.Stderr
			in, out := must(receiver.StdinPipe()), bufio.NewReader(must(receiver.StdoutPipe()))
			must(0, receiver.Start())
			must(out.ReadString('\n'))
			tracedRequest(t, "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol, "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+addresses[i])
			in.Close()

			var spans []span
			for lines := json.NewDecoder(out); lines.More(); {
				spans = append(spans, span{})
				must(0, lines.Decode(&spans[len(spans)-1]))
			}
			must(0, receiver.Wait())
			checkSpans(t, spans)
		})
	}
}

func TestTelemetryPassesPromtool(t *testing.T) {
	s := startServer(t, "--model", tinyModel(t))
	s.post(t, "/v1/segment", binaryPLY(pebble(900, 1))).ok(t)
	s.post(t, "/v1/segment", nil)
	promtool := exec.Command("promtool", "check", "metrics")
	promtool.Stdin = bytes.NewReader(s.get(t, "/metrics").ok(t).body)
	if out, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// TestTelemetryIsCheap bounds the cost from above, since the difference of two throughputs would drown in noise:
// it takes the CPU time of a request that is logged, counted and traced, but refused for its one point,
// less that of a health check, which is none of those.
func TestTelemetryIsCheap(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { must(io.Copy(io.Discard, r.Body)) }))
	defer receiver.Close()
	cmd := serveCommand(t)
	cmd.Env = append(cmd.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+receiver.URL, "OTEL_BSP_MAX_QUEUE_SIZE=100000")
	s := startCommand(t, cmd)
	s.warm(t)
	each := func(requests, status int, call func() int) time.Duration {
		before := s.cpu()
		for range requests {
			if got := call(); got != status {
				t.Fatalf("status %d, want %d", got, status)
			}
		}
		return (s.cpu() - before) / time.Duration(requests)
	}
	classify := func(file []byte) func() int { return func() int { return s.post(t, "/v1/classify", file).status } }
	plain := each(5000, 200, func() int { return s.get(t, "/healthz").status })
	// The refused request has 5 of a whole one's 7 spans, so it is scaled up.
	cost, whole := (each(5000, 422, classify([]byte("1 2 3\n")))-plain)*7/5, each(200, 200, classify(binaryPLY(pebble(1024, 1))))
	share := 100 * float64(cost) / float64(whole)
	t.Logf("telemetry takes at most %s of a request's %s of CPU: %.2f%%; plain HTTP takes %s", cost, whole, share, plain)
	if share >= 3 {
		t.Error("want under 3%")
	}
}
