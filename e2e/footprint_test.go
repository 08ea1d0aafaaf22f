//go:build slow

package e2e

import (
	"bytes"
	"io"
	"net/http"
	"testing"
	"time"
)

// drain posts a file and drops the answer, which is too long to validate.
func (s *server) drain(t testing.TB, path string, body io.Reader) {
	t.Helper()
	response, err := http.Post(s.url+path, "", body)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if must(io.Copy(io.Discard, response.Body)); response.StatusCode != http.StatusOK {
		t.Fatalf("%s: status %d\n%s", path, response.StatusCode, s.log())
	}
}

// warm sends each endpoint one small cloud, so that the engine has its working memory.
func (s *server) warm(t testing.TB) {
	t.Helper()
	for _, path := range []string{"/v1/classify", "/v1/embed", "/v1/segment?category=chair"} {
		s.post(t, path, binaryPLY(pebble(1024, 1))).ok(t)
	}
	s.settle(t)
}

func TestFootprintAtRest(t *testing.T) {
	for _, engine := range engines(t) {
		begin := time.Now()
		s := startServer(t, "--engine", engine)
		s.get(t, "/readyz").ok(t)
		wall, cpu, loading, fresh := time.Since(begin).Round(time.Millisecond), s.cpu(), s.peak(), s.resident()
		s.warm(t)
		t.Logf("%-11s ready after %s (%s of CPU); %.0f MiB while loading, %.0f idle, %.0f after requests", engine, wall, cpu, loading, fresh, s.resident())
		if cpu > time.Second || s.resident()*mib > 300e6 {
			t.Error("want under 1 s and 300 MB")
		}
	}
}

func TestFootprintGrowsLinearly(t *testing.T) {
	points := pebble(10_000_000, 1)
	s := startServer(t)
	s.warm(t)
	for _, f := range fileFormats() {
		t.Run(f.name, func(t *testing.T) {
			for _, n := range []int{100_000, 1_000_000, 10_000_000} {
				file := f.encode(points[:n])
				s.settle(t)
				s.resetPeak()
				idle, before := s.resident(), s.cpu()
				s.drain(t, "/v1/segment?category=chair", bytes.NewReader(file))
				above, allowed := s.peak()-idle, (32e6+float64(64*n+len(file)))/mib
				t.Logf("%8d points, body %4d MiB: %7s of CPU, peak %4.0f MiB above idle, of %4.0f allowed", n, len(file)/mib, s.cpu()-before, above, allowed)
				if above > allowed {
					t.Error("too much memory")
				}
			}
		})
	}
}
