package train

import (
	"slices"

	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
)

const (
	classSmoothing    = 0.2
	categorySmoothing = 0.05
	// categoryWeight keeps the category head from pulling the encoder away from the main task.
	categoryWeight = 0.5
	// pointWeight makes a loss on points, which starts small, count about as much as one on classes.
	pointWeight = 2
)

// supervised is the objective of every task that has labels.
type supervised struct {
	model    *model.Model
	settings *Supervision
	dropout  float32
	teacher  *teacher  // nil without distillation
	probe    *nn.Param // nil without --probe
}

// newProbe makes the weights of a linear classifier that only training uses. Unlike the head's
// hidden layers, it cannot be right unless the pooled tokens themselves group by class.
func newProbe(spec model.Spec) *nn.Param {
	classes, width := len(spec.Classify.Classes), 2*spec.Size.Width
	return &nn.Param{Name: "probe", Shape: []int{classes, width}, Role: nn.Decayed, Data: make([]float32, classes*width)}
}

// categoryOf is what a class teaches the category head: the category of its name, "other", or -1 for nothing.
func (s *Supervision) categoryOf(class string, parts *model.PartsSpec) int {
	if category := parts.Index(class); category >= 0 || !parts.Other || slices.Contains(s.Ambiguous, class) {
		return category
	}
	return len(parts.Categories)
}

func inputs(batch []*example) []model.Input {
	clouds := make([]model.Input, len(batch))
	for i, e := range batch {
		clouds[i] = e.Input
	}
	return clouds
}

func (o *supervised) loss(g *nn.Graph, j *job, batch []*example) (float64, error) {
	m, share := o.model, 1/float32(len(batch))
	in := m.Batch(g, inputs(batch)...)
	var pooled, levels nn.Value
	var loss float64
	if o.settings.Freeze {
		pooled, levels = o.remembered(g, batch)
	} else {
		pooled, levels, loss = o.encode(g, in)
	}
	perCloud := func(logits nn.Value, smoothing, weight float32, target func(class int) int) {
		grad, n := g.Grad(logits), logits.Width()
		for i, e := range batch {
			if t := target(e.class); t >= 0 {
				loss += crossEntropy(grad[i*n:], nn.Data(logits)[i*n:][:n], t, smoothing, weight*share)
			}
		}
	}
	perPoint := func(logits nn.Value, span func(class int) (from, to int)) {
		grad, n := g.Grad(logits), logits.Width()
		for i, e := range batch {
			from, to := span(e.class)
			for k, label := range e.labels {
				if at := (i*len(e.labels) + k) * n; label >= 0 {
					loss += crossEntropy(grad[at+from:], nn.Data(logits)[at+from:at+to], int(label), 0, pointWeight*share/float32(len(e.labels)))
				}
			}
		}
	}

	if j.task == Classify {
		itself := func(class int) int { return class }
		perCloud(m.Classifier.Forward(g, pooled, o.dropout), classSmoothing, 1, itself)
		if o.probe != nil {
			perCloud(g.Linear(pooled, o.probe, nil), classSmoothing, float32(o.settings.Probe), itself)
		}
	}
	if j.task != Scene && m.Parts != nil {
		perCloud(m.Categorizer.Forward(g, pooled, o.dropout), categorySmoothing, categoryWeight, func(class int) int {
			return o.settings.categoryOf(j.set.Classes[class], m.Spec.Parts)
		})
	}
	if j.task == Parts {
		perPoint(m.Parts.Forward(g, levels, in.Centers, in.Points, in.Category), m.Spec.Parts.Range)
	}
	if j.task == Scene {
		perPoint(m.Scene.Forward(g, levels, in.Centers, in.Points, nil), func(int) (int, int) { return 0, len(j.set.Classes) })
	}
	return loss, nil
}

// encode returns what the heads read, and the loss of PointCSP's semantic preservation distillation:
// the student, which sees each cloud alone, follows a teacher that sees the joined batch.
func (o *supervised) encode(g *nn.Graph, in model.Inputs) (pooled, levels nn.Value, loss float64) {
	encoder := &o.model.Encoder
	tokens := encoder.Tokens(g, in.Patches, in.Centers)
	trace := encoder.Stack.Forward(g, tokens)
	if o.teacher != nil {
		want := o.teacher.see(g, propagating{g}, tokens).Final
		loss = meanSquare(g.Grad(trace.Final), nn.Data(trace.Final), nn.Data(want), float32(o.settings.Distill))
	}
	if in.Points != nil {
		levels = encoder.Levels(g, trace)
	}
	return model.Pool(g, o.model.Summary(g, trace)), levels, loss
}

// remembered is encode for a frozen encoder, which sees each example only once.
func (o *supervised) remembered(g *nn.Graph, batch []*example) (pooled, levels nn.Value) {
	// The graph keeps memory for each size of batch that it meets, so there are only two.
	fresh, size := slices.DeleteFunc(slices.Clone(batch), func(e *example) bool { return e.pooled != nil }), len(batch)
	if 2*len(fresh) <= size {
		size = 2
	}
	for group := range slices.Chunk(fresh, size) {
		o.remember(g, append(group, slices.Repeat(group[:1], size-len(group))...))
	}
	var allPooled, allLevels []float32
	for _, e := range batch {
		allPooled, allLevels = append(allPooled, e.pooled...), append(allLevels, e.levels...)
	}
	width := o.model.Spec.Size.Width
	return g.Input(allPooled, len(batch), 2*width), g.Input(allLevels, len(batch), len(allLevels)/len(batch)/width, width)
}

func (o *supervised) remember(g *nn.Graph, examples []*example) {
	defer within(g, nn.Mode{})()
	pooled, levels, _ := o.encode(g, o.model.Batch(g, inputs(examples)...))
	own := func(v nn.Value, i int) []float32 {
		n := len(nn.Data(v)) / len(examples)
		return slices.Clone(nn.Data(v)[i*n:][:n])
	}
	for i, e := range examples {
		e.pooled, e.levels = own(pooled, i), own(levels, i)
	}
}
