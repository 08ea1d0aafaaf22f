package nn

import (
	"math/rand/v2"
	"reflect"
	"strconv"
	"sync"

	"github.com/pointmsd/pointmsd/internal/kernel"
)

// Role says how training treats a parameter.
type Role int

// The roles.
const (
	Decayed   Role = iota // learned, with weight decay
	Undecayed             // learned, without
	Statistic             // measured
)

// Param is a named array of weights. Graphs may read it concurrently.
type Param struct {
	Name  string
	Shape []int
	Role  Role
	// Initial draws element i of an untrained model.
	Initial func(rng *rand.Rand, i int) float64
	// Data is nil until Initialize or a file fills it. Call Changed after writing to it.
	Data []float32
	// Grad sums the gradient. While it is nil, the parameter is frozen.
	Grad []float32

	mu     sync.Mutex
	packed map[layout]*kernel.Matrix
	scan   *kernel.Scan
}

// layout names one of the forms in which products read a weight.
type layout struct {
	precision  kernel.Precision
	transposed bool
}

// Size counts the elements of the parameter's shape.
func (p *Param) Size() int { return product(p.Shape) }

// Initialize fills the parameter with its initial values.
func (p *Param) Initialize(rng *rand.Rand) {
	p.Data = make([]float32, p.Size())
	for i := range p.Data {
		p.Data[i] = float32(p.Initial(rng, i))
	}
}

// Changed brings the forms that were derived from Data up to date, while Data is still in the cache.
func (p *Param) Changed(scratch *kernel.Scratch) {
	p.scan = nil
	for form, m := range p.packed {
		p.pack(m, form, scratch)
	}
}

func (p *Param) pack(m *kernel.Matrix, form layout, scratch *kernel.Scratch) {
	if form.transposed {
		m.Resize(form.precision, p.Shape[1], p.Shape[0])
		m.SetColumns(p.Data, scratch)
	} else {
		m.Resize(form.precision, p.Shape[0], p.Shape[1])
		m.SetRows(0, p.Data, scratch)
	}
}

func (p *Param) matrix(form layout) *kernel.Matrix {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.packed == nil {
		p.packed = map[layout]*kernel.Matrix{}
	}
	if p.packed[form] == nil {
		p.packed[form] = new(kernel.Matrix)
		p.pack(p.packed[form], form, new(kernel.Scratch))
	}
	return p.packed[form]
}

func (p *Param) scanWith(skip *Param) *kernel.Scan {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.scan == nil {
		p.scan = kernel.NewScan(p.Data, skip.Data)
	}
	return p.scan
}

func (p *Param) learns() bool { return p != nil && p.Grad != nil }

// addGrad adds to the gradient, unless the parameter is frozen.
func (p *Param) addGrad(grad []float32) {
	if p.learns() {
		kernel.Add(p.Grad, p.Grad, grad)
	}
}

// Collect returns the parameters under a layer's fields that are tagged `weight:"name"`,
// in order, and names each by its path, such as "encoder.blocks.3.norm.gain".
func Collect[Layer any](prefix string, layer *Layer) []*Param {
	return collect(nil, prefix, reflect.ValueOf(layer))
}

func collect(params []*Param, path string, v reflect.Value) []*Param {
	child := func(name string) string {
		if path == "" {
			return name
		}
		return path + "." + name
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return params
		}
		p, ok := reflect.TypeAssert[*Param](v)
		if !ok {
			return collect(params, path, v.Elem())
		}
		if p.Name == "" {
			p.Name = path
		}
		return append(params, p)
	case reflect.Slice:
		for i := range v.Len() {
			params = collect(params, child(strconv.Itoa(i)), v.Index(i))
		}
	default:
		for field, value := range v.Fields() {
			if name, ok := field.Tag.Lookup("weight"); ok {
				params = collect(params, child(name), value)
			}
		}
	}
	return params
}
