package train

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/samples"
)

// testdata/format1 was written by commit cefe689, with the settings below: the checkpoint at step 97, and the final model.

func TestModelOfFormat1KeepsItsVersion(t *testing.T) {
	m, err := model.Open("testdata/format1/" + ModelFile)
	if check(t, err); m.Version() != "ec80fb0a749cd243" {
		t.Errorf("its version is now %s", m.Version())
	}
}

func TestCheckpointOfFormat1ResumesWithAdamW(t *testing.T) {
	checkpoint, err := os.ReadFile("testdata/format1/" + checkpointFile)
	check(t, err)
	t.Chdir(t.TempDir())
	for name, class := range map[string]string{"chair.stl": "a", "table.stl": "a", "lamp.stl": "b", "airplane.stl": "b"} {
		file, err := fs.ReadFile(samples.FS, name)
		check(t, err)
		writeFile(t, filepath.Join("data", class, name), string(file))
	}
	resumed := func(optimizer string) string {
		s := supervisedSettings(Common{
			Data: []string{"data"}, Recipe: "robust", Epochs: 400, Seed: 1, Validation: 0.1, SplitSeed: 1, Precision: "fp32",
			Width: 12, Depth: 1, State: 2, Points: 128, Centers: 8, Neighbors: 4,
		}, Classify)
		s.Optimizer = optimizer
		options, steps := quietly(optimizer), 0
		options.Progress = func(taken, _ int, _ float64) { steps = taken }
		writeFile(t, filepath.Join(optimizer, checkpointFile), string(checkpoint))
		wantError(t, interrupt(t, s, options, 2), "the same command resumes")
		m, _ := trained(t, s, options)
		if steps != 400-97-2 {
			t.Errorf("it took %d steps", steps)
		}
		return m.Version()
	}
	if resumed("auto") != resumed("adamw") {
		t.Error("the run changed its optimiser")
	}
}
