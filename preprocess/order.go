package preprocess

import "cmp"

// selectNth moves the nth smallest value to position n, with none larger before it and none smaller after.
func selectNth[T cmp.Ordered](values []T, n int) {
	for len(values) > 1 {
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		split := partition(values, pivot, false)
		if split == 0 {
			if split = partition(values, pivot, true); n < split || split == 0 {
				return
			}
		}
		if n < split {
			values = values[:split]
		} else {
			values, n = values[split:], n-split
		}
	}
}

// partition moves the values below pivot, and on request those equal to it, to the front, and counts them.
// It swaps whatever it finds, which costs less than a branch that goes each way at random.
func partition[T cmp.Ordered](values []T, pivot T, equal bool) (front int) {
	for i, v := range values {
		values[i], values[front] = values[front], v
		if equal && v == pivot {
			front++
		}
		front += oneIf(v < pivot)
	}
	return front
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// quantile reorders values.
func quantile(values []float64, q float64) float64 {
	n := int(q * float64(len(values)-1))
	selectNth(values, n)
	return values[n]
}
