package nn

import (
	"math"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// leastMomentum is the weight of one batch in the running statistics, once there have been enough.
const leastMomentum = 0.05

// Affine returns the scale and shift that the norm amounts to under its running statistics.
func (n *BatchNorm) Affine() (scale, shift []float32) {
	return n.affine(n.Mean.Data, n.Variance.Data)
}

func (n *BatchNorm) affine(mean, variance []float32) (scale, shift []float32) {
	scale, shift = make([]float32, len(mean)), make([]float32, len(mean))
	for i := range scale {
		scale[i] = n.Gain.Data[i] * inverseDeviation(variance[i])
		shift[i] = n.Bias.Data[i] - mean[i]*scale[i]
	}
	return scale, shift
}

func inverseDeviation(variance float32) float32 {
	return float32(1 / math.Sqrt(float64(variance)+Epsilon))
}

// rectify is ReLU, after batch normalisation unless norm is nil.
func (g *Graph) rectify(v Value, norm *BatchNorm) Value {
	x, width := tensor(v), v.Width()
	byBatch := g.Mode.BatchStatistics && x.rows() > 1
	var mean, variance, scale, shift []float32
	if norm == nil {
		scale, shift = g.pool.zeros(width), g.pool.zeros(width)
		kernel.Affine(scale, scale, 0, 1)
	} else {
		if mean, variance = norm.Mean.Data, norm.Variance.Data; byBatch {
			mean, variance = g.batchStatistics(x, norm)
		}
		scale, shift = norm.affine(mean, variance)
	}
	out := g.newTensor(x.Shape...)
	g.eachRow(x.rows(), func(r int) { kernel.Rectify(row(out.Data, r, width), x.Data[r*width:], scale, shift) })

	return g.record(out, x.tracked || norm != nil && norm.Gain.learns(), func(dy []float32) {
		// The batch's own statistics depend on x, which adds slope·x + offset to its gradient.
		slope, offset := g.pool.zeros(width), g.pool.zeros(width)
		if norm != nil {
			sums := g.totalRows(x.rows(), 2*width, func(r int, sums []float32, _ *kernel.Scratch) {
				kernel.RectifySums(sums[:width], sums[width:], dy[r*width:], x.Data[r*width:], scale, shift)
			})
			dBias, dGain, share := sums[:width], sums[width:], 1/float32(x.rows())
			for i := range width {
				inverse := inverseDeviation(variance[i])
				dGain[i] = (dGain[i] - mean[i]*dBias[i]) * inverse
				if byBatch {
					slope[i] = -scale[i] * inverse * dGain[i] * share
					offset[i] = -scale[i]*dBias[i]*share - slope[i]*mean[i]
				}
			}
			norm.Gain.addGrad(dGain)
			norm.Bias.addGrad(dBias)
		}
		g.eachRow(x.rows(), func(r int) {
			kernel.RectifyGrad(row(dy, r, width), dy[r*width:], x.Data[r*width:], scale, shift, slope, offset)
		})
		g.flow(x, dy)
	})
}

// batchStatistics measures each column of x, and moves the norm's running statistics that way.
func (g *Graph) batchStatistics(x *Tensor, norm *BatchNorm) (mean, variance []float32) {
	width, n := x.Width(), float32(x.rows())
	momentum := max(leastMomentum, 1/float32(g.Mode.Step+1))
	pivot := x.Data[:width] // any row is near enough to the mean to keep the squares from cancelling
	sums := g.totalRows(x.rows(), 2*width, func(r int, sums []float32, _ *kernel.Scratch) {
		kernel.Moments(sums[:width], sums[width:], x.Data[r*width:], pivot)
	})
	mean, variance = sums[:width], sums[width:]
	for i := range width {
		offset := mean[i] / n
		mean[i], variance[i] = pivot[i]+offset, max(variance[i]/n-offset*offset, 0)
		norm.Mean.Data[i] += momentum * (mean[i] - norm.Mean.Data[i])
		norm.Variance.Data[i] += momentum * (variance[i]*n/(n-1) - norm.Variance.Data[i])
	}
	return mean, variance
}
