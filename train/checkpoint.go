package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/pointmsd/pointmsd/internal/nn"
)

// The files of a run's folder.
const (
	ModelFile      = "model.safetensors"
	ReportFile     = "report.html"
	checkpointFile = "checkpoint.safetensors"
	lockFile       = ".lock"
)

// The keys of a checkpoint's metadata, and its format's version.
const (
	checkpointKey     = "pointmsd.checkpoint"
	stateKey          = "pointmsd.state"
	checkpointVersion = "1"
)

// state is what a run needs, besides its tensors, to go on. All randomness follows from the seed and Step.
type state struct {
	// Settings maps each flag to its value as JSON, and Inputs is a digest of the data's index and the first weights.
	Settings map[string]json.RawMessage `json:"settings"`
	Inputs   string                     `json:"inputs"`

	Step         int     `json:"step"`
	Seconds      float64 `json:"seconds"`
	MultiplyAdds int64   `json:"multiply_adds"`
	// Epochs ends with the one under way.
	Epochs []epoch `json:"epochs"`
}

// epoch holds one pass's figures, by task.
type epoch struct {
	Loss       map[Task]float64 `json:"loss"`
	Validation map[Task]float64 `json:"validation"`
}

// claim makes a run's folder, and keeps other processes out of it.
func claim(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if locked, err := lock.TryLock(); !locked {
		return nil, errors.Join(err, fmt.Errorf("another process is training in %s", dir))
	}
	// A killed process leaves the file that it was writing under a hidden name.
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if stale, _ := filepath.Match(".*.safetensors[0-9]*", entry.Name()); stale {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return lock, nil
}

func (s *state) save(dir string, tensors []*nn.Param) error {
	text, err := json.Marshal(s)
	if err == nil {
		err = nn.SaveParams(filepath.Join(dir, checkpointFile), tensors, map[string]string{checkpointKey: checkpointVersion, stateKey: string(text)})
	}
	if err != nil {
		return fmt.Errorf("cannot save the run, whose last checkpoint still stands: %w", err)
	}
	return nil
}

// resume replaces s and the tensors with the folder's checkpoint, if it has one of the same run.
func (s *state) resume(dir string, tensors []*nn.Param) error {
	path := filepath.Join(dir, checkpointFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(dir, ModelFile)); err == nil {
			return fmt.Errorf("%s already holds a model, and no checkpoint to resume: give another --out", dir)
		}
		return nil
	}
	if err != nil {
		return err
	}
	file, err := nn.ParseFile(data)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if version := file.Metadata[checkpointKey]; version != checkpointVersion {
		return fmt.Errorf("%s has checkpoint format %q, and this pointmsd reads %s", path, version, checkpointVersion)
	}
	var saved state
	if err := json.Unmarshal([]byte(file.Metadata[stateKey]), &saved); err != nil || saved.Step < 0 {
		return errors.Join(fmt.Errorf("%s is damaged", path), err)
	}
	for _, name := range slices.Sorted(maps.Keys(saved.Settings)) {
		// Inputs vouches for the first weights, which may have moved from a built-in name to a file.
		if was, now := string(saved.Settings[name]), string(s.Settings[name]); was != now && name != "init" {
			return fmt.Errorf("%s holds a run with --%s %s, not %q: repeat its command to resume it, or give another --out", dir, name, was, now)
		}
	}
	if saved.Inputs != s.Inputs {
		return fmt.Errorf("the data or the --init model has changed since the run in %s began: give another --out", dir)
	}
	*s = saved
	return file.Fill(tensors)
}

// keepOptimizer lets a checkpoint that names no optimiser go on with AdamW, whose moments it holds.
func (t *trainer) keepOptimizer() {
	if _, named := t.Settings["optimizer"]; !named && t.settings.muon() {
		supervision := *t.settings.Supervision
		supervision.Optimizer, t.settings.Supervision = "adamw", &supervision
		t.optimizer.muon, t.schedule = nil, t.settings.schedule(t.jobs[0].task)
	}
}
