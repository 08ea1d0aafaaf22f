package kernel

import "math"

const (
	// lanes is how many channels one recurrence carries.
	lanes = 16
	// stripWidth is how many channels are scanned together: their temporaries fit the second-level cache.
	stripWidth = 256
	// heldStates is the paper's number of states, for which a kernel keeps them all in registers.
	heldStates = 16
)

// Scan is Mamba's selective scan with its weights, for sequences of D channels.
// It is safe for concurrent use. nn.Ops gives the formula.
type Scan struct {
	state int
	rates []float32 // -exp(logDecay)·log₂e, as [D/lanes, state, lanes]
	skip  []float32
	rough bool
}

// Sequence holds one cloud's inputs to the scan, or their gradients:
// U, Step and Gate are [L, D]; B and C are [L, State].
type Sequence struct {
	U, Step, B, C, Gate []float32
}

// NewScan prepares a scan from logDecay [D, State] and skip [D]. It keeps skip.
func NewScan(logDecay, skip []float32) *Scan {
	s := &Scan{state: len(logDecay) / len(skip), skip: skip}
	s.rates = make([]float32, roundUp(len(skip), lanes)*s.state)
	for d := range skip {
		for n := range s.state {
			s.rates[s.rateIndex(d, n)] = float32(-math.Exp(float64(logDecay[d*s.state+n])) * math.Log2E)
		}
	}
	return s
}

// Beside returns the scan to run beside products of the given precision.
// Bytes round to 4e-3, so beside them a decay within 3e-4 is enough.
func (s *Scan) Beside(p Precision) *Scan {
	return &Scan{state: s.state, rates: s.rates, skip: s.skip, rough: p == INT8}
}

func (s *Scan) rateIndex(d, n int) int { return (d/lanes*s.state+n)*lanes + d%lanes }

// Strips counts the independent groups of channels that ForwardStrip and BackwardStrip take.
func (s *Scan) Strips() int { return ceilDiv(len(s.skip), stripWidth) }

// Forward scans one sequence into y [L, D].
func (s *Scan) Forward(y []float32, in Sequence, scratch *Scratch) {
	for i := range s.Strips() {
		s.ForwardStrip(y, in, i, scratch)
	}
}

// strip is a group of channels of one sequence, with its temporaries, each [L, stripWidth].
type strip struct {
	first, width, channels, length int
	delta, input, y                []float32
}

// of returns the strip's channels in token t of an [L, D] tensor.
func (p *strip) of(x []float32, t int) []float32 { return x[t*p.channels+p.first:][:p.width] }

// own returns token t of a temporary.
func (p *strip) own(x []float32, t int) []float32 { return x[t*stripWidth:][:p.width] }

func (s *Scan) newStrip(in Sequence, index int, scratch *Scratch) strip {
	d := len(s.skip)
	p := strip{first: index * stripWidth, width: min(stripWidth, d-index*stripWidth), channels: d, length: len(in.U) / d}
	p.delta, p.input, p.y = p.temporary(scratch), p.temporary(scratch), p.temporary(scratch)
	for t := range p.length {
		active.softplus(p.own(p.delta, t), p.of(in.Step, t))
		active.mul(p.own(p.input, t), p.own(p.delta, t), p.of(in.U, t))
	}
	return p
}

// temporary is zero in any lanes past the last channel.
func (p *strip) temporary(scratch *Scratch) []float32 {
	if p.width%lanes != 0 {
		return scratch.Zeros(p.length * stripWidth)
	}
	return scratch.Take(p.length * stripWidth)
}

// recur runs the strip's lanes from channel j on. With an hStep, h keeps every token's state.
func (s *Scan) recur(p *strip, in Sequence, j int, h []float32, hStep int) {
	rates, b, c := s.rates[(p.first+j)*s.state:], in.B[:p.length*s.state], in.C[:p.length*s.state]
	if hStep == 0 && s.state == heldStates {
		recur16 := active.recur16
		if s.rough {
			recur16 = active.roughRecur16
		}
		recur16(p.y[j:], p.delta[j:], p.input[j:], rates, b, c, p.length)
		return
	}
	clear(h[:s.state*lanes])
	active.recur(p.y[j:], p.delta[j:], p.input[j:], rates, b, c, h, hStep, s.state, p.length)
}

// ForwardStrip is Forward for one group of channels.
func (s *Scan) ForwardStrip(y []float32, in Sequence, index int, scratch *Scratch) {
	if len(in.U) == 0 {
		return
	}
	defer scratch.release(scratch.used)
	p := s.newStrip(in, index, scratch)
	h := scratch.Take(s.state * lanes)
	for j := 0; j < p.width; j += lanes {
		s.recur(&p, in, j, h, 0)
	}
	for t := range p.length {
		MulAdd(p.own(p.y, t), p.of(in.U, t), s.skip[p.first:])
		active.gate(p.of(y, t), p.own(p.y, t), p.of(in.Gate, t))
	}
}

func exp2(x float32) float32 { return float32(math.Exp2(float64(x))) }

func recur16Go(y, delta, input, rates, b, c []float32, length int) {
	recurGo(y, delta, input, rates, b, c, make([]float32, heldStates*lanes), 0, heldStates, length)
}

func recurGo(y, delta, input, rates, b, c, h []float32, hStep, state, length int) {
	for t := range length {
		for lane := range lanes {
			at := t*stripWidth + lane
			var sum float32
			for n := range state {
				cell := n*lanes + lane
				next := exp2(delta[at]*rates[cell])*h[t*hStep+cell] + input[at]*b[t*state+n]
				h[(t+1)*hStep+cell] = next
				sum += next * c[t*state+n]
			}
			y[at] = sum
		}
	}
}
