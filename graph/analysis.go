package graph

import (
	"fmt"
	"slices"

	"github.com/gosycl/gosycl/graph/plan"
	"github.com/gosycl/gosycl/internal/core"
)

// analysis is all that follows from how the nodes use memory.
type analysis struct {
	dag
	// allocations are the graph's own, in terms of vertices. indexOf finds them.
	allocations []plan.Allocation
	indexOf     map[core.Memory]int
	// clears are in the order of their nodes.
	clears []clearing
}

// clearing is some bytes of a zeroed buffer that a node is the first to touch. Clearing them just before that
// node, and not at the alloc node, keeps the buffer's life as short as it would be without.
type clearing struct {
	node int32
	core.Extent
}

// tracked is an allocation during the analysis.
type tracked struct {
	tree
	// alloc and free are the nodes that have been met so far, for a buffer of the graph.
	alloc, free int32
	// untouched leads from each interval of a zeroed buffer to the next that no node has touched.
	untouched []int32
}

func analyse(c *content) (*analysis, error) {
	memories := survey(c)
	a := &analysis{indexOf: map[core.Memory]int{}}
	h := newHazards(len(c.nodes))
	vertexOf := make([]int32, len(c.nodes))
	var list []access
	for index := range c.nodes {
		i := int32(index)
		list = c.nodes[i].accesses(list[:0])
		for _, use := range list {
			if use.planned {
				if err := memories[use.Memory].admit(c, i); err != nil {
					return nil, c.errorAt(i, err)
				}
			}
		}
		list = a.clearFirstUses(memories, i, list)
		for _, use := range list {
			if use.Low < use.High {
				h.need(&memories[use.Memory].tree, use)
			}
		}
		vertexOf[i] = h.add(i)
		for _, use := range list {
			if use.Low < use.High {
				h.file(&memories[use.Memory].tree, use, vertexOf[i])
			}
			if use.planned {
				a.noteUse(c.nodes[i].kind, use, int(vertexOf[i]))
			}
		}
	}
	a.dag = h.dag
	a.edges = slices.Grow(a.edges, len(c.edges))
	for _, e := range c.edges {
		a.edges = append(a.edges, plan.Edge{From: int(vertexOf[e.from]), To: int(vertexOf[e.to])})
	}
	return a, nil
}

// survey finds each allocation, and the bounds at which the nodes divide it.
func survey(c *content) map[core.Memory]*tracked {
	memories := map[core.Memory]*tracked{}
	var list []access
	for i := range c.nodes {
		list = c.nodes[i].accesses(list[:0])
		for _, use := range list {
			m := memories[use.Memory]
			if m == nil {
				m = &tracked{alloc: none, free: none}
				memories[use.Memory] = m
			}
			m.note(use.Low, use.High)
		}
	}
	for _, m := range memories {
		m.grow()
	}
	return memories
}

// admit checks that node i may use a planned buffer, and follows the buffer's life.
func (m *tracked) admit(c *content, i int32) error {
	switch n := &c.nodes[i]; {
	case n.kind == kindAlloc:
		m.alloc = i
		if n.zeroed {
			m.untouched = make([]int32, len(m.bounds))
			for j := range m.untouched {
				m.untouched[j] = int32(j)
			}
		}
	case m.alloc == none:
		return ErrOutsideGraph
	case m.free != none:
		return fmt.Errorf("%w: %s ended the buffer of %s", ErrUseAfterFree, c.describe(m.free), c.describe(m.alloc))
	case n.kind == kindFree:
		m.free = i
	}
	return nil
}

// clearFirstUses finds what node i has to clear, and adds that to its accesses.
func (a *analysis) clearFirstUses(memories map[core.Memory]*tracked, i int32, list []access) []access {
	for _, use := range list {
		m := memories[use.Memory]
		if m.untouched == nil || use.mode == marks {
			continue
		}
		first, _ := slices.BinarySearch(m.bounds, use.Low)
		for j := m.nextUntouched(int32(first)); m.bounds[j] < use.High; j = m.nextUntouched(j) {
			gap := core.Extent{Memory: use.Memory, Low: m.bounds[j]}
			for ; m.bounds[j] < use.High && m.untouched[j] == j; j++ {
				m.untouched[j] = j + 1
			}
			if gap.High = m.bounds[j]; use.mode != overwrites {
				a.clears, list = append(a.clears, clearing{i, gap}), append(list, access{gap, writes, true})
			}
		}
	}
	return list
}

func (m *tracked) nextUntouched(j int32) int32 {
	for m.untouched[j] != j {
		m.untouched[j] = m.untouched[m.untouched[j]]
		j = m.untouched[j]
	}
	return j
}

func (a *analysis) noteUse(k kind, use access, vertex int) {
	switch {
	case k == kindAlloc:
		a.indexOf[use.Memory] = len(a.allocations)
		a.allocations = append(a.allocations, plan.Allocation{Size: int64(use.High), Alloc: plan.At(vertex)})
	case use.Low == use.High:
	case k == kindFree:
		a.allocations[a.indexOf[use.Memory]].Free = plan.At(vertex)
	default:
		uses := &a.allocations[a.indexOf[use.Memory]].Uses
		if n := len(*uses); n == 0 || (*uses)[n-1] != vertex {
			*uses = append(*uses, vertex)
		}
	}
}

// plansLike reports whether the planner would be asked the same for both.
func (a *analysis) plansLike(b *analysis) bool {
	return slices.Equal(a.nodeOf, b.nodeOf) && slices.Equal(a.edges, b.edges) &&
		slices.EqualFunc(a.allocations, b.allocations, func(x, y plan.Allocation) bool { return slices.Equal(x.Uses, y.Uses) })
}

// levels returns, for each vertex, the most nodes that do work on a path to it. Vertices of one level that do
// work are therefore independent. The order is topological.
func (d *dag) levels(c *content, order []int) []int32 {
	levels := make([]int32, len(order))
	successors := d.successors()
	for _, v := range order {
		level := levels[v]
		if i := d.nodeOf[v]; i != none && (c.nodes[i].command != nil || c.nodes[i].host != nil) {
			level++
		}
		for _, w := range successors(v) {
			levels[w] = max(levels[w], level)
		}
	}
	return levels
}

// successors indexes the edges by where they start.
func (d *dag) successors() func(v int) []int32 {
	starts := make([]int32, len(d.nodeOf)+1)
	for _, e := range d.edges {
		starts[e.From]++
	}
	for v := range d.nodeOf {
		starts[v+1] += starts[v]
	}
	ends := make([]int32, len(d.edges))
	for _, e := range d.edges {
		starts[e.From]--
		ends[starts[e.From]] = int32(e.To)
	}
	return func(v int) []int32 { return ends[starts[v]:starts[v+1]] }
}
