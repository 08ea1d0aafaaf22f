package api

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pointmsd/pointmsd/internal/telemetry"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/service"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// engine stands in for a network. It calls itself, then answers that the object is of no category.
type engine func(context.Context) error

func (e engine) Run(ctx context.Context, in model.Input) (model.Output, error) {
	if e != nil {
		if err := e(ctx); err != nil {
			return model.Output{}, err
		}
	}
	return model.Output{
		Embedding: in.Tokens.Centers[1][:], Classes: []float32{0, 1}, Categories: []float32{0, 1}, Parts: make([]float32, 2*len(in.Points)),
	}, nil
}

func (engine) Close() error { return nil }

// held returns an engine that reports each run on entered, then waits for release or for its context.
func held() (e engine, entered chan context.Context, release chan struct{}) {
	entered, release = make(chan context.Context, 8), make(chan struct{})
	return func(ctx context.Context) error {
		entered <- ctx
		select {
		case <-release:
			return nil
		case <-ctx.Done():
			return errors.New("terminated")
		}
	}, entered, release
}

type fixture struct {
	addr    string
	service *service.Service
	stop    context.CancelFunc
	stopped chan struct{}
}

func start(t *testing.T, e engine, limits service.Limits, config Config) *fixture {
	t.Helper()
	spec := model.Spec{Preprocess: preprocess.DefaultSettings()}
	full := spec
	full.Classify = &model.ClassifySpec{Classes: []string{"cat", "dog"}}
	full.Parts = &model.PartsSpec{Categories: []model.Category{{Name: "mug", Parts: []string{"handle", "body"}}}, Other: true, Centers: 64}
	svc := service.New(service.Models{{Name: "bare", Version: "v0", Spec: spec, Engine: e}, {Name: "full", Version: "v1", Spec: full, Engine: e}}, limits)
	config.Deadline, config.Stall, config.Grace = cmp.Or(config.Deadline, time.Hour), cmp.Or(config.Stall, time.Hour), cmp.Or(config.Grace, time.Hour)

	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(t.Context())
	f := &fixture{addr: listener.Addr().String(), service: svc, stop: stop, stopped: make(chan struct{})}
	server := New(svc, must(telemetry.New(ctx, slog.New(slog.DiscardHandler))), config)
	go func() {
		defer close(f.stopped)
		if err := server.Serve(ctx, listener); err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() {
		<-f.stopped
		if held := svc.Admitted(); held != 0 {
			t.Errorf("%d bytes are still admitted", held)
		}
	})
	return f
}

type reply struct {
	problem
	header http.Header
	body   string
}

