package train

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/preprocess"
)

// predict is the student's output, with the batch norms' statistics frozen.
func predict(t *trainer, batch []*example, m mask) []float32 {
	g, o := t.graph, t.objective.(*selfDistillation)
	defer g.Reset()
	in := t.model.Batch(g, inputs(batch)...)
	return slices.Clone(nn.Data(o.student(g, o.embed(g, in.Patches, m, m.visible), t.model.Encoder.Position.Forward(g, in.Centers), m)))
}

// scramble replaces the patches in some rows of a batch.
func scramble(batch []*example, rows []int) {
	tokens := len(batch[0].Tokens.Centers)
	for _, row := range rows {
		patches := batch[row/tokens].Tokens.Patches
		for i := range len(patches) / tokens {
			patches[row%tokens*len(patches)/tokens+i] = preprocess.Point{float32(i), 1, -2}
		}
	}
}

func TestStudentIsBlindToMaskedPatches(t *testing.T) {
	data := objectFolder(t, 4, 200)
	for _, where := range []string{"decoder", "encoder"} {
		s := pretrainSettings(tinyCommon(data))
		s.MaskTokens = where
		trainer, batch := ready(t, s, 1)
		m := s.newMask(batch, rand.New(rand.NewPCG(1, 1)))
		before := predict(trainer, batch, m)
		if scramble(batch, m.hidden); !slices.Equal(before, predict(trainer, batch, m)) {
			t.Errorf("mask tokens in the %s: the masked patches reach the student", where)
		}
		if scramble(batch, m.visible); slices.Equal(before, predict(trainer, batch, m)) {
			t.Errorf("mask tokens in the %s: the visible patches do not", where)
		}
	}
}

func TestOnlyPropagationCarriesStateBetweenClouds(t *testing.T) {
	data := objectFolder(t, 4, 200)
	for _, propagate := range []bool{false, true} {
		s := pretrainSettings(tinyCommon(data))
		s.Propagate = propagate
		trainer, batch := ready(t, s, 1)
		m := s.newMask(batch, rand.New(rand.NewPCG(1, 1)))
		before := predict(trainer, batch, m)
		visible, size := len(m.visible)/len(batch), len(before)/len(batch)
		scramble(batch, m.visible[visible:2*visible])
		after := predict(trainer, batch, m)
		changed := func(cloud int) bool { return !slices.Equal(before[cloud*size:][:size], after[cloud*size:][:size]) }
		if changed(0) || !changed(1) || changed(2) != propagate {
			t.Errorf("propagate=%v: a change to cloud 1 changed clouds 0, 1, 2: %v %v %v", propagate, changed(0), changed(1), changed(2))
		}
	}
}

func TestTeacherLearnsOnlyByAveraging(t *testing.T) {
	data := objectFolder(t, 4, 200)
	distilled := supervisedSettings(tinyCommon(data), Classify)
	distilled.Distill = 1
	paper := pretrainSettings(tinyCommon(data))
	paper.Recipe = "paper"
	for _, s := range []Settings{pretrainSettings(tinyCommon(data)), paper, distilled} {
		trainer, batch := ready(t, s, 1)
		// Give the teacher room for a gradient, so that one would show.
		for _, p := range trainer.teacher.params {
			p.Grad = make([]float32, p.Size())
		}
		trainer.graph.Mode = nn.Training(0, rand.New(rand.NewPCG(1, 1)))
		_, err := trainer.objective.loss(trainer.graph, trainer.jobs[0], batch)
		check(t, err)
		trainer.graph.Backward()
		for i, p := range trainer.teacher.params {
			if own := trainer.teacher.student[i].Grad; kernel.Dot(p.Grad, p.Grad) != 0 || p.Role == nn.Decayed && kernel.Dot(own, own) == 0 {
				t.Fatalf("%s: want a gradient in the student and none in the teacher", p.Name)
			}
		}

		teacher, student := trainer.teacher.params[0].Data, trainer.teacher.student[0].Data
		teacher[0], student[0] = 1, 2
		if trainer.teacher.follow(trainer.team, 0, 320_000); math.Abs(float64(teacher[0])-1.0002) > 1e-6 {
			t.Errorf("at the paper's length, the first step takes 1 to %v on its way to 2", teacher[0])
		}
	}
}

