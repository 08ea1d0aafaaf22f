package model

import (
	"math"
	"slices"
)

// Softmax turns logits into scores that sum to 1.
func Softmax(logits []float32) []float32 {
	scores, top := make([]float32, len(logits)), slices.Max(logits)
	var sum float32
	for i, logit := range logits {
		scores[i] = float32(math.Exp(float64(logit - top)))
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
	return scores
}

// Best returns the position of the first largest logit.
func Best(logits []float32) int {
	best := 0
	for i, logit := range logits {
		if logit > logits[best] {
			best = i
		}
	}
	return best
}

// Labels picks each point's part, as an index into the category's Parts, from Output.Parts.
func (s *PartsSpec) Labels(logits []float32, category int) []int32 {
	from, to := s.Range(category)
	labels := make([]int32, 0, len(logits)/s.PartLogits())
	for point := range slices.Chunk(logits, s.PartLogits()) {
		labels = append(labels, int32(Best(point[from:to])))
	}
	return labels
}
