package kernel

const taps = 4

// CausalConv is a depthwise filter along a sequence [L, D], followed by SiLU:
// y[t] = SiLU(Bias + Σₖ Weight[k]·x[t-3+k]), with Weight [4, D] and zeros before the start.
type CausalConv struct {
	Weight, Bias []float32
}

// filter sets dst to token t's sum, before SiLU.
func (c CausalConv) filter(dst, x, zeros []float32, t int) {
	d := len(c.Bias)
	token := func(t int) []float32 {
		if t < 0 {
			return zeros
		}
		return x[t*d:][:d]
	}
	w := c.Weight[:taps*d]
	active.taps(dst[:d], token(t-3), token(t-2), token(t-1), token(t), w, w[d:], w[2*d:], w[3*d:], c.Bias)
}

func tapsGo(dst, x0, x1, x2, x3, w0, w1, w2, w3, bias []float32) {
	for i := range dst {
		dst[i] = bias[i] + x0[i]*w0[i] + x1[i]*w1[i] + x2[i]*w2[i] + x3[i]*w3[i]
	}
}

// Forward filters one sequence x into y.
func (c CausalConv) Forward(y, x []float32, scratch *Scratch) {
	defer scratch.release(scratch.used)
	d := len(c.Bias)
	zeros, sum := scratch.Zeros(d), scratch.Take(d)
	for t := range len(x) / d {
		c.filter(sum, x, zeros, t)
		active.silu(y[t*d:][:d], sum)
	}
}

// Backward replaces grad, the gradient of y, with that of x, and adds the filter's own to sums.
func (c CausalConv) Backward(grad, x []float32, sums CausalConv, scratch *Scratch) {
	defer scratch.release(scratch.used)
	d := len(c.Bias)
	w := c.Weight[:taps*d]
	zeros := scratch.Zeros(d)
	// later[k] is the gradient of token t+k's sum.
	later := [taps][]float32{scratch.Zeros(d), scratch.Zeros(d), scratch.Zeros(d), scratch.Zeros(d)}
	for t := len(x)/d - 1; t >= 0; t-- {
		later = [taps][]float32{later[3], later[0], later[1], later[2]}
		row := grad[t*d:][:d]
		c.filter(later[0], x, zeros, t)
		active.siluGrad(later[0], row, later[0])
		active.taps(row, later[3], later[2], later[1], later[0], w, w[d:], w[2*d:], w[3*d:], zeros)
		Add(sums.Bias, sums.Bias, later[0])
		for k := range taps {
			MulAdd(sums.Weight[k*d:][:d], later[taps-1-k], x[t*d:])
		}
	}
}
