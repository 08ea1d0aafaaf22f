package train

import (
	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
	"github.com/pointmsd/pointmsd/model"
)

// teacher is a moving average of the student's encoder. Its parameters have no gradient.
type teacher struct {
	model.Encoder
	params, student []*nn.Param
}

func newTeacher(student *model.Model) *teacher {
	t := &teacher{Encoder: student.Clone().Encoder, student: nn.Collect("", &student.Encoder)}
	t.params = nn.Collect("", &t.Encoder)
	for _, p := range t.params {
		p.Name = "teacher." + p.Name
	}
	return t
}

// see runs tokens through the teacher's stack, with no drop-path and no record.
func (t *teacher) see(g *nn.Graph, ops nn.Ops, tokens nn.Value) model.Trace {
	defer within(g, nn.Mode{})()
	return t.Stack.Forward(ops, tokens)
}

// within puts g in a mode until the returned function is called.
func within(g *nn.Graph, mode nn.Mode) (restore func()) {
	mode, g.Mode = g.Mode, mode
	return func() { g.Mode = mode }
}

// follow moves the teacher towards the student. The paper's decay, 0.9998 rising to 0.99999 over some
// 320,000 steps, remembers 1/64 of the run at first and a third at the end; so does this, at any length,
// but never fewer than 1,000 steps, or the teacher would follow the student into a trivial answer.
func (t *teacher) follow(team *nn.Team, progress float64, steps int) {
	pull := float32(min(0.001, (64+(3.2-64)*progress)/float64(steps)))
	team.Each(len(t.params), func(i int, scratch *kernel.Scratch) {
		p := t.params[i]
		kernel.Affine(p.Data, p.Data, 1-pull, 0)
		kernel.Axpy(p.Data, t.student[i].Data, pull)
		p.Changed(scratch)
	})
}

// propagating is PointCSP's cross-sample propagation: the scan takes a batch as one long
// sequence, so its state runs from each cloud into the next. Only training has it.
type propagating struct{ *nn.Graph }

func (p propagating) SelectiveScan(u, step, b, c, gate nn.Value, logDecay, skip *nn.Param) nn.Value {
	join := func(x nn.Value) nn.Value { return p.Reshape(x, 1, len(nn.Data(x))/x.Width(), x.Width()) }
	y := p.Graph.SelectiveScan(join(u), join(step), join(b), join(c), join(gate), logDecay, skip)
	return p.Reshape(y, nn.Shape(u)...)
}
