package graph

import (
	"slices"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/kernelgen"
)

// maxChain bounds the maps of one kernel, and with that its registers and the time to build it.
const maxChain = 16

// chain is some maps over one length, with only alloc and free nodes between them. Any two views that they
// use are the same elements, or apart, or only read. So each element depends on no other index, and one
// work-item can take it through all the steps.
type chain struct {
	members []int32
	spec    kernelgen.Map
	// inputs are where the inputs of spec come from.
	inputs []argument
	// values holds what each view has at the end of the chain so far.
	values map[elements]kernelgen.Value
	kernel core.Generated
}

// argument is one of a node's.
type argument struct {
	node  int32
	index int
}

// elements are a view as a map sees it.
type elements struct {
	core.Extent
	kind kernelgen.Type
}

func elementsOf(c *core.Command, arg int) elements {
	return elements{c.Args[arg].View.Extent(), c.Generated.Params[arg].Type}
}

func (ch *chain) last() int32 { return ch.members[len(ch.members)-1] }

// findChains returns the chains of two maps or more.
//
// Memory orders nodes as they were added, and so do most edges. Making one node of neighbours cannot then
// make a cycle. Nodes that an edge passes in the other direction stay out.
func findChains(c *content) (chains []*chain) {
	if !slices.ContainsFunc(c.nodes, node.isMap) {
		return nil
	}
	backward := make([]int32, len(c.nodes)+1)
	for _, e := range c.edges {
		if e.from >= e.to {
			backward[e.to]++
			backward[e.from+1]--
		}
	}
	var open *chain
	passing := int32(0)
	for i, n := range c.nodes {
		switch passing += backward[i]; {
		case passing == 0 && n.buffer != nil:
		case passing > 0 || !n.isMap():
			open = nil
		default:
			if open == nil || !open.admits(c.nodes, n.command) {
				open = &chain{values: map[elements]kernelgen.Value{}}
			}
			if open.add(int32(i), n.command); len(open.members) == 2 {
				chains = append(chains, open)
			}
		}
	}
	return chains
}

func (n node) isMap() bool {
	return n.command != nil && n.command.Generated != nil && n.command.Generated.Map != nil && !n.command.Empty()
}

func (ch *chain) admits(nodes []node, c *core.Command) bool {
	params := c.Generated.Params
	if len(ch.members) == maxChain || len(ch.members)+len(ch.inputs)+len(params) > kernelgen.MaxOperands+1 ||
		c.Args[0].View.Len() != nodes[ch.last()].command.Args[0].View.Len() {
		return false
	}
	for arg, p := range params {
		if p.Scalar {
			continue
		}
		e := elementsOf(c, arg)
		for other, value := range ch.values {
			overlap := e.Memory == other.Memory && e.Low < other.High && other.Low < e.High
			if overlap && e != other && (arg == 0 || value.OfStep) {
				return false
			}
		}
	}
	return true
}

// add appends a map of one step, whose argument 0 is its output.
func (ch *chain) add(i int32, c *core.Command) {
	m := c.Generated.Map
	step := kernelgen.Step{Expr: m.Steps[0].Expr, Type: m.Steps[0].Type}
	for j, p := range m.Inputs {
		value, known := kernelgen.Value{}, false
		if !p.Scalar {
			value, known = ch.values[elementsOf(c, 1+j)]
		}
		if !known {
			value = kernelgen.Value{Index: len(ch.inputs)}
			ch.inputs, ch.spec.Inputs = append(ch.inputs, argument{i, 1 + j}), append(ch.spec.Inputs, p)
		}
		if !p.Scalar {
			ch.values[elementsOf(c, 1+j)] = value
		}
		step.Operands = append(step.Operands, value)
	}
	ch.values[elementsOf(c, 0)] = kernelgen.Value{OfStep: true, Index: len(ch.members)}
	ch.members, ch.spec.Steps = append(ch.members, i), append(ch.spec.Steps, step)
}

// chooseOutputs stores the final value of each view, unless it is in a buffer of the graph that no later node uses.
func (ch *chain) chooseOutputs(nodes []node, lastUse map[core.Memory]int32) {
	for step, i := range ch.members {
		e := elementsOf(nodes[i].command, 0)
		last, planned := lastUse[e.Memory]
		if ch.values[e].Index == step && (!planned || last > ch.last()) {
			ch.spec.Outputs = append(ch.spec.Outputs, step)
		}
	}
	if len(ch.spec.Outputs) == 0 { // a kernel needs one
		ch.spec.Outputs = []int{len(ch.members) - 1}
	}
}

func (ch *chain) operands(nodes []node) (operands []core.Operand) {
	for _, step := range ch.spec.Outputs {
		operands = append(operands, nodes[ch.members[step]].command.Operand(0))
	}
	for _, a := range ch.inputs {
		operands = append(operands, nodes[a.node].command.Operand(a.index))
	}
	return operands
}

// command returns the launch of the chain's kernel, with the arguments that the nodes have.
func (ch *chain) command(nodes []node) *core.Command {
	return ch.kernel.Command(ch.operands(nodes), nodes[ch.last()].command.Args[0].View.Len())
}