func read(response *http.Response, err error) reply {
	if err != nil {
		return reply{body: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{body: err.Error()}
	}
	r := reply{Status: response.StatusCode, header: response.Header, body: string(body)}
	if response.Header.Get("Content-Type") == "application/problem+json" {
		must(0, json.Unmarshal(body, &r.problem))
	}
	return r
}

// call sends "METHOD /path", with header names and values in turn.
func (f *fixture) call(line string, body io.Reader, header ...string) reply {
	method, path, _ := strings.Cut(line, " ")
	request := must(http.NewRequest(method, "http://"+f.addr+path, body))
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	return read(http.DefaultClient.Do(request))
}

func (f *fixture) embed() reply { return f.call("POST /v1/embed", strings.NewReader(cloud(200))) }

func (f *fixture) embedLater() <-chan reply {
	done := make(chan reply, 1)
	go func() { done <- f.embed() }()
	return done
}

// dial sends a request's header, and leaves its body of the given size to the test.
func (f *fixture) dial(t *testing.T, path string, size int) net.Conn {
	t.Helper()
	conn := must(net.Dial("tcp", f.addr))
	context.AfterFunc(t.Context(), func() { conn.Close() })
	must(fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n", path, size))
	return conn
}

func readFrom(conn net.Conn) reply {
	return read(http.ReadResponse(bufio.NewReader(conn), nil))
}

func (r reply) want(t *testing.T, status int, code, says string) {
	t.Helper()
	if r.Status != status || r.Code != code || !strings.Contains(r.body, says) {
		t.Errorf("got %d %.300s, want %d %s that says %q", r.Status, r.body, status, code, says)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still not so after a minute: %s", what)
		}
	}
}

func cloud(points int) string {
	var text strings.Builder
	for i := range points {
		u := float64(i)
		fmt.Fprintf(&text, "%.4f %.4f %.4f\n", 3*math.Sin(u), 2*math.Cos(u), math.Sin(u/7))
	}
	return text.String()
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return out.String()
}

const formType = "multipart/form-data; boundary=x"

// form takes each field's disposition and content in turn.
func form(fields ...string) (text string) {
	for field := range slices.Chunk(fields, 2) {
		text += "--x\r\nContent-Disposition: form-data; " + field[0] + "\r\n\r\n" + field[1] + "\r\n"
	}
	return text + "--x--\r\n"
}

// chunked hides a body's length.
func chunked(text string) io.Reader { return io.MultiReader(strings.NewReader(text)) }

func TestParameters(t *testing.T) {
	f := start(t, nil, service.Limits{}, Config{})
	for _, c := range []struct {
		line       string
		status     int
		code, says string
	}{
		{"POST /v1/classify", 200, "", `"model":"full"`},
		{"POST /v1/classify?top_k=1", 200, "", `"top":[{"label":"dog","score":0.7310586}]`},
		{"POST /v1/classify?top_k=99&version=v1&up=0,-0.9,-0.4", 200, "", `{"label":"cat"`},
		{"POST /v1/embed", 200, "", `"embedding_space":"v0-free"`},
		{"POST /v1/embed?model=full&up=+z", 200, "", `"embedding_space":"v1-upright"`},
		{"POST /v1/segment?category=mug&units=mm&output=json", 200, "", `"category":"mug","category_score":0.2689414`},
		{"POST /v1/segment", 422, "no_category", "give category"},
		{"POST /v1/segment?category=sofa", 400, "bad_parameter", "none of mug"},
		{"POST /v1/segment?units=yd", 400, "bad_parameter", "m, cm, mm, ft or in"},
		{"POST /v1/segment?output=obj", 400, "bad_parameter", "json or ply"},
		{"POST /v1/classify?topk=3", 400, "bad_parameter", "takes model, version, up, top_k"},
		{"POST /v1/classify?top_k=0", 400, "bad_parameter", "top_k"},
		{"POST /v1/classify?top_k=-1", 400, "bad_parameter", "top_k"},
		{"POST /v1/classify?top_k=99999999999999999999", 400, "bad_parameter", "top_k"},
		{"POST /v1/classify?model=bare", 400, "bad_parameter", "cannot classify"},
		{"POST /v1/embed?top_k=3", 400, "bad_parameter", "top_k"},
		{"POST /v1/embed?up=w", 400, "bad_parameter", "up"},
		{"POST /v1/embed?up=0,0,0", 400, "bad_parameter", "up"},
		{"POST /v1/embed?up=z&up=y", 400, "bad_parameter", "more than once"},
		{"POST /v1/embed?up=z;model=full", 400, "bad_parameter", "semicolon"},
		{"POST /v1/embed?version=", 400, "bad_parameter", "version"},
		{"POST /v1/embed?version=v1", 409, "other_version", "v0"},
		{"POST /v1/embed?model=../full", 404, "unknown_model", "bare, full"},
		{"GET /v1/models", 200, "", `"tasks":["classify","segment","embed"]`},
		{"GET /v1/models?name=full", 400, "bad_parameter", "takes none"},
		{"GET /v1/embed", 405, "method_not_allowed", "POST"},
		{"POST /healthz", 405, "method_not_allowed", "GET"},
		{"HEAD /healthz", 200, "", ""},
		{"POST /v1/describe", 404, "not_found", "openapi.yaml"},
		{"GET /v1/describe", 404, "not_found", "openapi.yaml"},
	} {
		t.Run(c.line, func(t *testing.T) { f.call(c.line, strings.NewReader(cloud(200))).want(t, c.status, c.code, c.says) })
	}
}

func TestEveryWayToUploadGivesOneAnswer(t *testing.T) {
	f, file := start(t, nil, service.Limits{}, Config{}), cloud(10000)
	want := f.call("POST /v1/embed", strings.NewReader(file))
	want.want(t, 200, "", `"points":10000`)
	for name, c := range map[string]struct{ body, kind, encoding string }{
		"curl's default type":  {file, "application/x-www-form-urlencoded", ""},
		"a malformed type":     {file, "; =", "identity"},
		"gzip encoding":        {zipped(file), "", "gzip"},
		"a gzipped file":       {zipped(file), "", ""},
		"a form":               {form(`name="scan"; filename="wrong.stl"`, file), formType, ""},
		"a form's text field":  {form(`name="file"`, file), formType, ""},
		"a gzipped form":       {zipped(form(`name="file"; filename="a"`, file)), formType, "gzip"},
		"a form, file gzipped": {form(`name="file"; filename="a.gz"`, zipped(file)), formType, ""},
	} {
		for _, body := range []io.Reader{strings.NewReader(c.body), chunked(c.body)} {
			if got := f.call("POST /v1/embed", body, "Content-Type", c.kind, "Content-Encoding", c.encoding); got.body != want.body {
				t.Errorf("%s: got %s, want %s", name, got.body, want.body)
			}
		}
	}
}

func TestBadUploads(t *testing.T) {
	f, file := start(t, nil, service.Limits{MaxBody: 100_000, MaxPoints: 300, MaxFaces: 1, MaxHeader: 100}, Config{}), cloud(200)
	const field = `name="file"; filename="a"`
	blank := strings.Repeat(" ", 100_001)
	for name, c := range map[string]struct {
		body, kind, encoding string
		status               int
		code, says           string
	}{
		"at the limit":      {file + blank[len(file)+1:], "", "", 200, "", `"points":200`},
		"past the limit":    {blank, "", "", 413, "over_limit", "--max-body"},
		"an encoded bomb":   {zipped(blank), "", "gzip", 413, "over_limit", "--max-body"},
		"a bomb in a bomb":  {zipped(zipped(blank)), "", "gzip", 413, "over_limit", "--max-body"},
		"endless framing":   {zipped(strings.Repeat(zipped(""), 10_000)), "", "gzip", 413, "over_limit", "--max-body"},
		"too many points":   {cloud(301), "", "", 413, "over_limit", "--max-points"},
		"too many faces":    {"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 3 2 1\n", "", "", 413, "over_limit", "--max-faces"},
		"a long header":     {"ply\n" + strings.Repeat("comment x\n", 20), "", "", 413, "over_limit", "--max-header"},
		"not gzip":          {file, "", "gzip", 400, "bad_upload", "Content-Encoding"},
		"truncated gzip":    {zipped(file)[:900], "", "gzip", 400, "bad_upload", "EOF"},
		"another encoding":  {file, "", "br", 415, "unsupported_encoding", "gzip"},
		"two files":         {form(field, file, field, file), formType, "", 400, "bad_upload", "more than one"},
		"no file":           {form(), formType, "", 400, "bad_upload", "no file"},
		"a field first":     {form(`name="up"`, "z", field, file), formType, "", 400, "bad_parameter", "query"},
		"a field last":      {form(field, file, `name="up"`, "z"), formType, "", 400, "bad_parameter", "query"},
		"a truncated form":  {form(field, file)[:3000], formType, "", 400, "bad_upload", "EOF"},
		"a form in name":    {file, formType, "", 400, "bad_upload", "multipart"},
		"a form, file void": {form(field, ""), formType, "", 422, "broken_file", "empty"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, body := range []io.Reader{strings.NewReader(c.body), chunked(c.body)} {
				f.call("POST /v1/embed", body, "Content-Type", c.kind, "Content-Encoding", c.encoding).want(t, c.status, c.code, c.says)
			}
		})
	}
}