func TestMasks(t *testing.T) {
	line := &example{}
	for i := range 20 {
		line.Tokens.Centers = append(line.Tokens.Centers, preprocess.Point{float32(i)})
	}
	for kind, wantBlock := range map[string]bool{"random": false, "block": true} {
		m := (&Pretraining{Mask: kind, MaskRatio: 0.4}).newMask([]*example{line, line}, rand.New(rand.NewPCG(1, 1)))
		if len(m.hidden) != 16 || len(m.visible) != 24 || (m.hidden[7]-m.hidden[0] == 7) != wantBlock || m.hidden[8] < 20 {
			t.Errorf("a %s mask hides %v", kind, m.hidden)
		}
	}
}

func TestEachSettingOfTheMethodChangesTheLoss(t *testing.T) {
	data, seen := objectFolder(t, 4, 200), map[float64]string{}
	for name, change := range map[string]func(*Pretraining){
		"none":          func(*Pretraining) {},
		"mask":          func(p *Pretraining) { p.Mask = "block" },
		"mask-ratio":    func(p *Pretraining) { p.MaskRatio = 0.4 },
		"mask-tokens":   func(p *Pretraining) { p.MaskTokens = "encoder" },
		"target-blocks": func(p *Pretraining) { p.TargetBlocks = []int{0, 1} },
		"global-loss":   func(p *Pretraining) { p.GlobalLoss = false },
		"propagate":     func(p *Pretraining) { p.Propagate = true },
	} {
		s := pretrainSettings(tinyCommon(data))
		change(s.Pretraining)
		trainer, _ := ready(t, s, 1)
		loss, err := trainer.step(t.Context(), trainer.plan(0)[0], 0, 10)
		if check(t, err); seen[loss] != "" {
			t.Errorf("%s and %s both give %v", name, seen[loss], loss)
		}
		seen[loss] = name
	}
}

func TestCollapseStopsTheRun(t *testing.T) {
	trainer, _ := ready(t, pretrainSettings(tinyCommon(objectFolder(t, 4, 200))), 1)
	clear(trainer.teacher.Patches.Out.Weight.Data)
	clear(trainer.teacher.Position.Out.Weight.Data)
	if _, err := trainer.step(t.Context(), trainer.plan(0)[0], 0, 10); !errors.Is(err, ErrCollapsed) {
		t.Errorf("a teacher that says the same of everything gave %v", err)
	}
}

func TestLossesAndTheirGradients(t *testing.T) {
	want := []float32{0, 1, -4}
	for name, c := range map[string]struct {
		loss  func(grad, x []float32) float64
		value float64
	}{
		"smooth L1":     {func(grad, x []float32) float64 { return smoothL1(grad, x, want, 2) }, 2 * (0.25 + 0 + 4) / 3},
		"mean square":   {func(grad, x []float32) float64 { return meanSquare(grad, x, want, 2) }, 2 * (1 + 0 + 25) / 3.0},
		"cross-entropy": {func(grad, x []float32) float64 { return crossEntropy(grad, x, 1, 0.2, 2) }, 2 * math.Log(3)},
	} {
		grad, unused := make([]float32, 3), make([]float32, 3)
		if got := c.loss(grad, []float32{1, 1, 1}); math.Abs(got-c.value) > 1e-5 {
			t.Errorf("%s is %v, want %v", name, got, c.value)
		}
		for i := range grad {
			up, down := []float32{1, 1, 1}, []float32{1, 1, 1}
			up[i], down[i] = 1.01, 0.99
			if slope := (c.loss(unused, up) - c.loss(unused, down)) / 0.02; math.Abs(slope-float64(grad[i])) > 1e-3 {
				t.Errorf("%s: gradient %d is %v, and the slope %v", name, i, grad[i], slope)
			}
		}
	}
}
