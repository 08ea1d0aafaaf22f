package kernel

import "math"

// AdamW holds the factors of one optimiser step. Rate and Epsilon include the bias correction.
type AdamW struct {
	Clip, Beta1, Beta2, Rate, Epsilon, Keep float32
}

// Step updates weight and the two moments from grad, and sets grad to zero.
func (a AdamW) Step(weight, grad, first, second []float32) {
	n := len(weight)
	active.adamW(weight, grad[:n], first[:n], second[:n], a.Clip, a.Beta1, a.Beta2, a.Rate, a.Epsilon, a.Keep)
}

func adamWGo(weight, grad, first, second []float32, clip, beta1, beta2, rate, epsilon, keep float32) {
	for i := range weight {
		g := grad[i] * clip
		first[i] = g + beta1*(first[i]-g)
		second[i] = g*g + beta2*(second[i]-g*g)
		weight[i] = keep*weight[i] - rate*first[i]/(float32(math.Sqrt(float64(second[i])))+epsilon)
		grad[i] = 0
	}
}
