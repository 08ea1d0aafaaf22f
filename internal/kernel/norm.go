package kernel

// ScaleShift sets dst = x·scale + shift.
func ScaleShift(dst, x, scale, shift []float32) {
	n := len(dst)
	active.scaleShift(dst, x[:n], scale[:n], shift[:n])
}

func scaleShiftGo(dst, x, scale, shift []float32) {
	for i := range dst {
		dst[i] = x[i]*scale[i] + shift[i]
	}
}

// Rectify sets dst = max(x·scale + shift, 0).
func Rectify(dst, x, scale, shift []float32) {
	n := len(dst)
	active.rectify(dst, x[:n], scale[:n], shift[:n])
}

func rectifyGo(dst, x, scale, shift []float32) {
	for i := range dst {
		dst[i] = max(x[i]*scale[i]+shift[i], 0)
	}
}

// Moments adds x - pivot to sum, and its square to squares.
func Moments(sum, squares, x, pivot []float32) {
	n := len(sum)
	active.moments(sum, squares[:n], x[:n], pivot[:n])
}

func momentsGo(sum, squares, x, pivot []float32) {
	for i := range sum {
		d := x[i] - pivot[i]
		sum[i] += d
		squares[i] += d * d
	}
}

// RectifySums adds grad to sum and grad·x to dot, where Rectify passes x.
func RectifySums(sum, dot, grad, x, scale, shift []float32) {
	n := len(sum)
	active.rectifySums(sum, dot[:n], grad[:n], x[:n], scale[:n], shift[:n])
}

func rectifySumsGo(sum, dot, grad, x, scale, shift []float32) {
	for i := range sum {
		if x[i]*scale[i]+shift[i] > 0 {
			sum[i] += grad[i]
			dot[i] += grad[i] * x[i]
		}
	}
}

// RectifyGrad sets dst = x·slope + offset, plus grad·scale where Rectify passes x.
func RectifyGrad(dst, grad, x, scale, shift, slope, offset []float32) {
	n := len(dst)
	active.rectifyGrad(dst, grad[:n], x[:n], scale[:n], shift[:n], slope[:n], offset[:n])
}

func rectifyGradGo(dst, grad, x, scale, shift, slope, offset []float32) {
	for i := range dst {
		sum := x[i]*slope[i] + offset[i]
		if x[i]*scale[i]+shift[i] > 0 {
			sum += grad[i] * scale[i]
		}
		dst[i] = sum
	}
}
