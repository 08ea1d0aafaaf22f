package metrics

import (
	"math"
	"testing"
)

func TestFigures(t *testing.T) {
	// The third class is predicted but never true, and the fourth is neither.
	c := Confusion{{6, 2, 0, 0}, {0, 1, 1, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}}
	ofValues, ofGroups := Means([][]float64{{1, 1, 1}, nil, {0}})
	var calibration Calibration
	for i := range 10 {
		calibration.Add(0.9, i < 6)
		calibration.Add(0.5, i < 6)
	}
	calibration.Add(1, true)
	embeddings := []Embedding{{[]float32{1, 0}, 0}, {[]float32{0.8, 0.6}, 0}, {[]float32{0, 1}, 1}}
	for name, figure := range map[string][2]float64{
		"accuracy":            {c.Accuracy(), 0.7},
		"mean class accuracy": {c.MeanClassAccuracy(), (0.75 + 0.5) / 2},
		"mean IoU":            {c.MeanIoU(), (0.75 + 0.25 + 0) / 3},
		"part IoU":            {c.PartIoU(), (0.75 + 0.25 + 0 + 1) / 4},
		"mean of values":      {ofValues, 0.75},
		"mean of groups":      {ofGroups, 0.5},
		"calibration error":   {calibration.Expected(), (3 + 1) / 21.0},
		"leaving one out":     {NeighborAccuracy(embeddings, embeddings), 2 / 3.0},
		"against others":      {NeighborAccuracy([]Embedding{{[]float32{0, 1}, 1}}, embeddings), 1},
		"variance":            {IntraClassVariance(embeddings), (0.1*0.1 + 0.3*0.3) / 2},
	} {
		if !(math.Abs(figure[0]-figure[1]) < 1e-6) {
			t.Errorf("%s is %v, want %v", name, figure[0], figure[1])
		}
	}
}
