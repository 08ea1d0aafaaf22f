package model

import "github.com/pointmsd/pointmsd/internal/nn"

// Pool sums up tokens [B, L, Width] as their maximum and their mean, [B, 2·Width].
func Pool(ops nn.Ops, tokens nn.Value) nn.Value { return ops.Concat(ops.Max(tokens), ops.Mean(tokens)) }

// Metric turns the pooled tokens into an embedding whose nearest neighbours share its class.
type Metric struct {
	// Center removes the mean of all objects, beside which their differences would be lost to rounding.
	Center LayerNorm `weight:"center"`
	Map    Linear    `weight:"map"`
}

// NewMetric returns a metric whose parameters have no values yet.
func NewMetric(width int) *Metric {
	return &Metric{Center: newLayerNorm(width), Map: newLinear(width, width)}
}

// Forward keeps the shape of x [B, EmbeddingSize]. A nil Metric changes nothing.
func (m *Metric) Forward(ops nn.Ops, x nn.Value) nn.Value {
	if m == nil {
		return x
	}
	return m.Map.Forward(ops, m.Center.Forward(ops, x))
}

// Classifier labels a whole cloud.
type Classifier struct {
	Hidden []Dense `weight:"hidden"`
	Out    Linear  `weight:"out"`
}

func newClassifier(size Size, classes int) *Classifier {
	hidden := size.thirds(2)
	return &Classifier{Hidden: []Dense{newDense(2*size.Width, hidden), newDense(hidden, hidden)}, Out: newLinear(hidden, classes)}
}

// newCategorizer has no batch norm: its batches come from different data sets,
// and their statistics would give the set away.
func newCategorizer(size Size, categories int) *Classifier {
	hidden := size.thirds(2)
	return &Classifier{Hidden: []Dense{{Linear: newLinear(2*size.Width, hidden)}}, Out: newLinear(hidden, categories)}
}

// Forward maps pooled tokens to logits [B, classes]. Training drops that share of each hidden layer.
func (c *Classifier) Forward(ops nn.Ops, x nn.Value, dropout float32) nn.Value {
	for i := range c.Hidden {
		x = ops.Dropout(c.Hidden[i].Forward(ops, x), dropout)
	}
	return c.Out.Forward(ops, x)
}

// Segmenter labels each point, from the tokens near it and from the whole cloud.
type Segmenter struct {
	Near   Joint  `weight:"near"`
	Local  Dense  `weight:"local"`
	Whole  Joint  `weight:"whole"`
	Hidden Dense  `weight:"hidden"`
	Out    Linear `weight:"out"`
}

func newSegmenter(size Size, categories, classes int) *Segmenter {
	return &Segmenter{
		Near:   newJoint(3, size.Width, size.Width),
		Local:  newDense(size.Width, size.Width),
		Whole:  newJoint(size.Width, 2*size.Width+categories, size.thirds(4)),
		Hidden: newDense(size.thirds(4), size.thirds(2)),
		Out:    newLinear(size.thirds(2), classes),
	}
}

// Forward gives logits [B, N, classes] for points [B, N, 3], from the Levels of the tokens
// at centers and, for parts, the one-hot category.
func (s *Segmenter) Forward(ops nn.Ops, tokens, centers, points, category nn.Value) nn.Value {
	whole := Pool(ops, tokens)
	if category != nil {
		whole = ops.Concat(whole, category)
	}
	// Interpolation is linear, so the tokens are projected before it: once a token, not once a point.
	near := ops.Interpolate(s.Near.Context.Linear.Forward(ops, tokens), centers, points)
	x := s.Local.Forward(ops, s.Near.join(ops, points, near))
	return s.Out.Forward(ops, s.Hidden.Forward(ops, s.Whole.Forward(ops, x, whole)))
}
