package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// trainingCommand trains a tiny classifier on flat and on round pebbles, with a checkpoint before every step.
func trainingCommand(t *testing.T) (data string, command func(out string) []string) {
	t.Helper()
	data = t.TempDir()
	for i := range 16 {
		points, class := pebble(200, uint64(i)), []string{"round", "flat"}[i%2]
		for k := range points {
			points[k][2] *= []float64{1, 0.1}[i%2]
		}
		must(0, os.MkdirAll(filepath.Join(data, class), 0o750))
		must(0, os.WriteFile(filepath.Join(data, class, fmt.Sprint(i, ".ply")), binaryPLY(points), 0o600))
	}
	return data, func(out string) []string {
		return append([]string{binary(t), "train", "--data", data, "--out", out}, strings.Fields(
			"--task classify --epochs 80 --batch 4 --rate 0.01 --threads 1 --save-every 0s --width 12 --depth 1 --state 2 --points 64 --centers 8 --neighbors 4")...)
	}
}

// startTraining returns once the run has written a new checkpoint.
func startTraining(t *testing.T, command []string, out string) *exec.Cmd {
	t.Helper()
	checkpoint := func() []byte {
		data, _ := os.ReadFile(filepath.Join(out, "checkpoint.safetensors"))
		return data
	}
	cmd, before := exec.Command(command[0], command[1:]...), checkpoint()
	must(0, cmd.Start())
	eventually(t, "the run goes on", func() bool { return !bytes.Equal(before, checkpoint()) })
	return cmd
}

func TestTrainingSurvivesAnyEnd(t *testing.T) {
	data, command := trainingCommand(t)
	whole, broken := t.TempDir(), t.TempDir()
	runIn(t, ".", command(whole)...)

	for range 20 {
		cmd := startTraining(t, command(broken), broken)
		time.Sleep(rand.N(3 * time.Millisecond))
		must(0, cmd.Process.Kill())
		if _ = cmd.Wait(); cmd.ProcessState.Exited() {
			t.Fatal("the run ended before it was killed")
		}
	}

	cmd := startTraining(t, command(broken), broken)
	must(0, cmd.Process.Signal(os.Interrupt))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("after Ctrl-C: %v", cmd.ProcessState)
	}

	// A limit on the size of files fails a write as a full disk does.
	before := must(os.ReadFile(filepath.Join(broken, "checkpoint.safetensors")))
	said, err := exec.Command("sh", append([]string{"-c", `ulimit -f 4 && exec "$@"`, "sh"}, command(broken)...)...).CombinedOutput()
	if kept := must(os.ReadFile(filepath.Join(broken, "checkpoint.safetensors"))); err == nil || !bytes.Equal(kept, before) || !bytes.Contains(said, []byte("last checkpoint still stands")) {
		t.Errorf("with no room to write: %v\n%s", err, said)
	}

	runIn(t, ".", command(broken)...)
	file := filepath.Join(broken, "model.safetensors")
	var result struct{ Accuracy float64 }
	must(0, json.Unmarshal([]byte(runIn(t, ".", binary(t), "eval", "--model", file, "--data", data, "--json")), &result))
	want, got := startServer(t, "--model", filepath.Join(whole, "model.safetensors")), startServer(t, "--model", file)
	cloud := binaryPLY(pebble(500, 99))
	if a, b := want.post(t, "/v1/classify", cloud).ok(t), got.post(t, "/v1/classify", cloud).ok(t); a.ModelVersion != b.ModelVersion || b.Label != "round" || result.Accuracy < 0.9 {
		t.Errorf("versions %s and %s, label %q, accuracy %v", a.ModelVersion, b.ModelVersion, b.Label, result.Accuracy)
	}
	if files := must(os.ReadDir(broken)); len(files) != len(must(os.ReadDir(whole))) {
		t.Errorf("the kills left files behind: %v", files)
	}
}
