package batch

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
	"github.com/pointmsd/pointmsd/samples"
	"github.com/pointmsd/pointmsd/service"
)

const width = 24

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(name string) string { return string(must(samples.FS.ReadFile(name))) }

// inFolder moves the test into a new folder with these files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		must(0, os.WriteFile(path, []byte(content), 0o666))
	}
}

type line struct {
	File, Out, Label string
	Embedding        []float32
	Segments         []int32
}

// trial is a batch on a tiny model, and what it printed.
type trial struct {
	Batch
	results, log bytes.Buffer
}

func newTrial(paths ...string) *trial {
	m := model.New(model.Spec{
		Size:       model.Size{Width: width, Depth: 2, State: 4},
		Preprocess: preprocess.DefaultSettings(),
		Classify:   &model.ClassifySpec{Classes: []string{"a", "b"}, Temperature: 1},
		Parts:      &model.PartsSpec{Centers: 32, Temperature: 1, Categories: []model.Category{{Name: "chair", Parts: []string{"back", "seat"}}}},
	}, 1)
	models := service.Models{{Name: "tiny", Spec: m.Spec, Engine: model.NewEngine(m, kernel.FP32)}}
	r := &trial{}
	r.Batch = Batch{Service: service.New(models, service.Limits{Threads: 3}), Paths: paths, Results: &r.results, Log: &r.log}
	return r
}

func (r *trial) lines() (lines []line, files []string) {
	for text := range strings.Lines(r.results.String()) {
		var l line
		must(0, json.Unmarshal([]byte(text), &l))
		lines, files = append(lines, l), append(files, l.File)
	}
	return lines, files
}

func TestFolders(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	must(w.Write([]byte(sample("chair.ply"))))
	must(0, w.Close())
	_, rows, _ := strings.Cut(sample("chair.pcd"), "DATA ascii\n")
	inFolder(t, map[string]string{
		"in/a.STL": sample("chair.stl"), "in/deep/b, c.ply.gz": zipped.String(), "in/deep/scan.txt": rows, "in/unnamed": sample("lamp.stl"),
		"in/.hidden.stl": "x", "in/.git/c.stl": "x", "in/photo.jpg": "x", "in/notes.txt": "Scanned on Monday.", "in/package.json": `{"name": "x"}`,
		"elsewhere/d.pcd": sample("chair.pcd"),
	})
	must(0, os.Symlink("../elsewhere", "in/linked"))
	must(0, os.Symlink("..", "in/deep/loop"))
	r := newTrial("in", "in/a.STL")
	if err := r.Classify(t.Context()); err != nil || r.log.Len() > 0 {
		t.Fatalf("got %v and the log %q", err, r.log.String())
	}
	lines, files := r.lines()
	if want := []string{"in/a.STL", "in/deep/b, c.ply.gz", "in/deep/scan.txt", "in/linked/d.pcd", "in/unnamed"}; !slices.Equal(files, want) || lines[0].Label == "" {
		t.Errorf("got %v, want labels for %v", lines, want)
	}
}

func TestFailures(t *testing.T) {
	inFolder(t, map[string]string{"good.stl": sample("chair.stl"), "bad/cut.stl": sample("chair.stl")[:999], "bad/two\nlines.ply": "?", "none/notes.txt": "Hello."})
	for _, c := range []struct {
		paths           []string
		code, successes int
		says, logs      string
	}{
		{[]string{"bad", "good.stl", "absent.ply"}, 3, 1, "3 of 4", "absent.ply: no such file"},
		{[]string{"bad"}, 1, 0, "2 of 2", `"bad/two\nlines.ply": unknown format`},
		{[]string{"bad/cut.stl"}, 1, 0, "bad/cut.stl: unreadable file: it is truncated", ""},
		{[]string{"none/notes.txt"}, 1, 0, "unknown format", ""},
		{[]string{"none"}, 1, 0, "no point cloud", ""},
	} {
		r := newTrial(c.paths...)
		err, code := r.Classify(t.Context()), 1
		if failed, ok := errors.AsType[*FailedError](err); ok {
			code = failed.ExitCode()
		}
		lines, _ := r.lines()
		if code != c.code || len(lines) != c.successes || !strings.Contains(fmt.Sprint(err), c.says) || !strings.Contains(r.log.String(), c.logs) {
			t.Errorf("%v: got code %d, %d lines, %v and the log %q", c.paths, code, len(lines), err, r.log.String())
		}
	}
}

func readIndex(t *testing.T, path string) (shape []int, vectors []float32, paths string) {
	t.Helper()
	r := must(npyio.NewReader(bytes.NewReader(must(os.ReadFile(path)))))
	if r.Header.Descr.Shape[0] > 0 {
		must(0, r.Read(&vectors))
	}
	return r.Header.Descr.Shape, vectors, string(must(os.ReadFile(pathsFile(path))))
}

