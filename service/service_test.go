package service

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
)

func TestModelNames(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("lr=3.onnx", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string][2]string{
		"objects":                      {"objects", "objects"},
		"mine=objects":                 {"mine", "objects"},
		"a/bolts.onnx":                 {"bolts", "a/bolts.onnx"},
		"runs/bolts/model.safetensors": {"bolts", "runs/bolts/model.safetensors"},
		"../model.safetensors":         {"model", "../model.safetensors"},
		"v1.2=runs/lr=3/x.onnx":        {"v1.2", "runs/lr=3/x.onnx"},
		"lr=3.onnx":                    {"lr=3", "lr=3.onnx"},
	} {
		if name, path := splitSource(source); [2]string{name, path} != want {
			t.Errorf("%s: got %s and %s, want %v", source, name, path, want)
		}
	}
}

func TestPoolLetsSmallLeasesPastWaitingLargeOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const mib = 1 << 20
		p := newPool(80*mib, time.Second)
		first, second, small := lease{pool: p}, lease{pool: p}, lease{pool: p}
		if _, ok := errors.AsType[*LimitError](first.grow(t.Context(), 71*mib)); !ok {
			t.Error("a large lease may take the small ones' share")
		}
		if err := first.grow(t.Context(), 55*mib); err != nil {
			t.Fatal(err)
		}
		begin := time.Now()
		if err := second.grow(t.Context(), 20*mib); !errors.Is(err, ErrFull) || time.Since(begin) != time.Second {
			t.Errorf("got %v after %s, want ErrFull after a second", err, time.Since(begin))
		}

		waited := make(chan error)
		go func() { waited <- second.grow(t.Context(), 20*mib) }()
		synctest.Wait()
		if err := small.grow(t.Context(), 16*mib); err != nil || p.waiting.Load() != 1 {
			t.Errorf("the small lease got %v, with %d waiting", err, p.waiting.Load())
		}
		first.shrink(first.held)
		if err := <-waited; err != nil || p.admitted() != 36*mib {
			t.Errorf("the waiting lease got %v, with %d admitted", err, p.admitted())
		}
	})
}

// constant is an engine with one answer.
type constant model.Output

func (c constant) Run(context.Context, model.Input) (model.Output, error) {
	return model.Output(c), nil
}

func (constant) Close() error { return nil }

func serviceWith(out model.Output, limits Limits) *Service {
	return New(Models{{Name: "m", Spec: model.Spec{Preprocess: preprocess.DefaultSettings()}, Engine: constant(out)}}, limits)
}

// embed sends a cloud of 200 points, padded to about size bytes.
func embed(ctx context.Context, s *Service, size int) error {
	text := strings.Repeat(" ", size)
	for i := range 200 {
		text = fmt.Sprintln(i%7, i%11, i%13) + text
	}
	cloud, err := s.Receive(ctx, strings.NewReader(text), int64(len(text)))
	if err != nil {
		return err
	}
	defer cloud.Close()
	_, err = s.Embed(ctx, cloud, Params{})
	return err
}

func TestLargeFilesDoNotHoldUpSmallOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serviceWith(model.Output{}, Limits{Threads: 1, CoreWait: time.Second})
		if err := s.largeFiles.enter(t.Context()); err != nil {
			t.Fatal(err)
		}
		if err := embed(t.Context(), s, smallFile); !errors.Is(err, ErrFull) {
			t.Errorf("a second large file got %v, want ErrFull", err)
		}
		if err := embed(t.Context(), s, 0); err != nil {
			t.Errorf("a small file got %v", err)
		}
		s.largeFiles.leave()
		if err := embed(t.Context(), s, smallFile); err != nil {
			t.Errorf("a lone large file got %v", err)
		}
	})
}

func TestAnswersAreFinite(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		s := serviceWith(model.Output{Embedding: []float32{1, float32(bad)}}, Limits{})
		if err := embed(t.Context(), s, 0); err == nil || !strings.Contains(err.Error(), "not finite") {
			t.Errorf("%v gave %v", bad, err)
		}
	}
}

func TestNoModelForTheTask(t *testing.T) {
	if err := serviceWith(model.Output{}, Limits{}).Check(Segment, Params{}); !errors.Is(err, ErrUnknownModel) {
		t.Errorf("got %v", err)
	}
}
