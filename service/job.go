package service

import (
	"context"

	"github.com/pointmsd/pointmsd/internal/telemetry"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/preprocess/format"
)

// Answer is what every answer starts with.
type Answer struct {
	Model        string         `json:"model"`
	ModelVersion string         `json:"model_version"`
	Input        format.Summary `json:"input"`
}

// job is a request that has its model, its turn on a core and its decoded shape.
type job struct {
	Params
	service *Service
	model   *Model
	cloud   *Cloud
	lane    *lane // in which it holds a place
	shape   *format.Shape
	answer  Answer
}

// run takes a cloud through what all tasks share, then hands it to the task's own work.
func run[T any](ctx context.Context, s *Service, task Task, c *Cloud, p Params, work func(*job, context.Context) (*T, error)) (*T, error) {
	m, err := s.modelFor(task, p)
	if err != nil {
		return nil, err
	}
	j := &job{Params: p, service: s, cloud: c}
	if err := j.use(m); err != nil {
		return nil, err
	}
	if err := j.moveTo(ctx, s.laneFor(c)); err != nil {
		return nil, err
	}
	defer func() { j.lane.leave() }()
	defer c.lease.trim()
	if j.shape, j.answer.Input, err = s.decode(ctx, c); err != nil {
		return nil, err
	}
	return work(j, ctx)
}

func (j *job) use(m *Model) error {
	j.model, j.answer.Model, j.answer.ModelVersion = m, m.Name, m.Version
	return m.checkVersion(j.Version)
}

// moveTo gives up the job's place, if that is in another lane, and waits for one in this lane.
func (j *job) moveTo(ctx context.Context, l *lane) error {
	if j.lane == l {
		return nil
	}
	j.lane.leave()
	j.lane = nil
	err := l.enter(ctx)
	if err == nil {
		j.lane = l
	}
	return err
}

// tokenize samples and poses the shape as one object, and cuts it into patches.
func (j *job) tokenize(ctx context.Context, centers int) (*preprocess.Object, preprocess.Tokens, error) {
	defer telemetry.Stage(ctx, "tokenize")()
	if err := j.cloud.lease.grow(ctx, 8*int64(len(j.shape.Points))); err != nil {
		return nil, preprocess.Tokens{}, err
	}
	settings := j.model.Spec.Preprocess
	object, err := preprocess.NewObject(ctx, j.shape, j.Up, settings)
	if err != nil {
		return nil, preprocess.Tokens{}, err
	}
	return object, preprocess.Tokenize(object.Points, centers, settings.Neighbors), nil
}

// infer runs the network. A small cloud holds a core already; a large one takes its turn among them.
func (j *job) infer(ctx context.Context, in model.Input) (model.Output, error) {
	if j.lane != j.service.cores {
		if err := j.service.cores.enter(ctx); err != nil {
			return model.Output{}, err
		}
		defer j.service.cores.leave()
	}
	defer telemetry.Stage(ctx, "infer")()
	return j.model.run(ctx, in)
}

// describe runs the network for what it says of the object as a whole.
func (j *job) describe(ctx context.Context) (*preprocess.Object, model.Output, error) {
	object, tokens, err := j.tokenize(ctx, j.model.Spec.Preprocess.Centers)
	if err != nil {
		return nil, model.Output{}, err
	}
	out, err := j.infer(ctx, model.Input{Tokens: tokens})
	return object, out, err
}
