package api

import (
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pointmsd/pointmsd/service"
)

func TestMemoryAdmission(t *testing.T) {
	f := start(t, nil, service.Limits{Memory: 64 << 20, MemoryWait: 20 * time.Millisecond}, Config{})
	readFrom(f.dial(t, "/v1/embed", 60<<20)).want(t, 413, "over_limit", "--memory")
	f.call("POST /v1/embed", strings.NewReader(zipped(strings.Repeat(" ", 30<<20)))).want(t, 413, "over_limit", "--memory")

	large := f.dial(t, "/v1/embed", 55<<20)
	eventually(t, "the large upload is admitted", func() bool { return f.service.Admitted() >= 55<<20 })
	refused := readFrom(f.dial(t, "/v1/embed", 20<<20))
	refused.want(t, 429, "full", "memory")
	if refused.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	f.embed().want(t, 200, "", "embedding")
	large.Close()
	eventually(t, "its memory is given back", func() bool { return f.service.Admitted() == 0 })
}

func TestWaitForACoreIsBounded(t *testing.T) {
	e, entered, release := held()
	f := start(t, e, service.Limits{Threads: 1, CoreWait: 200 * time.Millisecond}, Config{})
	first := f.embedLater()
	<-entered
	f.embed().want(t, 429, "full", "core")
	close(release)
	(<-first).want(t, 200, "", "embedding")
}

func TestStalledUploadIsCutOffAndSlowOneIsNot(t *testing.T) {
	t.Parallel()
	const stall = 2 * time.Second
	// The work outlasts the stall timeout too, which must not count once the upload is whole.
	f := start(t, func(ctx context.Context) error {
		time.Sleep(stall + stall/10)
		return ctx.Err()
	}, service.Limits{}, Config{Stall: stall})
	file := []byte(cloud(200))
	stalled, slow := f.dial(t, "/v1/embed", len(file)), f.dial(t, "/v1/embed", len(file))
	must(stalled.Write(file[:100]))
	for chunk := range slices.Chunk(file, len(file)/25) {
		time.Sleep(stall / 20)
		must(slow.Write(chunk))
	}
	readFrom(stalled).want(t, 408, "upload_stalled", "--stall-timeout")
	readFrom(slow).want(t, 200, "", "embedding")
}

func TestStalledDownloadGivesItsMemoryBack(t *testing.T) {
	t.Parallel()
	e, entered, release := held()
	close(release)
	f := start(t, e, service.Limits{}, Config{Stall: 2 * time.Second})
	file := strings.Repeat(cloud(1000), 500)
	conn := f.dial(t, "/v1/segment?category=mug&output=ply", len(file))
	must(0, conn.(*net.TCPConn).SetReadBuffer(64<<10))
	must(io.WriteString(conn, file))
	<-entered
	eventually(t, "the memory is given back", func() bool { return f.service.Admitted() == 0 })
	readFrom(conn).want(t, 0, "", "unexpected EOF")
}

func TestDeadlineStopsTheWork(t *testing.T) {
	e, _, _ := held()
	start(t, e, service.Limits{}, Config{Deadline: 50 * time.Millisecond}).embed().want(t, 504, "deadline", "--deadline")
}

func TestHangUpStopsTheWork(t *testing.T) {
	e, entered, _ := held()
	f, file := start(t, e, service.Limits{}, Config{}), cloud(200)
	conn := f.dial(t, "/v1/embed", len(file))
	must(io.WriteString(conn, file))
	work := <-entered
	conn.Close()
	eventually(t, "the work is cancelled", func() bool { return work.Err() != nil })
}

func TestPanicCostsOneRequest(t *testing.T) {
	var once sync.Once
	f := start(t, func(context.Context) error {
		once.Do(func() { panic("private") })
		return nil
	}, service.Limits{Threads: 1}, Config{})
	failed := f.embed()
	failed.want(t, 500, "internal", "log")
	if strings.Contains(failed.body, "private") {
		t.Error("the answer shows the panic")
	}
	f.embed().want(t, 200, "", "embedding")
}

func TestShutdownFinishesAdmittedRequests(t *testing.T) {
	e, entered, release := held()
	f, file := start(t, e, service.Limits{}, Config{}), cloud(200)
	uploading := f.dial(t, "/v1/embed", len(file))
	eventually(t, "the upload is admitted", func() bool { return f.service.Admitted() > 0 })
	working := f.embedLater()
	<-entered

	f.stop()
	eventually(t, "new work is refused", func() bool { return f.call("POST /v1/embed", nil).Code == "not_ready" })
	f.call("GET /readyz", nil).want(t, 503, "not_ready", "shutting down")
	f.call("GET /healthz", nil).want(t, 200, "", "ok")
	close(release)
	(<-working).want(t, 200, "", "embedding")
	must(io.WriteString(uploading, file))
	readFrom(uploading).want(t, 200, "", "embedding")
	<-f.stopped
}

func TestShutdownEndsWithTheGracePeriod(t *testing.T) {
	e, entered, _ := held()
	f := start(t, e, service.Limits{}, Config{Grace: 50 * time.Millisecond})
	f.dial(t, "/v1/embed", 1000)
	working := f.embedLater()
	<-entered
	f.stop()
	<-f.stopped
	if got := <-working; got.Status == 200 || got.Status == statusHungUp {
		t.Errorf("abandoned work got %d", got.Status)
	}
}
