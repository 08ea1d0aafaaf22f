package train

import (
	"math"

	"github.com/pointmsd/pointmsd/model"
)

// Each loss returns weight times its value, and adds the gradient of that to grad.

func crossEntropy(grad, logits []float32, target int, smoothing, weight float32) (loss float64) {
	for i, score := range model.Softmax(logits) {
		want := smoothing / float32(len(logits))
		if i == target {
			want += 1 - smoothing
		}
		if want > 0 {
			loss -= float64(weight*want) * math.Log(float64(score)+1e-30)
		}
		grad[i] += weight * (score - want)
	}
	return loss
}

// smoothL1 is the mean of d²/2β within β of the target, and of |d| - β/2 beyond, with β = 2 (Point-MSD Eq. 8).
func smoothL1(grad, got, want []float32, weight float32) (loss float64) {
	const beta = 2
	weight /= float32(len(got))
	for i := range got {
		d := got[i] - want[i]
		slope := d / beta
		if slope > 1 {
			slope = 1
		} else if slope < -1 {
			slope = -1
		}
		loss += float64(slope * (d - slope*beta/2))
		grad[i] += weight * slope
	}
	return float64(weight) * loss
}

func meanSquare(grad, got, want []float32, weight float32) (loss float64) {
	weight /= float32(len(got))
	for i := range got {
		d := got[i] - want[i]
		loss += float64(d * d)
		grad[i] += 2 * weight * d
	}
	return float64(weight) * loss
}
