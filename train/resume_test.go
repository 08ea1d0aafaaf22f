package train

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/pointmsd/pointmsd/model"
)

// interrupt runs until the given step of this call, and then as after Ctrl-C.
func interrupt(t *testing.T, s Settings, options Options, after int) error {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	options.Progress = func(taken, _ int, _ float64) {
		if taken == after {
			stop()
		}
	}
	_, err := Run(ctx, s, options)
	return err
}

func TestResumedRunEndsWithTheSameWeights(t *testing.T) {
	objects, rooms, first := objectFolder(t, 6, 200), roomFolder(t, 2, 2000), t.TempDir()
	trained(t, pretrainSettings(tinyCommon(objects)), quietly(first))
	distilled, frozen := supervisedSettings(tinyCommon(objects, objects), Classify, Parts), supervisedSettings(tinyCommon(objects), Classify)
	distilled.Distill, distilled.Coarse, distilled.Probe = 1, 0.2, 1
	frozen.Init, frozen.Freeze, frozen.Width, frozen.Depth, frozen.State, frozen.Epochs = filepath.Join(first, ModelFile), true, 0, 0, 0, 20
	scenes := supervisedSettings(tinyCommon(rooms), Scene)
	scenes.Epochs = 6
	for name, s := range map[string]Settings{"pretrain": pretrainSettings(tinyCommon(objects)), "distilled": distilled, "frozen": frozen, "scene": scenes} {
		t.Run(name, func(t *testing.T) {
			whole, _ := trained(t, s, quietly(t.TempDir()))
			options := quietly(t.TempDir())
			for _, after := range []int{1, 3} {
				wantError(t, interrupt(t, s, options, after), "the same command resumes")
			}
			options.Threads = 3
			if resumed, _ := trained(t, s, options); resumed.Version() != whole.Version() {
				t.Error("the weights differ")
			}
		})
	}
}

func TestInitIsKnownByItsWeightsAndNotItsName(t *testing.T) {
	s, dir, options := supervisedSettings(tinyCommon(objectFolder(t, 4, 200)), Classify), t.TempDir(), quietly(t.TempDir())
	for name, seed := range map[string]uint64{"first": 1, "moved": 1, "other": 2} {
		check(t, model.New(s.encoderSpec(model.Spec{}), seed).Save(filepath.Join(dir, name)))
	}
	s.Init, s.Width, s.Depth, s.State = filepath.Join(dir, "first"), 0, 0, 0
	wantError(t, interrupt(t, s, options, 1), "the same command resumes")
	s.Init = filepath.Join(dir, "other")
	wantError(t, interrupt(t, s, options, 1), "--init model has changed")
	s.Init = filepath.Join(dir, "moved")
	wantError(t, interrupt(t, s, options, 1), "at step 2 of")
}

func TestAnotherRunIsRefused(t *testing.T) {
	data, options := objectFolder(t, 4, 200), quietly(t.TempDir())
	s := supervisedSettings(tinyCommon(data), Classify)
	trained(t, s, options)
	attempt := func(s Settings, words string) {
		t.Helper()
		_, err := Run(t.Context(), s, options)
		wantError(t, err, words)
	}
	longer := s
	longer.Epochs++
	attempt(longer, "--epochs 3")
	attempt(pretrainSettings(s.Common), "holds a run with")

	lock, err := claim(options.Out)
	check(t, err)
	attempt(s, "another process")
	check(t, lock.Unlock())

	check(t, os.Remove(filepath.Join(data, "ball", "0.ply")))
	attempt(s, "the data or the --init model has changed")
	check(t, os.Remove(filepath.Join(options.Out, checkpointFile)))
	attempt(s, "already holds a model")
}

func TestNaNKeepsTheLastGoodCheckpoint(t *testing.T) {
	options := quietly(t.TempDir())
	options.SaveEvery = 0
	trainer, _ := ready(t, supervisedSettings(tinyCommon(objectFolder(t, 6, 200)), Classify), 1)
	var good []byte
	options.Progress = func(taken, _ int, _ float64) {
		if taken == 3 {
			good, _ = os.ReadFile(filepath.Join(options.Out, checkpointFile))
			trainer.model.Classifier.Out.Bias.Data[0] = float32(math.NaN())
		}
	}
	for range 2 { // stopped by the checkpoint, then by the loss
		err := trainer.fit(t.Context(), options)
		kept, _ := os.ReadFile(filepath.Join(options.Out, checkpointFile))
		if !errors.Is(err, ErrDiverged) || len(good) == 0 || !bytes.Equal(kept, good) {
			t.Errorf("got %v, and a checkpoint of %d bytes in place of %d", err, len(kept), len(good))
		}
		options.SaveEvery = math.MaxInt64
	}
}
