package export

import (
	"strconv"

	"github.com/pointmsd/pointmsd/internal/nn"
)

// graph collects the parts of an ONNX graph. It implements [nn.Ops].
type graph struct {
	Options
	count  int // of names given out
	nodes  []node
	shapes message
	// constants stay apart until the file is joined, so that weights are copied once.
	constants []constant
	written   map[string]bool
}

func newGraph(options Options) *graph { return &graph{Options: options, written: map[string]bool{}} }

// pieces encodes a finished graph.
func (g *graph) pieces(inputs, outputs []Tensor) []message {
	pieces := []message{encode("point_msd", g.nodes)}
	for _, c := range g.constants {
		pieces = append(pieces, c.encoded)
	}
	var ports message
	for _, t := range inputs {
		ports = ports.nested(graphInput, valueInfo(t))
	}
	for _, t := range outputs {
		ports = ports.nested(graphOutput, valueInfo(t))
	}
	return append(pieces, ports, g.shapes)
}

// constant is an encoded initializer.
type constant struct {
	name    string
	encoded message
}

// node is one use of an operator. extras holds its encoded attributes and domain.
type node struct {
	op              string
	inputs, outputs []string
	extras          message
}

// encode returns the start of a graph that runs nodes in order.
func encode(name string, nodes []node) (m message) {
	for _, n := range nodes {
		fields := message{}.texts(nodeInput, n.inputs...).texts(nodeOutput, n.outputs...).texts(nodeOpType, n.op)
		m = m.nested(graphNode, append(fields, n.extras...))
	}
	return m.texts(graphName, name)
}

// subgraph takes the nodes from position first on out of g, and returns them as the body of a Scan or an If.
// They may use any value of g besides inputs.
func (g *graph) subgraph(first int, inputs, outputs []string) message {
	body := encode(g.name("body"), g.nodes[first:])
	g.nodes = g.nodes[:first]
	for _, name := range inputs {
		body = body.nested(graphInput, declare(name, nil))
	}
	for _, name := range outputs {
		body = body.nested(graphOutput, declare(name, nil))
	}
	return body
}

func (g *graph) name(prefix string) string {
	g.count++
	return prefix + "_" + strconv.Itoa(g.count)
}

// node adds a standard operator with one output, and returns the output's name.
func (g *graph) node(op string, inputs []string, attributes ...message) string {
	return g.nodeWith(1, op, inputs, attributes...)[0]
}

// nodeWith adds a standard operator with n outputs.
func (g *graph) nodeWith(n int, op string, inputs []string, attributes ...message) []string {
	outputs := make([]string, n)
	for i := range outputs {
		outputs[i] = g.name(op)
	}
	g.nodes = append(g.nodes, node{op, inputs, outputs, message{}.nested(nodeAttribute, attributes...)})
	return outputs
}

// apply adds a standard operator that has no attributes.
func (g *graph) apply(op string, inputs ...string) string { return g.node(op, inputs) }

// custom adds an operator of [Domain], with an output of the given shape.
func (g *graph) custom(op string, axes []string, width int, inputs ...string) Tensor {
	out := Tensor{g.name(op), axes, width}
	g.nodes = append(g.nodes, node{op, inputs, []string{out.Name}, message{}.texts(nodeDomain, Domain)})
	g.shapes = g.shapes.nested(graphValueInfo, valueInfo(out))
	return out
}

// floats adds a constant, unless the graph has one of that name.
func (g *graph) floats(name string, data []float32, shape ...int) string {
	if !g.written[name] {
		g.written[name] = true
		g.constants = append(g.constants, constant{name, floatInitializer(name, data, shape...)})
	}
	return name
}

func (g *graph) param(p *nn.Param) string { return g.floats(p.Name, p.Data, p.Shape...) }

func (g *graph) scalar(v float32) string { return g.floats(g.name("scalar"), []float32{v}) }

func (g *graph) ints(values ...int) string {
	name := g.name("ints")
	g.constants = append(g.constants, constant{name, intInitializer(name, values)})
	return name
}

// unsqueeze gives x a new axis of length 1.
func (g *graph) unsqueeze(x string, axis int) string { return g.apply("Unsqueeze", x, g.ints(axis)) }

// transposed returns the data of the matrix p, column after column.
func transposed(p *nn.Param) []float32 {
	const band = 16 // rows moved together, to fill a cache line of the result
	rows, columns := p.Shape[0], p.Shape[1]
	out := make([]float32, len(p.Data))
	for top := 0; top < rows; top += band {
		for c := range columns {
			for r := top; r < min(top+band, rows); r++ {
				out[c*rows+r] = p.Data[r*columns+c]
			}
		}
	}
	return out
}
