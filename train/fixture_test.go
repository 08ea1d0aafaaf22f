package train

import (
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pointmsd/pointmsd/model"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func writeFile(tb testing.TB, path, text string) {
	tb.Helper()
	check(tb, os.MkdirAll(filepath.Dir(path), 0o750))
	check(tb, os.WriteFile(path, []byte(text), 0o600))
}

// labelledPLY has n points from at.
func labelledPLY(n int, at func() (x, y, z float64, label int)) string {
	var text strings.Builder
	fmt.Fprintf(&text, "ply\nformat ascii 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty float z\nproperty int label\nend_header\n", n)
	for range n {
		x, y, z, label := at()
		fmt.Fprintf(&text, "%.4f %.4f %.4f %d\n", x, y, z, label)
	}
	return text.String()
}

// objectFolder holds balls, cones and rods at any size. Each has an upper and a lower part.
func objectFolder(tb testing.TB, each, points int) string {
	tb.Helper()
	dir, rng := tb.TempDir(), rand.New(rand.NewPCG(1, 1))
	for i := range 3 * each {
		class, size := []string{"ball", "cone", "rod"}[i%3], between(rng, 1, 100)
		writeFile(tb, filepath.Join(dir, class, fmt.Sprint(i, ".ply")), labelledPLY(points, func() (x, y, z float64, label int) {
			z = between(rng, -1, 1)
			sin, cos := math.Sincos(between(rng, 0, 2*math.Pi))
			radius := size * []float64{math.Sqrt(1 - z*z), (1 - z) / 2, 0.15}[i%3]
			return radius * cos, radius * sin, size * z, int(z + 1)
		}))
	}
	return dir
}

// roomFolder holds rooms of a floor, a ceiling and a wall.
func roomFolder(tb testing.TB, rooms, points int) string {
	tb.Helper()
	dir, rng := tb.TempDir(), rand.New(rand.NewPCG(1, 2))
	writeFile(tb, filepath.Join(dir, "classes.txt"), "floor\nceiling\nwall\n")
	for i := range rooms {
		writeFile(tb, filepath.Join(dir, fmt.Sprint(i, ".ply")), labelledPLY(points, func() (x, y, z float64, label int) {
			x, y, label = between(rng, 0, 3), between(rng, 0, 3), rng.IntN(3)
			if label == 2 {
				return x, 0, y, label
			}
			return x, y, 3 * float64(label), label
		}))
	}
	return dir
}

func tinyCommon(data ...string) Common {
	return Common{
		Data: data, Up: upZ(), Recipe: "robust", Epochs: 3, Batch: 6, Rate: 0.01, Seed: 1, Validation: 0.25, SplitSeed: 1, Precision: "auto",
		Width: 24, Depth: 2, State: 4, Points: 128, Centers: 12, Neighbors: 8,
	}
}

func supervisedSettings(common Common, tasks ...Task) Settings {
	return Settings{Common: common, Supervision: &Supervision{Task: tasks, Optimizer: "auto", Labels: 1, Units: "m", Voxel: 0.04, Tile: 2}}
}

func pretrainSettings(common Common) Settings {
	return Settings{Common: common, Pretraining: &Pretraining{Mask: "random", MaskRatio: 0.65, MaskTokens: "decoder", GlobalLoss: true}}
}

func quietly(out string) Options {
	return Options{Out: out, Threads: 1, SaveEvery: time.Hour, Log: slog.New(slog.DiscardHandler), Progress: func(int, int, float64) {}}
}

// trained runs to the end.
func trained(t *testing.T, s Settings, options Options) (*model.Model, []*Result) {
	t.Helper()
	results, err := Run(t.Context(), s, options)
	check(t, err)
	m, err := model.Open(filepath.Join(options.Out, ModelFile))
	check(t, err)
	return m, results
}

// ready returns a trainer before its first step, and the examples of that step.
func ready(tb testing.TB, s Settings, threads int) (*trainer, []*example) {
	tb.Helper()
	t, err := newTrainer(tb.Context(), s, threads)
	check(tb, err)
	for _, j := range t.jobs {
		check(tb, j.load(tb.Context(), t.team, s, t.model.Spec))
	}
	examples, err := t.draw(tb.Context(), t.plan(0)[0], 0)
	check(tb, err)
	return t, examples
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}
