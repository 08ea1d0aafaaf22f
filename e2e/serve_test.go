package e2e

import (
	"bytes"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pointmsd/pointmsd"
	"github.com/pointmsd/pointmsd/preprocess/format"
)

func endpoints() []string { return []string{"/v1/classify", "/v1/segment", "/v1/embed"} }

func cosine(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func TestEveryFormatOnEveryEndpoint(t *testing.T) {
	points := pebble(3000, 1)
	first := map[bool]reply{} // by whether the file is a mesh
	for _, engine := range engines(t) {
		s := startServer(t, "--model", tinyModel(t), "--engine", engine)
		if got := s.get(t, "/v1/models").ok(t).Models; len(got) != 1 || got[0].Name != "tiny" || got[0].Engine != engine {
			t.Errorf("models are %+v, want tiny on %s", got, engine)
		}
		for _, f := range fileFormats() {
			t.Run(engine+"/"+f.name, func(t *testing.T) {
				file, faces := f.encode(points), 0
				if f.mesh {
					faces = len(points) / 3
				}
				class := s.post(t, "/v1/classify?top_k=3", file).ok(t)
				if in := class.Input; in.Format != f.format || in.Points != len(points) || in.Triangles != faces {
					t.Errorf("input is %+v", in)
				}
				if len(class.Top) != 3 || class.Top[0].Label != class.Label {
					t.Errorf("label %s with top %v", class.Label, class.Top)
				}

				embed := s.post(t, "/v1/embed", file).ok(t)
				if _, seen := first[f.mesh]; !seen {
					first[f.mesh] = embed
				}
				if c := cosine(embed.Embedding, first[f.mesh].Embedding); math.Abs(c-1) > 1e-5 || embed.Space != first[f.mesh].Space {
					t.Errorf("cosine %v to the same shape in another format or engine, in space %s", c, embed.Space)
				}

				parts := s.post(t, "/v1/segment?category=mug", file).ok(t)
				if parts.Category != "mug" || len(parts.Classes) != 2 || len(parts.Segments) != len(points) || len(parts.FaceSegments) != faces ||
					slices.Min(parts.Segments) < 0 || slices.Max(parts.Segments) > 1 {
					t.Errorf("segments: %.400s", parts.body)
				}
				ply := s.post(t, "/v1/segment?category=mug&output=ply", file).ok(t)
				labelled := must(format.Read(t.Context(), ply.body, format.Options{Labels: true}))
				if !slices.Equal(labelled.Points, points) || len(labelled.FaceEnds) != faces ||
					!slices.EqualFunc(labelled.Labels, parts.Segments, func(a int32, b int) bool { return int(a) == b }) {
					t.Error("the PLY differs from the input or from the JSON answer")
				}
			})
		}
	}
}

func TestDefaultsKnowTheSampleChair(t *testing.T) {
	needBuiltinModel(t)
	s := startServer(t)
	files := must(filepath.Glob("../samples/chair.*"))
	if len(files) < 3 {
		t.Fatalf("sample chairs: %v", files)
	}
	for _, path := range files {
		file := must(os.ReadFile(path))
		class, parts, embed := s.post(t, "/v1/classify", file), s.post(t, "/v1/segment", file), s.post(t, "/v1/embed", file)
		if class.Model != "objects" || class.Label != "chair" || parts.Category != "chair" || len(embed.Embedding) != 384 {
			t.Errorf("%s: %s%.400s", path, class.body, parts.body)
		}
	}
	if limits := s.get(t, "/v1/models").Limits; limits["max_body"] != 1<<30 || limits["max_points"] != 30e6 {
		t.Errorf("limits are %v", limits)
	}
	if got := s.get(t, "/openapi.yaml").ok(t); string(got.body) != pointmsd.OpenAPI {
		t.Error("/openapi.yaml is not the file")
	}
	if err := s.spec.Validate(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestBadFilesAndDegenerateGeometry(t *testing.T) {
	s := startServer(t, "--model", tinyModel(t))
	cloud := func(at func(i float64) point) []point {
		points := make([]point, 900)
		for i := range points {
			points[i] = at(float64(i))
		}
		return points
	}
	line := cloud(func(i float64) point { return point{i, 2 * i, 5 - i} })
	good := pebble(900, 1)
	for _, c := range []struct {
		name   string
		file   []byte
		status int
		says   string
	}{
		{"empty", nil, 422, "empty"},
		{"truncated PLY", binaryPLY(good)[:5000], 422, "truncated"},
		{"truncated STL", binarySTL(good)[:5000], 422, "truncated"},
		{"truncated gzip", gzipped(binaryPLY(good))[:2000], 400, "unexpected EOF"},
		{"a picture", []byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"), 415, "expected PLY"},
		{"STEP", []byte("ISO-10303-21;\nHEADER;\n"), 415, "STEP"},
		{"63 distinct points", binaryPLY(slices.Repeat(good[:63], 20)), 422, "64"},
		{"one repeated point", binaryPLY(cloud(func(float64) point { return point{1, 2, 3} })), 422, "distinct"},
		{"a line", binaryPLY(line), 422, "line"},
		{"a mesh without area", binarySTL(line), 422, "area"},
		{"all NaN", binaryPLY(cloud(func(float64) point { return point{math.NaN(), math.NaN(), math.NaN()} })), 422, "finite"},
		{"1e38", binaryPLY(cloud(func(i float64) point { return point{1e38 * math.Sin(i), 1e38 * math.Cos(i), 1e38 * math.Sin(7*i)} })), 422, ""},
		{"1e308", csvFile(cloud(func(i float64) point { return point{1e308 * math.Sin(i), 1e308 * math.Cos(i), 1e308 * math.Sin(7*i)} })), 422, ""},
		{"a flat sheet", binaryPLY(cloud(func(i float64) point { return point{math.Mod(i, 30), math.Floor(i / 30), 4} })), 200, ""},
		{"64 points", binaryPLY(good[:64]), 200, ""},
	} {
		for _, endpoint := range endpoints() {
			if got := s.post(t, endpoint, c.file); got.status != c.status || !strings.Contains(got.Detail, c.says) {
				t.Errorf("%s to %s: got %d %.300s, want %d that says %q", c.name, endpoint, got.status, got.body, c.status, c.says)
			}
		}
	}
}

func TestUnlabelledRecordsKeepTheirPlace(t *testing.T) {
	points := pebble(900, 1)
	points[5], points[70], points[899] = point{1, math.NaN(), 1}, point{}, point{}
	got := startServer(t, "--model", tinyModel(t)).post(t, "/v1/segment", binaryPLY(points)).ok(t)
	if got.Unlabelled != 3 || got.Segments[5]+got.Segments[70]+got.Segments[899] != -3 || got.Input.ValidPoints != 899 {
		t.Errorf("%.600s", got.body)
	}
}

func TestExportedModelServesAsItsSource(t *testing.T) {
	if !slices.Contains(engines(t), "onnxruntime") {
		t.SkipNow()
	}
	source, exported := tinyModel(t), filepath.Join(t.TempDir(), "tiny.onnx")
	must(exec.Command(binary(t), "export", "--model", source, "--out", exported).Output())
	s := startServer(t, "--model", "exported="+exported, "--model", source)
	file := binaryPLY(pebble(900, 1))
	a, b := s.post(t, "/v1/embed", file).ok(t), s.post(t, "/v1/embed?model=tiny", file).ok(t)
	if a.Model != "exported" || b.Model != "tiny" || a.ModelVersion != b.ModelVersion || !slices.Equal(a.Embedding, b.Embedding) {
		t.Errorf("%s%s", a.body, b.body)
	}
}

func TestVariablesSetFlagsAndTheKeyStaysSecret(t *testing.T) {
	const key = "open-sesame"
	cmd := serveCommand(t)
	cmd.Env = append(cmd.Env, "POINTMSD_MODEL="+tinyModel(t), "POINTMSD_API_KEY="+key, "POINTMSD_MAX_POINTS=100")
	help := exec.Command(binary(t), "serve", "--help")
	help.Env = cmd.Env
	text := must(help.Output())
	for _, flag := range regexp.MustCompile(`(?m)^ +--([a-z-]+)=`).FindAllSubmatch(text, -1) {
		if variable := "$POINTMSD_" + strings.ToUpper(strings.ReplaceAll(string(flag[1]), "-", "_")); !bytes.Contains(text, []byte(variable)) {
			t.Errorf("--%s has no %s", flag[1], variable)
		}
	}

	s := startCommand(t, cmd)
	if got := s.post(t, "/v1/embed", nil); got.status != http.StatusUnauthorized {
		t.Errorf("without the key: %s", got.body)
	}
	if got := s.post(t, "/v1/embed", binaryPLY(pebble(101, 1)), "Authorization", "Bearer "+key); !strings.Contains(got.Detail, "--max-points") {
		t.Errorf("past the limit: %s", got.body)
	}
	s.post(t, "/v1/embed", []byte("1 2 3\n4 5 6\n7 private 9\n"), "Authorization", "Bearer "+key)
	health := func() error {
		return exec.Command(binary(t), "health", "--addr", strings.TrimPrefix(s.url, "http://")).Run()
	}
	if err := health(); err != nil {
		t.Errorf("health: %v", err)
	}
	s.terminate()
	s.awaitExit(t)
	if all := s.log() + string(text); strings.Contains(all, key) || strings.Contains(all, "private") {
		t.Errorf("the key or an upload shows:\n%s", all)
	}
}

func TestHealthFailsDuringShutdown(t *testing.T) {
	s := startServer(t, "--model", tinyModel(t), "--shutdown-delay", "1h")
	s.terminate()
	eventually(t, "/readyz fails", func() bool { return s.get(t, "/readyz").status == http.StatusServiceUnavailable })
	out, err := exec.Command(binary(t), "health", "--addr", strings.TrimPrefix(s.url, "http://")).CombinedOutput()
	if err == nil || !bytes.Contains(out, []byte("not ready")) {
		t.Errorf("health: %v, %s", err, out)
	}
	s.get(t, "/healthz").ok(t)
	s.post(t, "/v1/embed", binaryPLY(pebble(900, 1))).ok(t)
}

func TestStartUpFailsWithOneLine(t *testing.T) {
	tiny := tinyModel(t)
	for says, flags := range map[string][]string{
		"cuda needs ONNX Runtime": {"--model", tiny, "--device", "cuda", "--engine", "go"},
		"missing":                 {"--model", "missing.safetensors"},
		"NAME=FILE":               {"--model", tiny, "--model", tiny},
		"needs ONNX Runtime":      {"--model", "any.onnx", "--engine", "go"},
		"raise --memory":          {"--model", tiny, "--memory", "20MiB"},
		"--max-body":              {"--max-body", "lots"},
		"--deadline":              {"--deadline", "0s"},
	} {
		out, err := serveCommand(t, flags...).CombinedOutput()
		if err == nil || !bytes.Contains(out, []byte(says)) || bytes.Count(out, []byte("\n")) != 1 {
			t.Errorf("%v: %v, %s", flags, err, out)
		}
	}
}

func TestServerConnectsNowhereAndWritesNoFile(t *testing.T) {
	needBuiltinModel(t)
	strace, err := exec.LookPath("strace")
	if err != nil {
		t.Skip("strace is not installed")
	}
	trace, cmd := filepath.Join(t.TempDir(), "trace"), serveCommand(t)
	// With -D the server keeps the pid of the started process, and so gets the signals.
	cmd.Path, cmd.Args = strace, append([]string{strace, "-D", "-f", "--seccomp-bpf", "-e", "trace=%file,%network", "-o", trace}, cmd.Args...)
	s := startCommand(t, cmd)
	form := slices.Concat([]byte("--x\r\nContent-Disposition: form-data; name=file; filename=a.ply\r\n\r\n"), binaryPLY(pebble(3000, 1)), []byte("\r\n--x--\r\n"))
	for _, path := range []string{"/v1/classify", "/v1/embed", "/v1/segment?category=chair&output=ply"} {
		s.post(t, path, form, "Content-Type", "multipart/form-data; boundary=x").ok(t)
	}
	s.get(t, "/metrics").ok(t)
	s.terminate()
	s.awaitExit(t)

	var calls string
	eventually(t, "strace ends", func() bool {
		calls = string(must(os.ReadFile(trace)))
		return regexp.MustCompile(`(?m)^` + strconv.Itoa(s.pid) + ` +\+\+\+ exited`).MatchString(calls)
	})
	if !strings.Contains(calls, "accept4(") || !strings.Contains(calls, "openat(") {
		t.Fatalf("the trace lacks the server's calls:\n%s", calls)
	}
	forbidden := regexp.MustCompile(`(?m)^\d+ +((connect|sendto|sendm?msg|creat|mkdir|mknod|rename|link|symlink|truncate)\w*\(|.*O_(WRONLY|RDWR|CREAT|TMPFILE)).*$`)
	for _, call := range forbidden.FindAllString(calls, -1) {
		t.Error(call)
	}
}
