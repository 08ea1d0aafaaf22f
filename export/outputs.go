package export

import (
	"slices"

	"github.com/pointmsd/pointmsd/internal/nn"
)

// finish gives the network's values their outputs' names. The nodes that only the outputs
// for each point need go into a branch, which a caller that passes no points skips.
func (g *graph) finish(outputs []Tensor, values map[string]nn.Value) {
	var perPoint []Tensor
	wanted := map[string]bool{}
	for _, t := range outputs {
		if slices.Contains(t.Axes, PointAxis) {
			perPoint = append(perPoint, t)
			continue
		}
		g.nodes = append(g.nodes, node{op: "Identity", inputs: []string{name(values[t.Name])}, outputs: []string{t.Name}})
		wanted[t.Name] = true
	}
	if perPoint == nil {
		return
	}

	first := g.moveAhead(wanted)
	var names, computed, empty []string
	for _, t := range perPoint {
		names, computed = append(names, t.Name), append(computed, name(values[t.Name]))
	}
	weights := g.takeConstants(g.nodes[first:], wanted)
	some := append(g.subgraph(first, nil, computed), weights...)
	for _, t := range perPoint {
		// [B, 0, 3] times any [3, C] is the [B, 0, C] that is due.
		empty = append(empty, g.apply("MatMul", Points, g.floats(g.name("zeros"), make([]float32, 3*t.Columns), 3, t.Columns)))
	}
	none := g.subgraph(first, nil, empty)
	anyPoints := g.node("Cast", []string{g.apply("Size", Points)}, intAttribute("to", dataBool))
	branches := message{}.nested(nodeAttribute, graphAttribute("then_branch", some), graphAttribute("else_branch", none))
	g.nodes = append(g.nodes, node{"If", []string{anyPoints}, names, branches})
}

// takeConstants removes and returns the constants that nodes use, but for the shared ones.
// ONNX Runtime 1.26 tells a custom operator in a branch only of that branch's own.
func (g *graph) takeConstants(nodes []node, shared map[string]bool) (taken message) {
	g.constants = slices.DeleteFunc(g.constants, func(c constant) bool {
		own := !shared[c.name] && slices.ContainsFunc(nodes, func(n node) bool { return slices.Contains(n.inputs, c.name) })
		if own {
			taken = append(taken, c.encoded...)
		}
		return own
	})
	return taken
}

// moveAhead puts the nodes that the wanted values depend on before all others, and counts them.
func (g *graph) moveAhead(wanted map[string]bool) int {
	var others, needed []node
	for _, n := range slices.Backward(g.nodes) {
		if !slices.ContainsFunc(n.outputs, func(name string) bool { return wanted[name] }) {
			others = append(others, n)
			continue
		}
		needed = append(needed, n)
		for _, name := range n.inputs {
			wanted[name] = true
		}
	}
	g.nodes = append(others, needed...)
	slices.Reverse(g.nodes)
	return len(needed)
}
