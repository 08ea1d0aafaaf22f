package train

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// objective runs a batch forward, and seeds the gradient of the loss that it returns.
type objective interface {
	loss(g *nn.Graph, j *job, batch []*example) (float64, error)
}

// trainer holds all the parts of a run.
type trainer struct {
	state
	settings  Settings
	schedule  schedule
	jobs      []*job
	model     *model.Model
	objective objective
	teacher   *teacher // nil if the objective has none
	optimizer *optimizer
	// tensors is everything that a checkpoint holds.
	tensors []*nn.Param
	team    *nn.Team
	graph   *nn.Graph
	// inherited is the Metric of --init, if it has one that fits.
	inherited *model.Metric
	rooms     building
	// views keeps a frozen encoder's examples.
	views map[view]*example
}

func newTrainer(ctx context.Context, s Settings, threads int) (*trainer, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	precision := kernel.FP32
	if s.Precision == "bf16" || s.Precision == "auto" && slices.Contains(kernel.Native(), kernel.BF16) {
		precision = kernel.BF16
	}
	t := &trainer{settings: s, team: nn.NewTeam(threads), views: map[view]*example{}}
	t.graph = nn.NewGraph(t.team, precision)
	if err := t.buildModel(ctx); err != nil {
		return nil, err
	}
	t.schedule = s.schedule(t.jobs[0].task)
	if err := t.buildObjective(); err != nil {
		return nil, err
	}
	return t, t.identify()
}

// buildModel opens the data sets, and makes a model with a head for each.
func (t *trainer) buildModel(ctx context.Context) (err error) {
	s, start := t.settings, &model.Model{Spec: model.Spec{Size: model.PaperSize(), Preprocess: preprocess.DefaultSettings()}}
	if s.Init != "" {
		if start, err = model.Open(s.Init); err != nil {
			return err
		}
	}
	spec := s.encoderSpec(start.Spec)
	for i, dir := range s.Data {
		task := Embed
		if s.Supervision != nil {
			task = s.Task[i]
		}
		j, err := newJob(ctx, task, dir, s, &spec)
		if err != nil {
			return err
		}
		t.jobs = append(t.jobs, j)
	}
	if spec.Parts != nil && spec.Classify != nil {
		spec.Parts.Other = slices.ContainsFunc(spec.Classify.Classes, func(class string) bool {
			return spec.Parts.Index(class) < 0 && !slices.Contains(s.Ambiguous, class)
		})
	}
	if err := spec.Validate(); err != nil {
		return err
	}
	t.model = model.New(spec, s.Seed)
	if s.muon() {
		sharpen(&t.model.Encoder.Position)
	}
	if s.Init != "" {
		inherit(t.model, start)
	}
	if spec.EmbedMax == start.Spec.EmbedMax {
		t.inherited = start.Metric
	}
	return nil
}

// inherit gives m the encoder of start, and each of its heads that has the same labels.
func inherit(m, start *model.Model) {
	ours, theirs := m.Spec, start.Spec
	m.Encoder = start.Encoder
	if a, b := ours.Classify, theirs.Classify; a != nil && b != nil && slices.Equal(a.Classes, b.Classes) {
		m.Classifier = start.Classifier
	}
	if a, b := ours.Parts, theirs.Parts; a != nil && b != nil && a.Other == b.Other && reflect.DeepEqual(a.Categories, b.Categories) {
		m.Categorizer, m.Parts = start.Categorizer, start.Parts
	}
	if a, b := ours.Scene, theirs.Scene; a != nil && b != nil && slices.Equal(a.Classes, b.Classes) {
		m.Scene = start.Scene
	}
}

func (t *trainer) buildObjective() error {
	learned := t.model.Params()
	if s := t.settings; s.Pretraining != nil {
		o, err := newSelfDistillation(t.model, s.Pretraining, s.paper(), rand.New(rand.NewPCG(s.Seed, 1)))
		if err != nil {
			return err
		}
		t.objective, t.teacher, learned = o, o.teacher, append(learned, o.params()...)
	} else {
		if s.Distill > 0 {
			t.teacher = newTeacher(t.model)
		}
		if s.Freeze {
			learned = learned[len(nn.Collect("", &t.model.Encoder)):]
		}
		o := &supervised{model: t.model, settings: s.Supervision, dropout: s.dropout(), teacher: t.teacher}
		if t.objective = o; s.Probe > 0 {
			o.probe = newProbe(t.model.Spec)
			learned = append(learned, o.probe)
		}
	}
	t.optimizer = newOptimizer(learned)
	if t.settings.muon() {
		t.optimizer.muon = &muon{precision: t.graph.Precision, last: t.model.LastLayers()}
	}
	t.tensors = slices.Concat(learned, t.optimizer.first, t.optimizer.second)
	if t.teacher != nil {
		t.tensors = append(t.tensors, t.teacher.params...)
	}
	return nil
}

// identify notes what a resumed run must share with this one.
func (t *trainer) identify() error {
	digest := sha256.New()
	digest.Write([]byte(model.EncodeSpec(t.model.Spec)))
	for _, p := range nn.Collect("", &t.model.Encoder) {
		if t.settings.Init != "" {
			digest.Write(p.AppendFloat32(nil))
		}
	}
	for _, j := range t.jobs {
		for _, sample := range j.set.Samples[dataset.Train] {
			digest.Write(fmt.Appendln(nil, sample.Name, sample.Class))
		}
	}
	t.Inputs = hex.EncodeToString(digest.Sum(nil))
	text, err := json.Marshal(t.settings)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, &t.Settings)
}
