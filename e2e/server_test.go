package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/pointmsd/pointmsd"
	_ "github.com/pointmsd/pointmsd/api" // makes a cached result stale when the server changes
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

// binaryVariable names the program under test. If it is not set, TestMain builds one.
const binaryVariable = "POINTMSD_BINARY"

func TestMain(m *testing.M) {
	if os.Getenv(binaryVariable) == "" {
		dir, err := os.MkdirTemp("", "pointmsd-e2e")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		path := filepath.Join(dir, "pointmsd")
		if out, err := exec.Command("go", "build", "-ldflags=-s", "-o", path, "../cmd/pointmsd").CombinedOutput(); err != nil {
			panic(fmt.Sprintf("%v\n%s", err, out))
		}
		must(0, os.Setenv(binaryVariable, path))
	}
	m.Run()
}

// must is for steps that prepare a test, and are not what it tests.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func binary(t testing.TB) string {
	t.Helper()
	must(os.ReadDir("../cmd/pointmsd")) // makes a cached result stale when the command changes
	return os.Getenv(binaryVariable)
}

func engines(t *testing.T) []string {
	t.Helper()
	if os.Getenv("POINTMSD_ONNXRUNTIME") == "" {
		t.Log("skipping ONNX Runtime: POINTMSD_ONNXRUNTIME is not set (make test sets it)")
		return []string{"go"}
	}
	return []string{"go", "onnxruntime"}
}

func needBuiltinModel(t *testing.T) {
	t.Helper()
	if len(model.Builtins()) == 0 {
		t.Skip("this build has no built-in model")
	}
}

// tinyModel writes a model with random weights and every object head.
func tinyModel(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tiny.safetensors")
	must(0, model.New(model.Spec{
		Size:       model.Size{Width: 24, Depth: 2, State: 4},
		Preprocess: preprocess.DefaultSettings(),
		Classify:   &model.ClassifySpec{Classes: strings.Fields("a b c d e f g"), Temperature: 1},
		Parts: &model.PartsSpec{Centers: 128, Temperature: 1, Categories: []model.Category{
			{Name: "chair", Parts: []string{"back", "seat", "leg"}}, {Name: "mug", Parts: []string{"handle", "body"}},
		}},
	}, 1).Save(path))
	return path
}

// server is a running `pointmsd serve`.
type server struct {
	url     string
	pid     int
	logPath string
	exited  chan struct{}
	exit    error
	spec    *openapi3.T
}

func startServer(t testing.TB, flags ...string) *server {
	t.Helper()
	return startCommand(t, serveCommand(t, flags...))
}

// serveCommand serves on a free port, with none of the caller's own settings.
func serveCommand(t testing.TB, flags ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(binary(t), append([]string{"serve", "--addr", "127.0.0.1:0"}, flags...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OTEL_") || strings.HasPrefix(v, "POINTMSD_") && !strings.HasPrefix(v, "POINTMSD_ONNXRUNTIME=")
	})
	return cmd
}

func startCommand(t testing.TB, cmd *exec.Cmd) *server {
	t.Helper()
	s := &server{
		logPath: filepath.Join(t.TempDir(), "log"), exited: make(chan struct{}),
		spec: must(openapi3.NewLoader().LoadFromData([]byte(pointmsd.OpenAPI))),
	}
	log := must(os.Create(s.logPath))
	defer log.Close()
	cmd.Stderr = log
	must(0, cmd.Start())
	s.pid = cmd.Process.Pid
	go func() {
		s.exit = cmd.Wait()
		close(s.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-s.exited
	})
	eventually(t, "the server listens", func() bool {
		select {
		case <-s.exited:
			t.Fatalf("the server exited: %v\n%s", s.exit, s.log())
		default:
		}
		for line := range strings.Lines(s.log()) {
			var entry struct{ URL string }
			if json.Unmarshal([]byte(line), &entry) == nil && entry.URL != "" {
				s.url = entry.URL
			}
		}
		return s.url != ""
	})
	return s
}

func (s *server) log() string { return string(must(os.ReadFile(s.logPath))) }

func (s *server) terminate() { must(0, must(os.FindProcess(s.pid)).Signal(syscall.SIGTERM)) }

// awaitExit requires exit status 0.
func (s *server) awaitExit(t *testing.T) {
	t.Helper()
	select {
	case <-s.exited:
	case <-time.After(90 * time.Second):
		t.Fatal("the server does not exit")
	}
	if s.exit != nil {
		t.Fatalf("the server exited with %v\n%s", s.exit, s.log())
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still not so after a minute: %s", what)
		}
	}
}

// reply is an answer, with the JSON fields of all endpoints.
type reply struct {
	status int
	header http.Header
	body   []byte

	Model        string
	ModelVersion string `json:"model_version"`
	Input        struct {
		Format            string
		Points, Triangles int
		ValidPoints       int `json:"valid_points"`
	}
	Label        string
	Score        float64
	Top          []struct{ Label string }
	Embedding    []float64
	Space        string `json:"embedding_space"`
	Category     string
	Up, Units    string
	Classes      []string
	Segments     []int
	FaceSegments []int `json:"face_segments"`
	Unlabelled   int
	Code, Detail string
	Models       []struct{ Name, Engine string }
	Limits       map[string]float64
}

func (s *server) get(t testing.TB, path string, header ...string) reply {
	t.Helper()
	return s.call(t, http.MethodGet, path, nil, header...)
}

func (s *server) post(t testing.TB, path string, body []byte, header ...string) reply {
	t.Helper()
	return s.call(t, http.MethodPost, path, body, header...)
}

// call makes a request, with header names and values in turn, and checks the answer against openapi.yaml.
func (s *server) call(t testing.TB, method, path string, body []byte, header ...string) reply {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), method, s.url+path, bytes.NewReader(body)))
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatalf("%v\n%s", err, s.log())
	}
	defer response.Body.Close()
	r := reply{status: response.StatusCode, header: response.Header, body: must(io.ReadAll(response.Body))}

	item := s.spec.Paths.Find(request.URL.Path)
	if err := openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{
			Request: request, Route: &routers.Route{Spec: s.spec, PathItem: item, Method: method, Operation: item.GetOperation(method)},
		},
		Status: r.status, Header: r.header, Body: io.NopCloser(bytes.NewReader(r.body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}); err != nil {
		t.Errorf("%s %s departs from openapi.yaml: %.2000v", method, path, err)
	}
	if strings.HasSuffix(r.header.Get("Content-Type"), "json") {
		must(0, json.Unmarshal(r.body, &r))
	}
	return r
}

// ok requires a 200.
func (r reply) ok(t testing.TB) reply {
	t.Helper()
	if r.status != http.StatusOK {
		t.Fatalf("status %d: %s", r.status, r.body)
	}
	return r
}
