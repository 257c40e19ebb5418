package pattern

import (
	"slices"

	"github.com/gosycl/gosycl/graph/plan"
)

// Program is a list of kernel launches on temporary buffers. Each buffer is written by one step, is read by
// later ones, and is freed after the last of them. Weights live outside the graph and are left out.
type Program struct {
	Sizes []int64 // of the buffers, in bytes; all are multiples of 4
	Steps []Step
}

// Step is one launch. It names buffers by their index in Program.Sizes.
type Step struct {
	Reads []int
	Write int
}

// op adds a step that computes so many float32 values from reads, and returns their buffer.
func (p *Program) op(floats int, reads ...int) int {
	p.Sizes = append(p.Sizes, 4*int64(floats))
	p.Steps = append(p.Steps, Step{Reads: slices.Clone(reads), Write: len(p.Sizes) - 1})
	return len(p.Sizes) - 1
}

// like adds a step whose result is as large as its first operand.
func (p *Program) like(reads ...int) int { return p.op(int(p.Sizes[reads[0]]/4), reads...) }

// Dataflow returns the graph in which a step waits only for the steps that wrote its operands. Node i is step i.
func (p *Program) Dataflow() plan.Graph {
	g := plan.Graph{Nodes: len(p.Steps), Allocations: make([]plan.Allocation, len(p.Sizes))}
	for i, s := range p.Steps {
		g.Allocations[s.Write] = plan.Allocation{Size: p.Sizes[s.Write], Uses: []int{i}}
		for _, b := range s.Reads {
			a := &g.Allocations[b]
			a.Uses = append(a.Uses, i)
			g.Edges = append(g.Edges, plan.Edge{From: a.Uses[0], To: i})
		}
	}
	return g
}

// InOrder returns the graph that recording an in-order queue gives: each step waits for the one before.
func (p *Program) InOrder() plan.Graph {
	g := p.Dataflow()
	for i := 1; i < g.Nodes; i++ {
		g.Edges = append(g.Edges, plan.Edge{From: i - 1, To: i})
	}
	return g
}