func TestEmbedWritesAnIndex(t *testing.T) {
	inFolder(t, map[string]string{"a.stl": sample("chair.stl"), "b.stl": "", "c.stl": sample("lamp.stl"), "cloud.npy": "mine"})
	for range 2 { // the first run's output is no input of the second
		r := newTrial(".")
		if failed, ok := errors.AsType[*FailedError](r.Embed(t.Context(), "x.npy")); !ok || *failed != (FailedError{Failed: 2, Succeeded: 2}) {
			t.Fatalf("got %v", failed)
		}
		lines, _ := r.lines()
		shape, vectors, paths := readIndex(t, "x.npy")
		if !slices.Equal(shape, []int{2, width}) || !slices.Equal(vectors, append(lines[0].Embedding, lines[1].Embedding...)) || paths != "a.stl\nc.stl\n" {
			t.Errorf("got shape %v and paths %q, or rows that differ from the lines", shape, paths)
		}
	}
	if err := newTrial(".").Embed(t.Context(), "cloud.npy"); !strings.Contains(fmt.Sprint(err), "is an input") {
		t.Errorf("writing over an input: got %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := newTrial(".").Embed(cancelled, "out/y.npy"); !errors.Is(err, context.Canceled) || len(must(os.ReadDir("out"))) > 0 {
		t.Errorf("cancelled: got %v, or a file was left", err)
	}
}

func TestSegmentWritesPLYs(t *testing.T) {
	inputs := map[string]string{"chair.stl": sample("chair.stl"), "chair.ply": sample("chair.ply"), "sub/chair.ply": sample("chair.pcd")}
	inFolder(t, inputs)
	plain := newTrial(".")
	must(0, plain.Segment(t.Context(), ""))
	want, _ := plain.lines()
	for range 2 {
		r := newTrial(".")
		must(0, r.Segment(t.Context(), "."))
		lines, _ := r.lines()
		if len(lines) != len(inputs) {
			t.Fatalf("got %d lines", len(lines))
		}
		for i, l := range lines {
			shape := must(format.ReadFile(t.Context(), l.Out, format.Options{Labels: true}))
			if l.Out != l.File+".labelled.ply" || l.Segments != nil || len(shape.Labels) == 0 || !slices.Equal(shape.Labels, want[i].Segments) {
				t.Errorf("%s: %s does not hold its segments", l.File, l.Out)
			}
			if string(must(os.ReadFile(l.File))) != inputs[l.File] {
				t.Errorf("%s was changed", l.File)
			}
		}
	}
	if err := newTrial("chair.stl", "chair.stl.labelled.ply").Segment(t.Context(), "."); !strings.Contains(fmt.Sprint(err), "is an input") {
		t.Errorf("writing over an input: got %v", err)
	}
	if err := newTrial(".").Segment(t.Context(), "chair.stl"); !strings.Contains(fmt.Sprint(err), "not a directory") {
		t.Errorf("writing below a file: got %v", err)
	}
}

func TestShards(t *testing.T) {
	files := map[string]string{}
	for i := range 12 {
		files[fmt.Sprintf("in/%02d.stl", i)] = sample("chair.stl")
	}
	inFolder(t, files)
	var all []string
	for i := range 3 {
		var names [2][]string
		for k, folder := range []string{"in", must(filepath.Abs("in"))} {
			r := newTrial(folder)
			must(0, r.Shard.UnmarshalText(fmt.Appendf(nil, "%d/3", i)))
			must(0, r.Classify(t.Context()))
			_, paths := r.lines()
			for _, path := range paths {
				names[k] = append(names[k], filepath.Base(path))
			}
		}
		if len(names[0]) == 0 || !slices.Equal(names[0], names[1]) {
			t.Errorf("shard %d has %v by one path and %v by another", i, names[0], names[1])
		}
		all = append(all, names[0]...)
	}
	if slices.Sort(all); len(all) != len(files) || len(slices.Compact(all)) != len(files) {
		t.Errorf("the shards hold %v", all)
	}

	empty := newTrial("in")
	empty.Shard = Shard{index: 1, count: 1 << 40}
	must(0, empty.Embed(t.Context(), "x.npy"))
	if shape, _, paths := readIndex(t, "x.npy"); !slices.Equal(shape, []int{0, width}) || paths != "" {
		t.Errorf("an empty shard gives shape %v and paths %q", shape, paths)
	}
	for _, text := range []string{"3/3", "-1/3", "1", "0/0", "a/b"} {
		if new(Shard).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
