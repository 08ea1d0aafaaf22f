//go:build cgo && unix

package ort

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/model"
)

// onHost returns the GPU's operators on the CPU provider, with testdata/driver.cc for a driver.
func onHost(t *testing.T, flags ...string) (*domain, error) {
	t.Helper()
	needLibrary(t)
	library := filepath.Join(t.TempDir(), "driver.so")
	if out, err := exec.CommandContext(t.Context(), "cc", append(flags, "-shared", "-fPIC", "-O1", "-o", library, "testdata/driver.cc", "-lm")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	operators, err := gpuOperators(library)
	if err != nil {
		return nil, err
	}
	path, _ := findLibrary()
	return newDomain(path, "", operators)
}

// lively has steps and outputs so large that the scan's state decides its answers.
func lively(size model.Size) *model.Model {
	spec := tinyModel().Spec
	spec.Size, spec.Preprocess.Points, spec.Preprocess.Neighbors = size, 100, 4
	m := model.New(spec, 1)
	for _, block := range m.Encoder.Stack.Blocks {
		mixer := block.Mixer
		kernel.Affine(mixer.Step.Bias.Data, mixer.Step.Bias.Data, 1, 4)
		kernel.Affine(mixer.Select.Weight.Data, mixer.Select.Weight.Data, 10, 0)
		kernel.Affine(mixer.Out.Weight.Data, mixer.Out.Weight.Data, 10, 0)
	}
	return m
}

var oddSizes = []model.Size{{Width: 39, Depth: 2, State: 3}, {Width: 32, Depth: 1, State: 16}, {Width: 12, Depth: 2, State: 37}}

func TestTheCUDAKernelsEqualTheGoKernels(t *testing.T) {
	d, err := onHost(t)
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range oddSizes {
		m := lively(size)
		e, err := openChecked(d, graphOf(t, m, export.Options{}), m.Spec)
		if err != nil {
			t.Fatalf("%+v: %v", size, err)
		}
		if err := errors.Join(agree(e, model.NewEngine(m, kernel.FP32), m.Spec), e.Close()); err != nil {
			t.Errorf("%+v: %v", size, err)
		}
	}
}

func TestAMissingOrFaultyGPUIsRefused(t *testing.T) {
	if _, err := gpuOperators(filepath.Join(t.TempDir(), "libcuda.so.1")); err == nil || !strings.Contains(err.Error(), "not installed") {
		t.Errorf("with no driver: %v", err)
	}
	if _, err := onHost(t, "-DDEVICES=0"); err == nil || !strings.Contains(err.Error(), "no CUDA-capable device") {
		t.Errorf("with no device: %v", err)
	}
	d, err := onHost(t, "-DFAULTY")
	if err != nil {
		t.Fatal(err)
	}
	m := lively(tinyModel().Spec.Size)
	if _, err := openChecked(d, graphOf(t, m, export.Options{}), m.Spec); err == nil || !strings.Contains(err.Error(), "cannot be trusted") {
		t.Errorf("with a wrong result: %v", err)
	}
}

func TestWaitingInputsShareABatchAndNothingElse(t *testing.T) {
	needLibrary(t)
	synctest.Test(t, func(t *testing.T) {
		convolutions := 0
		b := newBatcher(hooked(t, func() { convolutions++ }))
		var inputs []model.Input
		var alone []model.Output
		for i := range Batch + 2 {
			in := input(uint64(i))
			if i%5 == 1 {
				in.Points = nil
			}
			inputs, alone = append(inputs, in), append(alone, answer(t, b, in))
		}
		perBatch := convolutions / len(inputs)

		b.turn <- struct{}{}
		var callers sync.WaitGroup
		for i, in := range inputs {
			callers.Go(func() {
				if !reflect.DeepEqual(answer(t, b, in), alone[i]) {
					t.Errorf("cloud %d got another answer in company", i)
				}
			})
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := b.Run(ctx, input(99)); !errors.Is(err, context.Canceled) {
			t.Errorf("a caller who left got %v", err)
		}
		synctest.Wait()
		convolutions = 0
		<-b.turn
		if callers.Wait(); convolutions != 2*perBatch {
			t.Errorf("two shapes took %d batches", convolutions/perBatch)
		}
	})
}
