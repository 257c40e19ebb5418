package plan

import (
	"fmt"
	"slices"
)

const (
	maxCount = 1 << 30 // of nodes, edges or allocations, so that indices fit in 32 bits
	maxBytes = 1 << 60 // of all allocations together, so that no offset overflows
)

func checkInput(g Graph, limits Limits) error {
	invalid := func(format string, args ...any) error {
		return &Error{Node: None, Allocation: None, Err: fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))}
	}
	if limits.Alignment < 0 || limits.Alignment > maxBytes || (limits.MaxArena != 0 && limits.MaxArena < limits.Alignment) {
		return invalid("alignment %d with a largest allocation of %d", limits.Alignment, limits.MaxArena)
	}
	if g.Nodes < 0 || max(g.Nodes, len(g.Edges), len(g.Allocations)) > maxCount {
		return invalid("%d nodes, %d edges and %d allocations; each must be from 0 to %d",
			g.Nodes, len(g.Edges), len(g.Allocations), maxCount)
	}
	missing := func(v int) bool { return v < 0 || v >= g.Nodes }
	for _, e := range g.Edges {
		if missing(e.From) || missing(e.To) {
			return invalid("edge from %d to %d in a graph of %d nodes", e.From, e.To, g.Nodes)
		}
	}
	var total int64
	for i, a := range g.Allocations {
		fail := func(err error) error { return &Error{Node: a.owner(), Allocation: i, Err: err} }
		switch {
		case slices.ContainsFunc(a.Uses, missing) || slices.ContainsFunc(a.markers(), missing):
			return &Error{Node: None, Allocation: i, Err: fmt.Errorf("%w: it names a node that is not among the graph's %d", ErrInvalid, g.Nodes)}
		case a.Size < 0:
			return fail(fmt.Errorf("%w: size %d", ErrInvalid, a.Size))
		case limits.MaxArena > 0 && a.Size > limits.MaxArena:
			return fail(fmt.Errorf("%d bytes is %w, %d bytes", a.Size, ErrTooLarge, limits.MaxArena))
		case a.Size > maxBytes || total+limits.round(a.Size) > maxBytes:
			return fail(fmt.Errorf("%w: %d bytes more take the allocations past 2^60 bytes", ErrOverflow, a.Size))
		}
		total += limits.round(a.Size)
	}
	return nil
}

func (l Limits) round(size int64) int64 {
	unit := max(l.Alignment, 1)
	return (size + unit - 1) / unit * unit
}

// markers returns the alloc and free nodes that a has.
func (a *Allocation) markers() []int {
	nodes := make([]int, 0, 2)
	if a.Alloc.set {
		nodes = append(nodes, a.Alloc.node)
	}
	if a.Free.set {
		nodes = append(nodes, a.Free.node)
	}
	return nodes
}

// owner returns the node that stands for a in an error.
func (a *Allocation) owner() int {
	switch {
	case a.Alloc.set:
		return a.Alloc.node
	case len(a.Uses) > 0:
		return slices.Min(a.Uses)
	case a.Free.set:
		return a.Free.node
	}
	return None
}
