package kernel

import "math"

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(float64(-x)))) }

// gatedSlope is the derivative of x·sigmoid(z), given xdz = x·dz/dx.
func gatedSlope(z, xdz float32) float32 {
	s := sigmoid(z)
	return s + xdz*s*(1-s)
}

func siluGo(dst, x []float32) {
	for i := range dst {
		dst[i] = x[i] * sigmoid(x[i])
	}
}

func gateGo(dst, y, x []float32) {
	for i := range dst {
		dst[i] = y[i] * x[i] * sigmoid(x[i])
	}
}

func siluGradGo(dst, grad, x []float32) {
	for i := range dst {
		dst[i] = grad[i] * gatedSlope(x[i], x[i])
	}
}

// GELU's tanh form is x·sigmoid(geluLinear·x + geluCubic·x³).
const (
	geluLinear = 1.5957691216
	geluCubic  = geluLinear * 0.044715
)

// GELU sets dst to the Gaussian error linear unit of x, in its tanh form.
func GELU(dst, x []float32) { active.gelu(dst, x[:len(dst)]) }

func geluGo(dst, x []float32) {
	for i, v := range x[:len(dst)] {
		dst[i] = v * sigmoid(v*(geluLinear+geluCubic*v*v))
	}
}

// GELUGrad sets dst = grad·GELU'(x).
func GELUGrad(dst, grad, x []float32) { active.geluGrad(dst, grad[:len(dst)], x[:len(dst)]) }

func geluGradGo(dst, grad, x []float32) {
	for i, v := range x[:len(dst)] {
		dst[i] = grad[i] * gatedSlope(v*(geluLinear+geluCubic*v*v), v*(geluLinear+3*geluCubic*v*v))
	}
}

func softplusGo(dst, x []float32) {
	for i, v := range x[:len(dst)] {
		dst[i] = max(v, 0) + float32(math.Log1p(math.Exp(-math.Abs(float64(v)))))
	}
}

func softplusGradGo(dst, grad, x []float32) {
	for i := range dst {
		dst[i] = grad[i] * sigmoid(x[i])
	}
}
