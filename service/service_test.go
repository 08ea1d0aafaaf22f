package service

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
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
		first, second, small := p.newLease(), p.newLease(), p.newLease()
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
		go func() { waited <- second.grow(t.Context(), 54*mib) }()
		synctest.Wait()
		if err := small.grow(t.Context(), 16*mib); err != nil {
			t.Errorf("the small lease got %v", err)
		}
		first.free(first.used)
		first.trim()
		err := <-waited
		if held, waiting := p.load(); err != nil || held != 70*mib || waiting != 0 {
			t.Errorf("the waiting lease got %v, with %d held and %d waiting", err, held, waiting)
		}
	})
}

func TestLargeLeasesGrowOldestFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const mib = 1 << 20
		p := newPool(80*mib, time.Second)
		first, second, third := p.newLease(), p.newLease(), p.newLease()
		if err := first.grow(t.Context(), 40*mib); err != nil {
			t.Fatal(err)
		}
		go func() { _ = second.grow(t.Context(), 40*mib) }()
		time.Sleep(time.Second / 4)
		begin := time.Now()
		if err := third.grow(t.Context(), 20*mib); err != nil || time.Since(begin) != 3*time.Second/4 {
			t.Errorf("got %v after %s, want the memory when the older lease gives up", err, time.Since(begin))
		}
	})
}

// Each file fits alone. Were all admitted for their bytes, none would have room for its points.
func TestLargeFilesTakeTurns(t *testing.T) {
	file := bytes.NewBufferString("ply\nformat binary_little_endian 1.0\nelement vertex 500000\nproperty float x\nproperty float y\nproperty float z\nend_header\n")
	random := rand.New(rand.NewPCG(1, 1))
	for range 3 * 500_000 {
		file.Write(binary.LittleEndian.AppendUint32(nil, math.Float32bits(random.Float32())))
	}
	s := serviceWith(model.Output{}, Limits{Memory: 32 << 20, MemoryWait: time.Minute})
	var callers sync.WaitGroup
	for range 5 {
		callers.Go(func() {
			if err := embed(t.Context(), s, file.String()); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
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

// padded is a cloud of 200 points, with spaces after it.
func padded(spaces int) (text string) {
	for i := range 200 {
		text += fmt.Sprintln(i%7, i%11, i%13)
	}
	return text + strings.Repeat(" ", spaces)
}

func embed(ctx context.Context, s *Service, text string) error {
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
		if err := embed(t.Context(), s, padded(smallFile)); !errors.Is(err, ErrFull) {
			t.Errorf("a second large file got %v, want ErrFull", err)
		}
		if err := embed(t.Context(), s, padded(0)); err != nil {
			t.Errorf("a small file got %v", err)
		}
		s.largeFiles.leave()
		if err := embed(t.Context(), s, padded(smallFile)); err != nil {
			t.Errorf("a lone large file got %v", err)
		}
	})
}

func TestAnswersAreFinite(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		s := serviceWith(model.Output{Embedding: []float32{1, float32(bad)}}, Limits{})
		if err := embed(t.Context(), s, padded(0)); err == nil || !strings.Contains(err.Error(), "not finite") {
			t.Errorf("%v gave %v", bad, err)
		}
	}
}

func TestNoModelForTheTask(t *testing.T) {
	if err := serviceWith(model.Output{}, Limits{}).Check(Segment, Params{}); !errors.Is(err, ErrUnknownModel) {
		t.Errorf("got %v", err)
	}
}
