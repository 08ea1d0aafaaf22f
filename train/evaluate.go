package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/train/dataset"
)

// Evaluation says what to measure. The tags make it flags.
type Evaluation struct {
	Data       string           `required:"" placeholder:"DIR" help:"A data set; see docs/training.md for the layouts."`
	Task       Task             `enum:",classify,parts,scene,embed" default:"" placeholder:"TASK" help:"classify, parts, scene or embed (default: the head whose labels the data has, or else embed)."`
	Split      dataset.Split    `enum:",test,val,train" default:"" placeholder:"SPLIT" help:"test, val or train (default: test, or all of a folder that has no splits)."`
	Up         preprocess.Up    `placeholder:"AXIS" help:"The data's up axis. Omitted means unknown; for scenes, z."`
	Units      string           `enum:"m,cm,mm,ft,in" default:"m" help:"The scenes' unit of length."`
	Precision  kernel.Precision `enum:"fp32,bf16,int8" default:"fp32" help:"fp32, or bf16 or int8 to also compare with fp32."`
	Validation float64          `default:"0.1" help:"With --split val: the run's --validation."`
	SplitSeed  uint64           `default:"1" help:"With --split val: the run's --split-seed."`
}

// Evaluate measures a model through the preprocessing that serving uses.
func Evaluate(ctx context.Context, m *model.Model, e Evaluation, threads int) (*Result, error) {
	s, err := e.open(ctx, m.Spec)
	if err != nil {
		return nil, err
	}
	split := cmp.Or(e.Split, dataset.Test)
	if split == dataset.Validation {
		s.set.Carve(e.Validation, e.SplitSeed)
	}
	if e.Split == "" && len(s.set.Samples[dataset.Test])+len(s.set.Samples[dataset.Validation]) == 0 {
		split = "all"
		s.set.Samples = map[dataset.Split][]dataset.Sample{split: s.set.Samples[dataset.Train]}
	}
	if len(s.set.Samples[split]) == 0 {
		return nil, fmt.Errorf("%s has no %s samples: choose another --split", e.Data, split)
	}
	team := nn.NewTeam(threads)
	judge := evaluator{m.Fold(), team, nn.NewGraph(team, kernel.FP32)}
	result, err := judge.evaluate(ctx, s, split)
	if exact := result; err == nil && cmp.Or(e.Precision, kernel.FP32) != kernel.FP32 {
		judge.graph.Precision = e.Precision
		if result, err = judge.evaluate(ctx, s, split); err == nil {
			result.compare(exact)
		}
	}
	if err != nil || s.task != Embed || split == dataset.Train || len(s.set.Samples[dataset.Train]) == 0 {
		return result, err
	}
	known, err := judge.evaluate(ctx, source{Embed, &dataset.Set{Samples: s.set.Samples}, s.up, 0}, dataset.Train)
	if err != nil {
		return nil, err
	}
	result.measureNeighbors(known.objects, "train")
	return result, nil
}

// open reads the data for the task, or for the first of the model's heads that fits it.
func (e Evaluation) open(ctx context.Context, spec model.Spec) (source, error) {
	tasks := []Task{Parts, Classify, Scene, Embed}
	if e.Task != "" {
		tasks = []Task{e.Task}
	}
	var last error
	for _, task := range tasks {
		s := source{task: task, up: e.Up, metres: preprocess.Metres(e.Units)}
		if task == Scene {
			s.up = cmp.Or(e.Up, upZ())
		}
		if labelsOf(task, spec) == nil && task != Embed {
			last = fmt.Errorf("the model has no head for --task %s", task)
		} else if s.set, last = openSet(ctx, task, e.Data); last == nil {
			if last = s.fits(spec); last == nil {
				return s, nil
			}
		}
	}
	return source{}, last
}

// labelsOf names the classes or categories of the task's head.
func labelsOf(task Task, spec model.Spec) (names []string) {
	switch {
	case task == Classify && spec.Classify != nil:
		return spec.Classify.Classes
	case task == Scene && spec.Scene != nil:
		return spec.Scene.Classes
	case task == Parts && spec.Parts != nil:
		for _, category := range spec.Parts.Categories {
			names = append(names, category.Name)
		}
	}
	return names
}

// accepted lists the model's labels that are right for a class of the data: its own name, or either of "a+b".
func accepted(class string, labels []string) (right []int) {
	for _, name := range append([]string{class}, strings.Split(class, "+")...) {
		if i := slices.Index(labels, name); i >= 0 {
			right = append(right, i)
		}
	}
	return right
}

func (s source) fits(spec model.Spec) error {
	if len(s.set.Classes) == 0 {
		return errors.New("the data has no labels to measure against")
	}
	for _, samples := range s.set.Samples {
		if i := slices.IndexFunc(samples, func(s dataset.Sample) bool { return s.Class < 0 }); i >= 0 && s.task != Scene {
			return fmt.Errorf("%s is in no class's folder", samples[i].Name)
		}
	}
	for i, class := range s.set.Classes {
		right := accepted(class, labelsOf(s.task, spec))
		if len(right) == 0 && s.task != Embed {
			return fmt.Errorf("the data has the class %q, which the model's %s head lacks", class, s.task)
		}
		if s.task == Parts && !slices.Equal(s.set.Categories[i].Parts, spec.Parts.Categories[right[0]].Parts) {
			return fmt.Errorf("the data's %s has the parts %q, and the model's %q", class, s.set.Categories[i].Parts, spec.Parts.Categories[right[0]].Parts)
		}
	}
	return nil
}
