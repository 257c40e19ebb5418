package plan

import "slices"

// Graph is what there is to plan. Its nodes are the numbers from 0 to Nodes-1, in the order of addition.
type Graph struct {
	Nodes       int
	Edges       []Edge // in any order; repeats do no harm
	Allocations []Allocation
}

// Edge says that node From ends before node To starts.
type Edge struct{ From, To int }

// Allocation is a piece of memory that the graph owns.
//
// Its uses alone decide its lifetime. Alloc and Free touch no bytes: every use is checked to lie between
// them, and they stand in for the uses if there are none. List either in Uses too if it does touch the
// bytes, as an alloc node that fills them with zeros does.
type Allocation struct {
	Size        int64  // in bytes
	Uses        []int  // the nodes that read or write it, in any order; repeats do no harm
	Alloc, Free Marker // optional
}

// Marker is a node or, as the zero value, none.
type Marker struct {
	node int
	set  bool
}

// At returns the Marker for a node.
func At(node int) Marker { return Marker{node, true} }

// Node returns the node, and whether there is one.
func (m Marker) Node() (node int, ok bool) { return m.node, m.set }

// Limits are the device's rules for memory. The zero value has none.
type Limits struct {
	Alignment int64 // offsets are multiples of it, and sizes are rounded up to it
	MaxArena  int64 // the device's largest allocation; at least Alignment
}

// None stands for an index where there is none.
const None = -1

// Place is where an allocation lies.
type Place struct {
	Arena  int   // an index into Plan.Arenas; None for an allocation that has no bytes or no node
	Offset int64 // in bytes, from the start of the arena
}

// Plan is a layout that is safe for every schedule that respects the edges.
type Plan struct {
	// Order has every node once, after its predecessors. Of the nodes that are ready, the one added first
	// comes next.
	Order []int
	// Arenas are the sizes of the buffers to allocate. None is empty.
	Arenas []int64
	// Places has one entry for each of Graph.Allocations.
	Places []Place
	// Bytes is the sum of Arenas.
	Bytes int64
	// LowerBound is the peak of live bytes when the nodes run one by one in Order. No plan is smaller. With
	// parallel branches the best plan can be far larger, since it must allow for every schedule.
	LowerBound int64
}

// New plans g. It neither changes nor keeps g, and equal inputs give equal plans. Every error is an *Error.
func New(g Graph, limits Limits) (*Plan, error) {
	if err := checkInput(g, limits); err != nil {
		return nil, err
	}
	d, err := newDAG(g)
	if err != nil {
		return nil, err
	}
	p := &Plan{Order: make([]int, g.Nodes), Places: slices.Repeat([]Place{{Arena: None}}, len(g.Allocations))}
	for i, v := range d.order {
		p.Order[i] = int(v)
	}
	if len(g.Allocations) == 0 {
		return p, nil
	}
	r := newReach(d)
	if err := checkMarkers(g, r); err != nil {
		return nil, err
	}
	pr := newProblem(g, limits, d, r)
	p.LowerBound = pr.peak()
	for i, offset := range pr.solve(p.LowerBound) {
		b := &pr.blocks[i]
		at := Place{Arena: int(offset / pr.arena), Offset: offset % pr.arena}
		for len(p.Arenas) <= at.Arena {
			p.Arenas = append(p.Arenas, 0)
		}
		p.Arenas[at.Arena] = max(p.Arenas[at.Arena], at.Offset+max(b.size, g.Allocations[b.index].Size))
		p.Places[b.index] = at
	}
	for _, size := range p.Arenas {
		p.Bytes += size
	}
	return p, nil
}
