package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// Options holds what may change when a run is resumed.
type Options struct {
	Out       string
	Threads   int
	SaveEvery time.Duration
	Log       *slog.Logger
	// Progress is told, after each step, how many this call has taken and how many are left.
	Progress func(taken, left int, loss float64)
}

// Run trains to the end, or resumes doing so, and leaves the model and a report in options.Out.
// It returns each task's figures on the validation data. When ctx ends, it saves and returns an error.
func Run(ctx context.Context, settings Settings, options Options) (results []*Result, err error) {
	t, err := newTrainer(ctx, settings, options.Threads)
	if err != nil {
		return nil, err
	}
	lock, err := claim(options.Out)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if err := t.resume(options.Out, t.tensors); err != nil {
		return nil, err
	}
	t.keepOptimizer()
	if t.rooms, err = loadBuilding(ctx, settings); err != nil {
		return nil, err
	}
	for i, j := range t.jobs {
		if err := j.load(ctx, t.team, settings, t.model.Spec); err != nil {
			return nil, err
		}
		options.Log.Info("data", "task", j.task, "folder", settings.Data[i], "classes", len(j.set.Classes),
			"train", len(j.set.Samples[dataset.Train]), "validation", len(j.set.Samples[dataset.Validation]))
	}
	if err := t.fit(ctx, options); err != nil {
		return nil, err
	}
	return t.finish(ctx, options)
}

// fit takes the remaining steps.
func (t *trainer) fit(ctx context.Context, options Options) error {
	perEpoch := len(t.plan(0))
	first, steps, saved := t.Step, perEpoch*t.schedule.epochs, time.Now()
	options.Log.Info("training", "step", t.Step, "steps", steps, "threads", options.Threads, "kernels", kernel.InstructionSet())
	// A step that has begun is not cut short.
	whole := context.WithoutCancel(ctx)
	for t.Step < steps && ctx.Err() == nil {
		number := t.Step / perEpoch
		for len(t.Epochs) <= number {
			t.Epochs = append(t.Epochs, epoch{Loss: map[Task]float64{}, Validation: map[Task]float64{}})
		}
		for _, b := range t.plan(number)[t.Step%perEpoch:] {
			if ctx.Err() != nil {
				break
			}
			if time.Since(saved) >= options.SaveEvery {
				if err := t.checkpoint(options.Out); err != nil {
					return err
				}
				saved = time.Now()
			}
			began := time.Now()
			loss, err := t.step(whole, b, number, steps)
			if err != nil {
				return err
			}
			t.Seconds += time.Since(began).Seconds()
			t.Epochs[number].Loss[t.jobs[b.job].task] += loss / float64(t.batchesOf(t.jobs[b.job].task))
			options.Progress(t.Step-first, steps-t.Step, loss)
		}
		if t.Step == (number+1)*perEpoch {
			if err := t.closeEpoch(ctx, number, options.Log); err != nil && ctx.Err() == nil {
				return err
			}
		}
	}
	err := t.checkpoint(options.Out)
	if ctx.Err() != nil {
		err = cmp.Or(err, fmt.Errorf("stopped and saved at step %d of %d: the same command resumes", t.Step, steps))
	}
	return err
}

func (t *trainer) batchesOf(task Task) (n int) {
	for _, j := range t.jobs {
		if j.task == task {
			n += j.examples / j.batch
		}
	}
	return n
}

// checkpoint saves the run, unless its last step ruined it.
func (t *trainer) checkpoint(dir string) error {
	for _, p := range t.tensors {
		if kernel.Sum(p.Data)*0 != 0 {
			return fmt.Errorf("%w by step %d, in %s; the last good checkpoint stands", ErrDiverged, t.Step, p.Name)
		}
	}
	return t.save(dir, t.tensors)
}

// closeEpoch logs an epoch, and validates about a dozen times in a run.
func (t *trainer) closeEpoch(ctx context.Context, number int, log *slog.Logger) error {
	const validations = 12
	if left := t.schedule.epochs - 1 - number; left%((t.schedule.epochs-1)/validations+1) != 0 {
		return nil
	}
	e := t.Epochs[number]
	for _, j := range t.jobs {
		line := log.With("epoch", number+1, "of", t.schedule.epochs, "task", j.task, "loss", fmt.Sprintf("%.4f", e.Loss[j.task]), "seconds", int(t.Seconds), "gmac", t.MultiplyAdds/1e9)
		result, err := evaluator{t.model, t.team, t.graph}.evaluate(ctx, j.source, dataset.Validation)
		if err != nil {
			return err
		}
		if figures := result.Figures(); len(figures) > 0 {
			e.Validation[j.task], line = figures[0].Value, line.With(figures[0].Name, fmt.Sprintf("%.4f", figures[0].Value))
		}
		line.Info("epoch")
	}
	return nil
}
