package train

import (
	"math"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
)

const (
	beta1, beta2 = 0.9, 0.99
	weightDecay  = 0.05
	// maxNorm bounds the length of a step's whole gradient.
	maxNorm = 2
	// warmUp is the share of a run over which the learning rate rises.
	warmUp = 0.08
)

// optimizer is AdamW with gradient clipping, and Muon for the matrices that suit it unless that is nil.
type optimizer struct {
	params        []*nn.Param
	first, second []*nn.Param
	muon          *muon
}

// newOptimizer makes params learn.
func newOptimizer(params []*nn.Param) *optimizer {
	o := new(optimizer)
	for _, p := range params {
		if p.Role == nn.Statistic {
			continue
		}
		moment := func(name string) *nn.Param {
			return &nn.Param{Name: name + p.Name, Shape: p.Shape, Data: make([]float32, p.Size())}
		}
		p.Grad = make([]float32, p.Size())
		o.params, o.first, o.second = append(o.params, p), append(o.first, moment("adam.first.")), append(o.second, moment("adam.second."))
	}
	return o
}

// gradientNorm is not finite if any gradient is not.
func (o *optimizer) gradientNorm(team *nn.Team) float64 {
	squares := make([]float32, len(o.params))
	team.Each(len(o.params), func(i int, _ *kernel.Scratch) { squares[i] = kernel.Dot(o.params[i].Grad, o.params[i].Grad) })
	return math.Sqrt(float64(kernel.Sum(squares)))
}

// step takes step number n, from 1, and clears the gradients.
func (o *optimizer) step(team *nn.Team, n int, rate, norm float64) {
	correction := math.Sqrt(1 - math.Pow(beta2, float64(n)))
	team.Each(len(o.params), func(i int, scratch *kernel.Scratch) {
		p, adam := o.params[i], kernel.AdamW{
			Clip: float32(min(1, maxNorm/norm)), Beta1: beta1, Beta2: beta2, Epsilon: float32(1e-8 * correction), Keep: 1,
			Rate: float32(rate * correction / (1 - math.Pow(beta1, float64(n)))),
		}
		if p.Role == nn.Decayed {
			adam.Keep = float32(1 - rate*weightDecay)
		}
		if o.muon != nil && readsCoordinates(p) {
			adam.Rate *= coordinateRate
		}
		if o.muon != nil && o.muon.suits(p) {
			o.muon.step(p, o.first[i].Data, rate, adam, scratch)
		} else {
			adam.Step(p.Data, p.Grad, o.first[i].Data, o.second[i].Data)
		}
		p.Changed(scratch)
	})
}

// rateAt is the share of the peak learning rate at a point of the run in (0, 1]: a ramp, then half a cosine.
func rateAt(progress float64) float64 {
	if progress < warmUp {
		return progress / warmUp
	}
	return 0.005 + 0.995*(1+math.Cos(math.Pi*(progress-warmUp)/(1-warmUp)))/2
}
