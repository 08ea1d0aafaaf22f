package kernel

import (
	"math"
	"slices"
)

// Precision is the number format of a matrix product's factors. Its result is always float32.
type Precision string

// A product works on 32-bit words, whose numbers lie an equal share of its depth apart.
const (
	FP32 Precision = "fp32"
	// BF16 has two bfloat16 in a word.
	BF16 Precision = "bf16"
	// INT8 has four bytes in a word, with a scale for each row on the left and each column on the right.
	// So a row's result depends on no other row. It serves only Mul, on a matrix from SetColumns.
	INT8 Precision = "int8"
)

// Native lists the precisions that this CPU has instructions for, fastest first.
func Native() []Precision { return slices.Clone(active.precisions) }

// For is the precision that suits a weight of the given shape. Coordinates stay in float32. Bytes would
// blur the narrow layers that steer the scan or give logits, so those take the next fastest precision.
func (p Precision) For(in, out int) Precision {
	switch {
	case in < 8:
		return FP32
	case p != INT8 || min(in, out) >= 64 && in%4 == 0:
		return p
	case slices.Contains(active.precisions, BF16):
		return BF16
	default:
		return FP32
	}
}

// words is how many words hold n numbers.
func (p Precision) words(n int) int {
	switch p {
	case BF16:
		return ceilDiv(n, 2)
	case INT8:
		return n / 4
	default:
		return n
	}
}

// trailer is how many words follow a vector's numbers. For bytes they are a scale and an offset:
// the product of a row and a column is scale·scale·Σ byte·byte + offset·offset.
func (p Precision) trailer() int {
	if p == INT8 {
		return 2
	}
	return 0
}

// encodeRow writes a row of a left factor as words. Its bytes are unsigned, and count up from its offset.
func (p Precision) encodeRow(dst, x []float32) {
	switch depth := p.words(len(x)); p {
	case FP32:
		copy(dst, x)
	case BF16:
		pairs := len(x) / 2
		if active.pair(dst[:pairs], x, x[depth:]); depth > pairs {
			dst[pairs] = pairOf(x[pairs], 0)
		}
	case INT8:
		low, high := active.bounds(x)
		scale := (high-low)/255 + tiny
		active.quad(dst[:depth], x, x[depth:], x[2*depth:], x[3*depth:], 1/scale, -low/scale)
		dst[depth], dst[depth+1] = scale, low
	}
}

// encodeColumn writes a column of a right factor as words. Its bytes are signed, and its offset is its sum.
func (p Precision) encodeColumn(dst, x []float32) {
	if p != INT8 {
		p.encodeRow(dst, x)
		return
	}
	low, high := active.bounds(x)
	depth, scale, sum := p.words(len(x)), max(high, -low)/127+tiny, int32(0)
	active.quad(dst[:depth], x, x[depth:], x[2*depth:], x[3*depth:], 1/scale, 0)
	for _, word := range dst[:depth] {
		sum += dotOfBytes(0x01010101, math.Float32bits(word))
	}
	dst[depth], dst[depth+1] = scale, scale*float32(sum)
}

// tiny keeps the scale of a vector of zeros from being zero.
const tiny = 1e-15

func pairGo(dst, low, high []float32) {
	for i := range dst {
		dst[i] = pairOf(low[i], high[i])
	}
}

func pairOf(low, high float32) float32 {
	return math.Float32frombits((math.Float32bits(low)+0x8000)>>16 | (math.Float32bits(high)+0x8000)&0xffff0000)
}

func quadGo(dst, x0, x1, x2, x3 []float32, scale, offset float32) {
	rounded := func(x float32) uint32 {
		return uint32(int32(math.RoundToEven(float64(float32(math.FMA(float64(x), float64(scale), float64(offset))))))) & 0xff
	}
	for i := range dst {
		dst[i] = math.Float32frombits(rounded(x0[i]) | rounded(x1[i])<<8 | rounded(x2[i])<<16 | rounded(x3[i])<<24)
	}
}

func dotOfBytes(unsigned, signed uint32) (sum int32) {
	term := func(shift int) int32 { return int32(uint8(unsigned>>shift)) * int32(int8(signed>>shift)) }
	return term(0) + term(8) + term(16) + term(24)
}
