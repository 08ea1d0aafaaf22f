// Package model is Point-MSD: its layers and heads, its file format, the built-in weights,
// and the engine that runs it in Go. It imports preprocess and the internal packages.
package model

import (
	"math/rand/v2"
	"slices"

	"github.com/pointmsd/pointmsd/internal/nn"
)

// Model is an encoder with the heads that its Spec names. The others are nil.
type Model struct {
	Spec        Spec
	Encoder     Encoder     `weight:"encoder"`
	Classifier  *Classifier `weight:"classifier"`
	Categorizer *Classifier `weight:"categorizer"`
	Parts       *Segmenter  `weight:"parts"`
	Scene       *Segmenter  `weight:"scene"`
	Metric      *Metric     `weight:"metric"`
}

// New returns an untrained model.
func New(spec Spec, seed uint64) *Model {
	m, rng := skeleton(spec), rand.New(rand.NewPCG(seed, 0))
	for _, p := range m.Params() {
		p.Initialize(rng)
	}
	return m
}

// skeleton returns a model whose parameters have shapes but no values.
func skeleton(spec Spec) *Model {
	m := &Model{Spec: spec, Encoder: newEncoder(spec.Size)}
	if spec.Classify != nil {
		m.Classifier = newClassifier(spec.Size, len(spec.Classify.Classes))
	}
	if parts := spec.Parts; parts != nil {
		m.Categorizer = newCategorizer(spec.Size, parts.CategoryLogits())
		m.Parts = newSegmenter(spec.Size, parts.CategoryLogits(), parts.PartLogits())
	}
	if spec.Metric {
		m.Metric = NewMetric(spec.EmbeddingSize())
	}
	if spec.Scene != nil {
		m.Scene = newSegmenter(spec.Size, 0, len(spec.Scene.Classes))
	}
	return m
}

// Params lists the model's parameters, in a fixed order.
func (m *Model) Params() []*nn.Param { return nn.Collect("", m) }

// LastLayers lists the weights that give the heads' logits.
func (m *Model) LastLayers() (weights []*nn.Param) {
	for _, head := range []*Classifier{m.Classifier, m.Categorizer} {
		if head != nil {
			weights = append(weights, head.Out.Weight)
		}
	}
	for _, head := range []*Segmenter{m.Parts, m.Scene} {
		if head != nil {
			weights = append(weights, head.Out.Weight)
		}
	}
	return weights
}

// Clone returns a model with copies of the weights.
func (m *Model) Clone() *Model {
	clone, from := skeleton(m.Spec), m.Params()
	for i, p := range clone.Params() {
		p.Data = slices.Clone(from[i].Data)
	}
	return clone
}

// Inputs is a batch of tokenized clouds.
type Inputs struct {
	Patches nn.Value // [B, L, K, 3]
	Centers nn.Value // [B, L, 3]
	// Points [B, N, 3] are to be segmented. When it is nil, none are.
	Points nn.Value
	// Category [B, CategoryLogits] is one-hot, or zeros to use the predicted category.
	Category nn.Value
}

// Outputs is [Output] for a batch.
type Outputs struct {
	Embedding, Classes, Categories, Parts, Scene nn.Value
}

// Forward runs the encoder and every head.
func (m *Model) Forward(ops nn.Ops, in Inputs) Outputs {
	trace := m.Encoder.Stack.Forward(ops, m.Encoder.Tokens(ops, in.Patches, in.Centers))
	tokens := m.Summary(ops, trace)
	var pooled, levels nn.Value
	if m.Classifier != nil || m.Parts != nil || m.Spec.EmbedMax {
		pooled = Pool(ops, tokens)
	}
	embedded := pooled
	if !m.Spec.EmbedMax {
		embedded = ops.Mean(tokens)
	}
	out := Outputs{Embedding: ops.Unit(m.Metric.Forward(ops, embedded))}
	if in.Points != nil && (m.Parts != nil || m.Scene != nil) {
		levels = m.Encoder.Levels(ops, trace)
	}
	if m.Classifier != nil {
		out.Classes = ops.Scale(m.Classifier.Forward(ops, pooled, 0), 1/m.Spec.Classify.Temperature)
	}
	if m.Parts != nil {
		out.Categories = ops.Scale(m.Categorizer.Forward(ops, pooled, 0), 1/m.Spec.Parts.Temperature)
	}
	if m.Parts != nil && levels != nil {
		out.Parts = m.Parts.Forward(ops, levels, in.Centers, in.Points, ops.Choose(out.Categories, in.Category))
	}
	if m.Scene != nil && levels != nil {
		out.Scene = m.Scene.Forward(ops, levels, in.Centers, in.Points, nil)
	}
	return out
}

// Summary is the tokens that describe a whole cloud. Segmentation appends more tokens, which
// the causal blocks keep from changing these, so every task sees the same label and embedding.
func (m *Model) Summary(ops nn.Ops, trace Trace) nn.Value {
	return ops.First(trace.Final, m.Spec.Preprocess.Centers)
}
