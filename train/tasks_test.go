package train

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
	"github.com/pointmsd/pointmsd/preprocess"
	"github.com/pointmsd/pointmsd/train/dataset"
)

func TestOneEncoderLearnsClassesAndParts(t *testing.T) {
	data, out := objectFolder(t, 12, 300), t.TempDir()
	s := supervisedSettings(tinyCommon(data, data), Classify, Parts)
	s.Epochs, s.Coarse = 25, 0.5
	m, _ := trained(t, s, quietly(out))
	for task, least := range map[Task]float64{Classify: 0.85, Parts: 0.75, Embed: 0.85} {
		result, err := Evaluate(t.Context(), m, Evaluation{Data: data, Task: task, Up: upZ(), Split: dataset.Validation, Validation: 0.25, SplitSeed: 1}, 2)
		if check(t, err); result.Samples != 9 || result.Figures()[0].Value < least {
			t.Errorf("%s: %v", result.Title(), result.Figures())
		}
	}
	page, err := os.ReadFile(filepath.Join(out, ReportFile))
	check(t, err)
	for _, want := range []string{"parts: training loss", "classify: validation accuracy", "cone taken for cone", "A map of the embeddings", "--epochs<td>25"} {
		if !strings.Contains(string(page), want) {
			t.Errorf("the report lacks %q", want)
		}
	}
}

func TestOneStepSetsTheRunningStatistics(t *testing.T) {
	trainer, _ := ready(t, supervisedSettings(tinyCommon(objectFolder(t, 4, 200)), Classify), 1)
	_, err := trainer.step(t.Context(), trainer.plan(0)[0], 0, 10)
	// They start at 1, and a patch is far smaller than that.
	if variance := trainer.model.Encoder.Patches.Lift.Norm.Variance.Data; err != nil || slices.Max(variance) > 0.1 {
		t.Errorf("the variances are %v (%v)", variance, err)
	}
}

func TestScenesAreLearned(t *testing.T) {
	s := supervisedSettings(tinyCommon(roomFolder(t, 3, 3000)), Scene)
	s.Epochs = 20
	m, results := trained(t, s, quietly(t.TempDir()))
	if r := results[0]; *r.ClassMIoU < 0.7 || r.Confusion.Total() < 2500 || m.Spec.Scene.Tiling.Points != 512 {
		t.Errorf("%s: %v of %d points", r.Title(), r.Figures(), r.Confusion.Total())
	}
}

func sameWeights(a, b []*nn.Param) bool {
	return slices.EqualFunc(a, b, func(a, b *nn.Param) bool { return slices.Equal(a.Data, b.Data) })
}

func TestEveryTaskStartsFromAPretrainedEncoder(t *testing.T) {
	objects, rooms, first := objectFolder(t, 4, 200), roomFolder(t, 2, 2000), t.TempDir()
	start, _ := trained(t, pretrainSettings(tinyCommon(objects)), quietly(first))
	for task, data := range map[Task]string{Classify: objects, Parts: objects, Scene: rooms} {
		for _, freeze := range []bool{false, true} {
			s := supervisedSettings(tinyCommon(data), task)
			s.Init, s.Freeze, s.Width, s.Depth, s.State = filepath.Join(first, ModelFile), freeze, 0, 0, 0
			m, _ := trained(t, s, quietly(t.TempDir()))
			if sameWeights(nn.Collect("", &m.Encoder), nn.Collect("", &start.Encoder)) != freeze || labelsOf(task, m.Spec) == nil {
				t.Errorf("%s with freeze=%v: want a head, and the encoder kept only if frozen", task, freeze)
			}
		}
	}
}

func TestFrozenEncoderSeesEachViewOnce(t *testing.T) {
	data, path := objectFolder(t, 4, 200), filepath.Join(t.TempDir(), ModelFile)
	s := supervisedSettings(tinyCommon(data), Classify)
	check(t, model.New(s.encoderSpec(model.Spec{}), 1).Save(path))
	s.Init, s.Freeze, s.Width, s.Depth, s.State = path, true, 0, 0, 0
	trainer, _ := ready(t, s, 1)
	var work [2]int64
	for i := range work {
		_, err := trainer.step(t.Context(), trainer.plan(0)[0], 0, 10)
		check(t, err)
		work[i] = trainer.MultiplyAdds
	}
	if again := work[1] - work[0]; again*10 > work[0] {
		t.Errorf("a batch took %d multiply-adds, and %d the second time", work[0], again)
	}
}

func TestCoarseStepsComeFirstAndCostHalf(t *testing.T) {
	s := supervisedSettings(tinyCommon(objectFolder(t, 4, 200)), Parts)
	s.Coarse = 0.5
	trainer, _ := ready(t, s, 1)
	var work [4]int64
	for i := range work {
		before := trainer.MultiplyAdds
		_, err := trainer.step(t.Context(), trainer.plan(0)[0], 0, len(work))
		check(t, err)
		work[i] = trainer.MultiplyAdds - before
	}
	if work[0] != work[1] || 2*work[1] > work[2] || work[2] != work[3] {
		t.Errorf("the steps took %v multiply-adds", work)
	}
}

