package kernel

import "math"

// BackwardStrip takes dy, the gradient of y, and sets one group of channels in grad.U, grad.Step,
// grad.Gate, dLogDecay and dSkip. It sets grad.B and grad.C to that group's share.
// grad.U may be dy. The states are computed again rather than stored.
func (s *Scan) BackwardStrip(grad Sequence, dLogDecay, dSkip, dy []float32, in Sequence, index int, scratch *Scratch) {
	defer scratch.release(scratch.used)
	p := s.newStrip(in, index, scratch)
	gated, grads := p.temporary(scratch), p.temporary(scratch)
	for t := range p.length {
		active.gate(p.own(gated, t), p.of(dy, t), p.of(in.Gate, t))
	}
	copy(grads, gated)

	cells, hStep := p.length*s.state, s.state*lanes
	history, sums, carry := scratch.Take((p.length+1)*hStep), scratch.Zeros(2*cells*lanes), scratch.Take(2*hStep)
	for j := 0; j < p.width; j += lanes {
		rates := s.rates[(p.first+j)*s.state:]
		s.recur(&p, in, j, history, hStep)
		clear(carry)
		active.recurGrad(grads[j:], p.delta[j:], p.input[j:], rates, in.B, in.C, history, sums, carry, s.state, p.length)
		for lane := range min(lanes, p.width-j) {
			dst := dLogDecay[(p.first+j+lane)*s.state:][:s.state]
			for n := range dst {
				dst[n] = carry[(2*n+1)*lanes+lane] * rates[n*lanes+lane] * math.Ln2
			}
		}
	}
	active.sumLanes(grad.B[:cells], sums, 2*lanes)
	active.sumLanes(grad.C[:cells], sums[lanes:], 2*lanes)

	skip, dSkip := s.skip[p.first:], dSkip[p.first:][:p.width]
	clear(dSkip)
	for t := range p.length {
		u, y, dDelta, dInput := p.of(in.U, t), p.own(p.y, t), p.own(grads, t), p.own(p.input, t)
		MulAdd(y, u, skip)
		Mul(y, y, p.of(dy, t))
		active.siluGrad(p.of(grad.Gate, t), y, p.of(in.Gate, t))
		MulAdd(dSkip, p.own(gated, t), u)
		MulAdd(dDelta, dInput, u)
		active.softplusGrad(p.of(grad.Step, t), dDelta, p.of(in.Step, t))
		Mul(dInput, dInput, p.own(p.delta, t))
		ScaleShift(p.of(grad.U, t), p.own(gated, t), skip, dInput)
	}
}

// recurGradGo turns grads from y's gradient into delta's, and input into its own gradient.
// It adds b's and c's to sums [length, state, 2, lanes]. carry [state, 2, lanes] holds the
// gradient of h, and the sum that gives the gradient of rates.
func recurGradGo(grads, delta, input, rates, b, c, h, sums, carry []float32, state, length int) {
	for t := length - 1; t >= 0; t-- {
		for lane := range lanes {
			at := t*stripWidth + lane
			var dDelta, dInput float32
			for n := range state {
				cell, rate, carried := t*state+n, rates[n*lanes+lane], carry[2*n*lanes+lane:]
				dh := carried[0] + grads[at]*c[cell]
				sums[2*cell*lanes+lane] += dh * input[at]
				sums[(2*cell+1)*lanes+lane] += grads[at] * h[(cell+state)*lanes+lane]
				dInput += dh * b[cell]
				carried[0] = dh * exp2(delta[at]*rate)
				dPower := carried[0] * h[cell*lanes+lane]
				dDelta += dPower * rate
				carried[lanes] += dPower * delta[at]
			}
			grads[at], input[at] = dDelta*math.Ln2, dInput
		}
	}
}

func sumLanesGo(dst, x []float32, step int) {
	for i := range dst {
		dst[i] = sumGo(x[i*step:][:lanes])
	}
}
