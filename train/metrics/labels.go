// Package metrics measures labels, scores and embeddings. It imports only internal/kernel.
package metrics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Figure is one named measurement.
type Figure struct {
	Name  string
	Value float64
}

// Confusion counts, for each true class, the predictions of each class.
type Confusion [][]int64

// NewConfusion returns a matrix of zeros.
func NewConfusion(classes int) Confusion {
	c := make(Confusion, classes)
	for i := range c {
		c[i] = make([]int64, classes)
	}
	return c
}

// counts is how often a class was found, was the truth, and was the prediction.
func (c Confusion) counts(class int) (hits, truths, predictions float64) {
	for other := range c {
		truths, predictions = truths+float64(c[class][other]), predictions+float64(c[other][class])
	}
	return float64(c[class][class]), truths, predictions
}

// Total counts all predictions.
func (c Confusion) Total() (n int64) {
	for _, count := range slices.Concat(c...) {
		n += count
	}
	return n
}

// Accuracy is the share of predictions that are right.
func (c Confusion) Accuracy() float64 {
	var hits int64
	for class := range c {
		hits += c[class][class]
	}
	return float64(hits) / float64(c.Total())
}

// MeanClassAccuracy is the mean recall of the classes that occur.
func (c Confusion) MeanClassAccuracy() float64 {
	var recalls []float64
	for class := range c {
		if hits, truths, _ := c.counts(class); truths > 0 {
			recalls = append(recalls, hits/truths)
		}
	}
	return stat.Mean(recalls, nil)
}

// overlaps lists the intersection over union of each class that occurs or is predicted.
func (c Confusion) overlaps() (ious []float64) {
	for class := range c {
		if hits, truths, predictions := c.counts(class); truths+predictions > 0 {
			ious = append(ious, hits/(truths+predictions-hits))
		}
	}
	return ious
}

// MeanIoU is the mean over the classes that occur or are predicted.
func (c Confusion) MeanIoU() float64 { return stat.Mean(c.overlaps(), nil) }

// PartIoU is MeanIoU as ShapeNetPart's results are given: a part that is rightly absent scores 1.
func (c Confusion) PartIoU() float64 {
	ious := c.overlaps()
	return stat.Mean(append(ious, slices.Repeat([]float64{1}, len(c)-len(ious))...), nil)
}

// Means returns the mean of all values, and the mean of the means of the groups that have any.
func Means(groups [][]float64) (ofValues, ofGroups float64) {
	var means []float64
	for _, group := range groups {
		if len(group) > 0 {
			means = append(means, stat.Mean(group, nil))
		}
	}
	return stat.Mean(slices.Concat(groups...), nil), stat.Mean(means, nil)
}

// Calibration compares top scores with how often they are right, in 15 equal bins.
type Calibration struct {
	excess [15]float64
	count  int
}

// Add counts one prediction.
func (c *Calibration) Add(score float64, right bool) {
	bin := max(min(int(score*float64(len(c.excess))), len(c.excess)-1), 0)
	if c.excess[bin] += score; right {
		c.excess[bin]--
	}
	c.count++
}

// Expected is the expected calibration error.
func (c *Calibration) Expected() (sum float64) {
	for _, excess := range c.excess {
		sum += math.Abs(excess)
	}
	return sum / float64(c.count)
}