func TestProbeLearnsAndTeachesTheEncoder(t *testing.T) {
	s := supervisedSettings(tinyCommon(objectFolder(t, 4, 200)), Classify)
	s.Probe = 1
	trainer, batch := ready(t, s, 1)
	g, encoder := trainer.graph, trainer.model.Encoder.Patches.Out.Weight
	pull := func() float32 {
		// A head with no weights passes no gradient on.
		clear(trainer.model.Classifier.Out.Weight.Data)
		trainer.model.Classifier.Out.Weight.Changed(new(kernel.Scratch))
		g.Mode = nn.Training(0, rand.New(rand.NewPCG(1, 1)))
		_, err := trainer.objective.loss(g, trainer.jobs[0], batch)
		check(t, err)
		g.Backward()
		return kernel.Dot(encoder.Grad, encoder.Grad)
	}
	before := pull()
	trainer.optimizer.step(trainer.team, 1, 0.01, 1)
	if after := pull(); before != 0 || after == 0 {
		t.Errorf("the encoder's squared gradient is %v before the probe has learned, and %v after", before, after)
	}
}

func TestEmbedMaxDoublesTheEmbeddingAndIsInherited(t *testing.T) {
	// The metric needs four objects for each dimension.
	s, first := supervisedSettings(tinyCommon(objectFolder(t, 24, 200)), Classify), t.TempDir()
	s.Width, s.Epochs, s.EmbedMax = 6, 1, true
	start, _ := trained(t, s, quietly(first))
	s.Init, s.Freeze, s.Width, s.Depth, s.State, s.EmbedMax = filepath.Join(first, ModelFile), true, 0, 0, 0, false
	m, results := trained(t, s, quietly(t.TempDir()))
	if n := len(results[0].objects[0].Embedding); n != 12 || m.Metric == nil || !sameWeights(nn.Collect("", m.Metric), nn.Collect("", start.Metric)) {
		t.Errorf("the embedding has %d numbers; want 12, through the first model's metric", n)
	}
}

func TestPaperRecipeKeepsThePose(t *testing.T) {
	s := supervisedSettings(tinyCommon(objectFolder(t, 4, 200)), Classify)
	s.Recipe = "paper"
	if m, results := trained(t, s, quietly(t.TempDir())); m.Spec.Preprocess.Pose != preprocess.Stored || len(results) != 1 {
		t.Errorf("pose %q, with %d results", m.Spec.Preprocess.Pose, len(results))
	}
}

func TestBadSettingsAndDataAreNamedBeforeTheFirstStep(t *testing.T) {
	data, broken, loose := objectFolder(t, 4, 200), objectFolder(t, 4, 200), objectFolder(t, 4, 200)
	writeFile(t, filepath.Join(broken, "rod", "cut.ply"), "ply\nformat ascii 1.0\nelement vertex 9\n")
	writeFile(t, filepath.Join(loose, "astray.xyz"), "1 2 3\n")
	for words, change := range map[string]func(*Settings){
		"cut.ply":                 func(s *Settings) { s.Data = []string{broken} },
		"astray.xyz has no class": func(s *Settings) { s.Data = []string{loose} },
		"come in pairs":           func(s *Settings) { s.Task = []Task{Classify, Parts} },
		"--freeze needs --init":   func(s *Settings) { s.Freeze = true },
		"no point-cloud":          func(s *Settings) { s.Data = []string{t.TempDir()} },
	} {
		s, options := supervisedSettings(tinyCommon(data), Classify), quietly(t.TempDir())
		change(&s)
		options.Progress = func(int, int, float64) { t.Errorf("%s: a step was taken", words) }
		_, err := Run(t.Context(), s, options)
		wantError(t, err, words)
	}
}

func TestTemperatureMatchesScoresToHits(t *testing.T) {
	var guesses []guess
	for i := range 1000 {
		guesses = append(guesses, guess{[]float32{4, 0}, i % 5 / 4})
	}
	// Four in five are right, so the logits should differ by ln 4.
	if got, want := float64(temperature(guesses)), 4/math.Log(4); math.Abs(got/want-1) > 0.04 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRefusalsStartBetweenTheKnownAndTheOthers(t *testing.T) {
	known, others := guess{[]float32{0, -3, 1}, 0}, guess{[]float32{0, -3, 3}, 2}
	if got := reluctance([]guess{known, others, {[]float32{0, 0, 9}, -1}}, 2); got < 2 || got >= 3 {
		t.Errorf("got %v for leads of 1 and 3, want it nearer to 3", got)
	}
	if got := reluctance([]guess{known}, 2); got != 0 {
		t.Errorf("got %v with no other object", got)
	}
}

func TestAClassWithoutPartsTeachesOther(t *testing.T) {
	parts := objectFolder(t, 4, 200)
	check(t, os.RemoveAll(filepath.Join(parts, "rod")))
	classes := objectFolder(t, 4, 200)
	check(t, os.CopyFS(filepath.Join(classes, "egg"), os.DirFS(filepath.Join(classes, "ball"))))
	s := supervisedSettings(tinyCommon(classes, parts), Classify, Parts)
	s.Ambiguous = []string{"egg"}
	if m, _ := trained(t, s, quietly(t.TempDir())); !m.Spec.Parts.Other || m.Spec.Parts.CategoryLogits() != 3 {
		t.Errorf("the categories are %+v", m.Spec.Parts)
	}
}
