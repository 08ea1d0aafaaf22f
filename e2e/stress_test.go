//go:build slow

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	callers = 256
	budget  = 1024 // MiB
)

// upload is one kind of request.
type upload struct {
	kind, path string
	body       []byte
	encoding   string
	chunked    bool
	// alone is what a lone caller gets.
	alone outcome
}

type outcome struct {
	status int // zero for no answer
	digest [sha256.Size]byte
}

// crowd is many callers, and what they have seen.
type crowd struct {
	*server
	t       *testing.T
	client  *http.Client
	uploads map[string][]*upload

	mu       sync.Mutex
	counts   map[string]int
	stopping atomic.Bool
}

func newCrowd(t *testing.T) *crowd {
	c := &crowd{
		server: startServer(t, "--memory", fmt.Sprintf("%dMiB", budget), "--stall-timeout", "10s"), t: t,
		client:  &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers, ExpectContinueTimeout: time.Hour}, Timeout: 3 * time.Minute},
		uploads: map[string][]*upload{}, counts: map[string]int{},
	}
	add := func(u upload, status int) {
		if u.alone, _ = c.send(t.Context(), &u); u.alone.status != status {
			t.Fatalf("alone, a %s upload to %s gets %d, want %d\n%s", u.kind, u.path, u.alone.status, status, c.log())
		}
		c.uploads[u.kind] = append(c.uploads[u.kind], &u)
	}
	paths := []string{"/v1/classify", "/v1/embed", "/v1/segment?category=chair", "/v1/segment?category=chair&output=ply"}
	for i, f := range fileFormats() {
		file := f.encode(pebble(3000, uint64(i)))
		add(upload{kind: "small", path: paths[i%4], body: file, chunked: i%3 == 0}, 200)
	}
	huge := binaryPLY(pebble(5_000_000, 1))
	add(upload{kind: "huge", path: paths[1], body: huge}, 200)
	add(upload{kind: "huge", path: paths[2], body: binarySTL(pebble(3_000_000, 2)), chunked: true}, 200)
	add(upload{kind: "huge", path: paths[3], body: gzipped(csvFile(pebble(1_000_000, 3))), encoding: "gzip"}, 200)
	add(upload{kind: "broken", path: paths[0], body: huge[:100_000]}, 422)
	add(upload{kind: "broken", path: paths[2], body: huge[:20*mib]}, 422)
	add(upload{kind: "broken", path: paths[1], body: []byte("\x00\x01\x02")}, 415)
	add(upload{kind: "gzip bomb", path: paths[0], body: bytes.Repeat(gzipped(make([]byte, 64*mib)), 64), encoding: "gzip"}, 413)
	return c
}

// send reports whether the server admitted the request, which it shows by asking for the body.
func (c *crowd) send(ctx context.Context, u *upload) (got outcome, admitted bool) {
	var body io.Reader = bytes.NewReader(u.body)
	if u.chunked {
		body = io.MultiReader(body)
	}
	var asked atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got100Continue: func() { asked.Store(true) }})
	request := must(http.NewRequestWithContext(ctx, http.MethodPost, c.url+u.path, body))
	request.Header.Set("Expect", "100-continue")
	request.Header.Set("Content-Encoding", u.encoding)
	response, err := c.client.Do(request)
	if err != nil {
		return outcome{}, asked.Load()
	}
	defer response.Body.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, response.Body); err != nil {
		return outcome{}, asked.Load()
	}
	return outcome{response.StatusCode, [sha256.Size]byte(digest.Sum(nil))}, asked.Load()
}

// stall sends the start of an upload and waits for the answer.
func (c *crowd) stall(u *upload) (status int) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.url, "http://"))
	if err != nil {
		return 0
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: stress\r\nContent-Length: %d\r\n\r\n%s", u.path, len(u.body), u.body[:100])
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// call makes one request of a random kind and checks its answer.
func (c *crowd) call(random *rand.Rand) {
	pick := func(kinds ...string) *upload {
		uploads := c.uploads[kinds[random.IntN(len(kinds))]]
		return uploads[random.IntN(len(uploads))]
	}
	var kind string
	var status int
	var expected, admitted bool
	switch random.IntN(10) {
	case 0:
		kind, status = "stalled", c.stall(pick("small", "small", "huge"))
		expected = status == http.StatusRequestTimeout
	case 1:
		ctx, cancel := context.WithTimeout(c.t.Context(), time.Duration(random.IntN(2000))*time.Millisecond)
		defer cancel()
		u := pick("small", "huge")
		got, _ := c.send(ctx, u)
		kind, status, expected = "abandoned", got.status, got.status == 0 || got == u.alone
	default:
		var got outcome
		u := pick("small", "small", "small", "small", "small", "huge", "broken", "gzip bomb")
		got, admitted = c.send(c.t.Context(), u)
		kind, status, expected = u.kind, got.status, got == u.alone
	}

	turnedAway := c.stopping.Load() && !admitted && (status == 0 || status == http.StatusServiceUnavailable)
	if !expected && !turnedAway && status != http.StatusTooManyRequests {
		c.t.Errorf("a %s upload got status %d, or another answer than a lone caller's", kind, status)
	}
	c.mu.Lock()
	c.counts[fmt.Sprintf("%-10s %3d", kind, status)]++
	c.mu.Unlock()
	if turnedAway {
		time.Sleep(time.Second)
	}
}

// run keeps every caller busy until during returns.
func (c *crowd) run(during func()) {
	var all sync.WaitGroup
	var done atomic.Bool
	for i := range uint64(callers) {
		all.Go(func() {
			for random := rand.New(rand.NewPCG(i, 0)); !done.Load(); {
				c.call(random)
			}
		})
	}
	defer func() {
		done.Store(true)
		all.Wait()
		c.client.CloseIdleConnections()
		for _, key := range slices.Sorted(maps.Keys(c.counts)) {
			c.t.Logf("%s: %d", key, c.counts[key])
		}
		for line := range strings.Lines(c.log()) {
			if !strings.Contains(line, `"level":"INFO"`) {
				c.t.Errorf("the server logged %s", line)
			}
		}
	}()
	during()
}

func TestStress(t *testing.T) {
	c := newCrowd(t)
	c.client.CloseIdleConnections()
	c.settle(t)
	idle, goroutines := c.resident(), c.metric(t, "go_goroutines")
	c.run(func() { time.Sleep(2 * time.Minute) })
	c.settle(t)
	after, left := c.resident(), c.metric(t, "go_goroutines")
	t.Logf("resident memory: %.0f MiB idle, %.0f at the peak, %.0f after; goroutines: %.0f idle, %.0f after", idle, c.peak(), after, goroutines, left)
	if c.peak() > budget || after > idle+64 || left > goroutines+2 {
		t.Errorf("want a peak within %d MiB, and a return to idle", budget)
	}
	if served, refused := c.counts["small      200"], c.counts["small      429"]; served <= 20*refused {
		t.Errorf("small uploads starve: %d served, %d refused", served, refused)
	}
}

func TestStressEndsInSIGTERM(t *testing.T) {
	c := newCrowd(t)
	c.run(func() {
		time.Sleep(15 * time.Second)
		c.stopping.Store(true)
		begin := time.Now()
		c.terminate()
		c.awaitExit(t)
		t.Logf("exited %s after SIGTERM", time.Since(begin).Round(time.Millisecond))
	})
}
