package export

import (
	"fmt"

	"github.com/pointmsd/pointmsd/internal/kernel"
	"github.com/pointmsd/pointmsd/internal/nn"
)

// Product is one of the ops of [nn.Ops] that multiply by a weight, as a family of operators of [Domain].
// Their inputs are x, what to add (but for LinearMax), and the weights as [kernel.Pack] lays them out.
type Product string

// The products.
const (
	Linear    Product = "Linear"
	Dense     Product = "Dense"
	LinearMax Product = "LinearMax"
	DenseMax  Product = "DenseMax"
	// Scan is no product, but [SelectiveScan] as exact as the products around it need.
	Scan Product = SelectiveScan
)

// In names the operator for a precision.
func (p Product) In(precision kernel.Precision) string { return fmt.Sprint(p, "_", precision) }

func (g *graph) Linear(x nn.Value, weight *nn.Param, add nn.Value) nn.Value {
	if g.Products != "" {
		return g.product(Linear, x, weight, add)
	}
	out, in := weight.Shape[0], weight.Shape[1]
	product := Tensor{g.apply("MatMul", name(x), g.floats(weight.Name, transposed(weight), in, out)), tensor(x).Axes, out}
	if add == nil {
		return product
	}
	if axes := len(tensor(add).Axes); axes > 0 && axes < len(product.Axes) {
		add = like(product, g.unsqueeze(name(add), -2))
	}
	return g.Add(product, add)
}

func (g *graph) Dense(x nn.Value, weight *nn.Param, add nn.Value, norm *nn.BatchNorm) nn.Value {
	if norm != nil {
		panic("export: a batch norm was not folded")
	}
	if g.Products != "" {
		return g.product(Dense, x, weight, add)
	}
	y := g.Linear(x, weight, add)
	return like(y, g.apply("Relu", name(y)))
}

// LinearMax adds the bias after pooling, to fewer rows.
func (g *graph) LinearMax(x nn.Value, weight, bias *nn.Param) nn.Value {
	if axes := tensor(x).Axes; g.Products != "" {
		return g.Add(g.custom(LinearMax.In(g.Products), axes[:len(axes)-1], weight.Shape[0], name(x), g.packed(weight)), g.Weight(bias))
	}
	return g.Add(g.Max(g.Linear(x, weight, nil)), g.Weight(bias))
}

func (g *graph) DenseMax(x nn.Value, first *nn.Param, add nn.Value, norm *nn.BatchNorm, second, bias *nn.Param) nn.Value {
	if axes := tensor(x).Axes; g.Products != "" && norm == nil {
		best := g.custom(DenseMax.In(g.Products), axes[:len(axes)-1], second.Shape[0], name(x), name(add), g.packed(first), g.packed(second))
		return g.Add(best, g.Weight(bias))
	}
	return g.LinearMax(g.Dense(x, first, add, norm), second, bias)
}

// packed adds a weight in the form that the product reads. In bytes, that leaves ONNX Runtime a quarter as much to load.
func (g *graph) packed(weight *nn.Param) string {
	words := kernel.Pack(g.Products, weight.Data, weight.Shape[1], weight.Shape[0])
	return g.floats(weight.Name, words, len(words))
}

func (g *graph) product(op Product, x nn.Value, weight *nn.Param, add nn.Value) Tensor {
	out := weight.Shape[0]
	if add == nil {
		add = Tensor{Name: g.floats(fmt.Sprint("zeros", out), make([]float32, out), out)}
	}
	return g.custom(op.In(g.Products), tensor(x).Axes, out, name(x), name(add), g.packed(weight))
}
