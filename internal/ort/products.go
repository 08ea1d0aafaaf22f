//go:build cgo && unix

package ort

import (
	"github.com/pointmsd/pointmsd/export"
	"github.com/pointmsd/pointmsd/internal/kernel"
)

// productOperators give ONNX Runtime the matrix products of the Go engine. Its own have no bfloat16,
// and in bytes take one scale for a whole input, which is coarser than one for each row.
func productOperators() (operators []operator) {
	for _, p := range []kernel.Precision{kernel.FP32, kernel.BF16, kernel.INT8} {
		operators = append(operators,
			operator{export.Scan.In(p), 5, 2, prepareScan(p)},
			operator{export.Linear.In(p), 2, 1, func(weights []tensor) node { return prepareLinear(p, weights[0], false) }},
			operator{export.Dense.In(p), 2, 1, func(weights []tensor) node { return prepareLinear(p, weights[0], true) }},
			operator{export.LinearMax.In(p), 1, 1, func(weights []tensor) node { return prepareLinearMax(p, weights[0]) }},
			operator{export.DenseMax.In(p), 2, 2, func(weights []tensor) node { return prepareDenseMax(p, weights) }})
	}
	return operators
}

func prepareLinear(p kernel.Precision, weight tensor, rectify bool) node {
	m, in, out := kernel.Unpack(p, weight.data)
	return node{width: int64(out), forward: func(y tensor, values []tensor, w workspace) {
		add := kernel.Addend{Rows: values[1].data, Every: len(y.data) / len(values[1].data), Rectify: rectify}
		for rows := len(y.data) / out; add.Skip < rows; add.Skip += kernel.ChunkRows {
			m.Mul(y.data[add.Skip*out:], values[0].data[add.Skip*in:min(add.Skip+kernel.ChunkRows, rows)*in], add, w.scratch)
		}
	}}
}

func prepareLinearMax(p kernel.Precision, weight tensor) node {
	m, in, out := kernel.Unpack(p, weight.data)
	return pooling(in, out, func(best, x []float32, _ kernel.Addend, scratch *kernel.Scratch) { m.MulMax(best, nil, x, scratch) })
}

func prepareDenseMax(p kernel.Precision, weights []tensor) node {
	first, in, _ := kernel.Unpack(p, weights[0].data)
	second, _, out := kernel.Unpack(p, weights[1].data)
	return pooling(in, out, func(best, x []float32, add kernel.Addend, scratch *kernel.Scratch) {
		second.MulMaxOf(best, x, first, add, scratch)
	})
}

// pooling takes a few runs of rows at a time. The last value, if there are two, has a row to add to each run.
func pooling(in, out int, pool func(best, x []float32, add kernel.Addend, scratch *kernel.Scratch)) node {
	return node{width: int64(out), pooled: true, forward: func(y tensor, values []tensor, w workspace) {
		runs, length := len(y.data)/out, int(values[0].shape[len(y.shape)-1])
		for from, step := 0, max(kernel.ChunkRows/length, 1); from < runs; from += step {
			to := min(from+step, runs)
			add := kernel.Addend{Rows: values[len(values)-1].data, Every: length, Skip: from * length, Rectify: true}
			pool(y.data[from*out:to*out], values[0].data[from*length*in:to*length*in], add, w.scratch)
		}
	}}
}
