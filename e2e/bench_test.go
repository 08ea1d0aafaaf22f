//go:build slow

package e2e

import (
	"bytes"
	encoding "encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// The benchmarks print their own tables, and are meant for -benchtime 1x on a quiet machine.

// median is the time of a call in ms: of at least one, and as many as fit the given time.
func median(within time.Duration, call func()) float64 {
	var times []float64
	for begin := time.Now(); len(times) == 0 || time.Since(begin) < within; {
		start := time.Now()
		call()
		times = append(times, time.Since(start).Seconds()*1000)
	}
	return middle(times)
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// peer runs one of the scripts in POINTMSD_TESTDATA's peer folder, and returns its figures.
func peer(b *testing.B, script, argument string) map[string]float64 {
	b.Helper()
	return python(b, filepath.Join(os.Getenv("POINTMSD_TESTDATA"), "peer", script), argument)
}

func python(b *testing.B, script string, arguments ...string) (figures map[string]float64) {
	b.Helper()
	cmd := exec.Command(os.Getenv("POINTMSD_PYTHON"), append([]string{"-B", script}, arguments...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "ORT_DISABLE_TELEMETRY=1"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("%s needs POINTMSD_TESTDATA and POINTMSD_PYTHON: %v", script, err)
	}
	must(0, json.Unmarshal(out, &figures))
	fmt.Printf("%s %s", filepath.Base(script), out)
	return figures
}

// onCore starts a server that Linux keeps to that core.
func onCore(b *testing.B, core, godebug string, flags ...string) *server {
	b.Helper()
	cmd := serveCommand(b, flags...)
	cmd.Path, cmd.Args, cmd.Env = must(exec.LookPath("taskset")), append([]string{"taskset", "-c", core}, cmd.Args...), append(cmd.Env, "GODEBUG="+godebug)
	return startCommand(b, cmd)
}

// latency posts the files in turn.
func (s *server) latency(b *testing.B, within time.Duration, path string, files ...[]byte) float64 {
	b.Helper()
	calls := 0
	return median(within, func() {
		s.drain(b, path, bytes.NewReader(files[calls%len(files)]))
		calls++
	})
}

// throughput keeps four callers busy, spread over the servers, and returns the answers in a second.
func throughput(b *testing.B, file []byte, servers ...*server) float64 {
	b.Helper()
	const callers, calls = 4, 100
	var all sync.WaitGroup
	var begun atomic.Int64
	begin := time.Now()
	for i := range callers {
		all.Go(func() {
			for begun.Add(1) <= calls {
				servers[i%len(servers)].drain(b, "/v1/classify", bytes.NewReader(file))
			}
		})
	}
	all.Wait()
	return calls / time.Since(begin).Seconds()
}

// comparison holds, for each row, our time and the other's in each round.
type comparison struct {
	rows         []string
	ours, theirs map[string][]float64
}

func (c *comparison) add(row string, ours, theirs float64) {
	if c.ours[row] == nil {
		c.rows = append(c.rows, row)
	}
	c.ours[row], c.theirs[row] = append(c.ours[row], ours), append(c.theirs[row], theirs)
}

// BenchmarkAgainstPeers takes turns with the peers, since a shared machine's speed drifts within seconds.
func BenchmarkAgainstPeers(b *testing.B) {
	c := &comparison{ours: map[string][]float64{}, theirs: map[string][]float64{}}
	paper := paperSized(b)
	for range 5 {
		network := peer(b, "time_peers.py", "infer")
		c.smallClouds(b, paper, network["onnxruntime_int8_ms"], network["onnxruntime_fp32_ms"])
		c.largeFiles(b, network["onnxruntime_int8_ms"])
	}
	fmt.Println("| what | ours, ms | theirs, ms | ratio | least | most |")
	for _, row := range c.rows {
		var ratios []float64
		for i, ours := range c.ours[row] {
			ratios = append(ratios, c.theirs[row][i]/ours)
		}
		ours, theirs := middle(c.ours[row]), middle(c.theirs[row])
		fmt.Printf("| %s | %.1f | %.1f | %.2f | %.2f | %.2f |\n", row, ours, theirs, theirs/ours, slices.Min(ratios), slices.Max(ratios))
	}
}

// paperSized writes objects at the size of the peers' network. Its weights are random, which changes no time.
func paperSized(b *testing.B) (path string) {
	spec := must(model.Open("objects")).Spec
	spec.Size, spec.EmbedMax, spec.Metric, spec.Rooms = model.PaperSize(), false, false, nil
	path = filepath.Join(b.TempDir(), "paper.safetensors")
	must(0, model.New(spec, 1).Save(path))
	return path
}

func (c *comparison) smallClouds(b *testing.B, paper string, bytewise, exact float64) {
	var files [][]byte
	for seed := range uint64(32) {
		files = append(files, binaryPLY(pebble(1024, seed)))
	}
	for _, form := range []struct {
		godebug, flags string
		theirs         float64
	}{
		{"", "", bytewise}, {"", "--engine go", bytewise}, {"", "--precision fp32", exact}, {"", "--engine go --precision fp32", exact},
		{"cpu.avx512f=off", "--engine go", bytewise}, {"cpu.avx512f=off,cpu.avxvnni=off", "--engine go --precision fp32", exact},
	} {
		for _, name := range []string{"objects", paper} {
			s := onCore(b, "0", form.godebug, append(strings.Fields(form.flags), "--model", name)...)
			for _, path := range []string{"/v1/classify", "/v1/embed"} {
				c.add(fmt.Sprint(filepath.Base(name), " ", path, " ", form.flags, " ", form.godebug), s.latency(b, 300*time.Millisecond, path, files...), form.theirs)
			}
			s.terminate()
		}
	}
}

func (c *comparison) largeFiles(b *testing.B, network float64) {
	s, dir := onCore(b, "0", ""), b.TempDir()
	defer s.terminate()
	reading := peer(b, "time_open3d.py", dir)
	for _, name := range []string{"binary.ply", "binary.pcd"} {
		file := must(os.ReadFile(filepath.Join(dir, name)))
		classify := s.latency(b, time.Second, "/v1/classify", file)
		c.add("classifying "+name, classify, reading[name]+network)
		c.add("that, against segmenting "+name, classify, s.latency(b, 500*time.Millisecond, "/v1/segment?category=chair", file))
	}
	// Open3D reads these two encodings, and does not write them.
	points, swapped, text := pebble(1_000_002, 1), filepath.Join(dir, "big-endian.ply"), filepath.Join(dir, "ascii.stl")
	must(0, os.WriteFile(swapped, doublePLY("binary_big_endian", encoding.BigEndian, points), 0o600))
	must(0, os.WriteFile(text, textSTL(points), 0o600))
	maps.Copy(reading, python(b, "testdata/time_reading.py", swapped, text))
	for _, entry := range must(os.ReadDir(dir)) {
		read := func() { must(format.ReadFile(b.Context(), filepath.Join(dir, entry.Name()), format.Options{})) }
		c.add("reading "+entry.Name(), median(400*time.Millisecond, read), reading[entry.Name()])
	}
}

// BenchmarkTwoCores lets one core and two take turns, so that a drift in the machine's speed falls on both.
// Two servers that share nothing show how far the machine itself scales.
func BenchmarkTwoCores(b *testing.B) {
	file := binaryPLY(pebble(1024, 1))
	for _, engine := range []string{"onnxruntime", "go"} {
		first, second := onCore(b, "0", "", "--engine", engine), onCore(b, "1", "", "--engine", engine)
		both := startServer(b, "--threads", "2", "--engine", engine)
		var together, apart []float64
		for range 11 {
			alone := (throughput(b, file, first) + throughput(b, file, second)) / 2
			together, apart = append(together, throughput(b, file, both)/alone), append(apart, throughput(b, file, first, second)/alone)
		}
		fmt.Printf("%s, against one core: two cores %.2f (%.2f to %.2f), two servers %.2f\n", engine, middle(together), slices.Min(together), slices.Max(together), middle(apart))
	}
}

// BenchmarkEveryInterface times each endpoint and batch command. A command's time includes loading the model.
func BenchmarkEveryInterface(b *testing.B) {
	s, points, path := startServer(b), pebble(10_000_000, 1), filepath.Join(b.TempDir(), "shape")
	s.warm(b)
	fmt.Println("| format | points | /v1/classify | /v1/embed | /v1/segment | output=ply | classify | embed | segment |")
	for _, f := range fileFormats() {
		for _, n := range []int{1000, 100_000, 1_000_000, 10_000_000} {
			file := f.encode(points[:n])
			must(0, os.WriteFile(path, file, 0o600))
			fmt.Printf("| %s | %d |", f.name, n)
			for _, endpoint := range []string{"classify", "embed", "segment?category=chair", "segment?category=chair&output=ply"} {
				fmt.Printf(" %.0f |", s.latency(b, 100*time.Millisecond, "/v1/"+endpoint, file))
			}
			for _, command := range []string{"classify", "embed", "segment --category chair"} {
				fmt.Printf(" %.0f |", median(0, func() { must(0, exec.Command(binary(b), append(strings.Fields(command), path)...).Run()) }))
			}
			fmt.Println()
		}
	}
}

// BenchmarkScene lays S3DIS's rooms side by side until they cover 500 m², and segments 5 million points of them with no parameters.
func BenchmarkScene(b *testing.B) {
	rooms := must(dataset.OpenScenes(b.Context(), dataFolder(b, "s3dis"))).Samples[dataset.Train]
	var storey []point
	var x, y, depth, area float64
	for i := 0; area < 500; i++ {
		room := must(rooms[i%len(rooms)].Read(b.Context()))
		box := room.Summary()
		if x > 20 {
			x, y, depth = 0, y+depth, 0
		}
		storey = append(storey, placed(room.Points, r3.Rotation{Real: 1}, 1, r3.Vec{X: x - box.Min[0], Y: y - box.Min[1], Z: -box.Min[2]})...)
		width, length := box.Max[0]-box.Min[0], box.Max[1]-box.Min[1]
		x, depth, area = x+width, max(depth, length), area+width*length
	}
	rng, points := rand.New(rand.NewPCG(1, 1)), make([]point, 5_000_000)
	for i := range points {
		for axis, c := range storey[i%len(storey)] {
			points[i][axis] = c + 0.005*rng.NormFloat64()
		}
	}
	file := binaryPLY(points)
	for _, engine := range []string{"onnxruntime", "go"} {
		s := startServer(b, "--engine", engine)
		fmt.Printf("%s: %.0f ms, %.0f MiB at the peak\n", engine, s.latency(b, 0, "/v1/segment", file), s.peak())
	}
}