func TestRefusalComesBeforeTheUploadAndSurvivesIt(t *testing.T) {
	f := start(t, nil, service.Limits{MaxBody: 1000}, Config{})
	readFrom(f.dial(t, "/v1/embed", 1<<40)).want(t, 413, "over_limit", "--max-body")

	// This caller reads only after it has sent more than the sockets' buffers hold.
	conn := f.dial(t, "/v1/embed", 16<<20)
	if _, err := conn.Write(make([]byte, 16<<20)); err != nil {
		t.Fatal(err)
	}
	readFrom(conn).want(t, 413, "over_limit", "--max-body")
}

func TestAPIKey(t *testing.T) {
	f := start(t, nil, service.Limits{}, Config{APIKey: "secret"})
	for header, status := range map[string]int{"": 401, "secret": 401, "Bearer": 401, "Bearer secre": 401, "Basic secret": 401, "Bearer secret": 200, "bearer  secret": 200} {
		for _, line := range []string{"GET /v1/models", "POST /v1/classify", "POST /v1/embed", "POST /v1/segment?category=mug"} {
			if got := f.call(line, strings.NewReader(cloud(200)), "Authorization", header); got.Status != status {
				t.Errorf("%s with %q: got %d, want %d", line, header, got.Status, status)
			}
		}
	}
	for _, path := range []string{"/healthz", "/readyz", "/metrics", "/openapi.yaml"} {
		f.call("GET "+path, nil).want(t, 200, "", "")
	}
}

// longestWrite notes the most that it was given at once.
type longestWrite struct {
	text []byte
	most int
}

func (w *longestWrite) Write(b []byte) (int, error) {
	w.text, w.most = append(w.text, b...), max(w.most, len(b))
	return len(b), nil
}

func TestLongAnswersAreStreamed(t *testing.T) {
	want := service.Segmentation{Model: "caf\xe9", Segments: slices.Repeat([]int32{-1, 0, 12}, 300_000)}
	var w longestWrite
	var got service.Segmentation
	must(0, errors.Join(writeJSON(&w, http.Header{}, want), json.Unmarshal(w.text, &got)))
	if w.most > bufferSize || got.Model != "caf\ufffd" || !slices.Equal(got.Segments, want.Segments) {
		t.Errorf("%d bytes at once, model %q, %d segments", w.most, got.Model, len(got.Segments))
	}
}
