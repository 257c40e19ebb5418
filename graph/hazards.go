package graph

import (
	"slices"

	"github.com/gosycl/gosycl/graph/plan"
)

// dag is the graph that the planner gets. Its vertices are the nodes, and joins between them.
type dag struct {
	edges []plan.Edge
	// nodeOf gives the node of each vertex, or none for a join.
	nodeOf []int32
}

// hazards turns accesses into edges, in the order of the nodes.
//
// Each allocation has a segment tree over the bounds of its views. An access is filed under the few cells that
// make up its range, and conflicts only with what is filed under their ancestors and descendants. Where many
// vertices are to be waited for, one join stands for them from then on. So n accesses through v different
// views cost O(n log v) time and edges, where pairing readers with writers would cost n².
type hazards struct {
	dag
	// links holds the lists of all the sets. Index 0 ends a list.
	links []link
	// needs are the vertices that the next node comes after, and wanted is, for each vertex, the
	// latest round in which it was among them.
	needs, wanted []int32
	round         int32
}

type link struct{ vertex, next int32 }

type set struct{ head, size int32 }

// maxDirect is the largest set that is waited for without a join.
const maxDirect = 4

// A cell has sets for what readers wait for, and for what writers wait for.
const (
	ofWrites = iota
	ofAll
)

type cell struct {
	// whole has the accesses filed here, and below those filed under descendants.
	whole, below [2]set
}

// tree covers the intervals between neighbouring bounds.
type tree struct {
	bounds []int
	cells  []cell
}

// note takes the bounds of an access to come.
func (t *tree) note(low, high int) {
	if n := len(t.bounds); n == 0 || t.bounds[n-2] != low || t.bounds[n-1] != high {
		t.bounds = append(t.bounds, low, high)
	}
}

// grow makes the cells, once all bounds are noted.
func (t *tree) grow() {
	slices.Sort(t.bounds)
	t.bounds = slices.Compact(t.bounds)
	t.cells = make([]cell, max(0, 2*len(t.bounds)-3))
}

// visit calls f for the cells that make up the bytes from low to high, as covered, and for their ancestors.
func (t *tree) visit(low, high int, f func(c *cell, covered bool)) {
	t.descend(0, 0, len(t.bounds)-1, low, high, f)
}

func (t *tree) descend(i, first, last, low, high int, f func(*cell, bool)) {
	if high <= t.bounds[first] || t.bounds[last] <= low {
		return
	}
	covered := low <= t.bounds[first] && t.bounds[last] <= high
	f(&t.cells[i], covered)
	if middle := (first + last) / 2; !covered {
		t.descend(i+1, first, middle, low, high, f)
		t.descend(i+2*(middle-first), middle, last, low, high, f)
	}
}

func newHazards(nodes int) *hazards {
	return &hazards{
		dag:   dag{edges: make([]plan.Edge, 0, 2*nodes), nodeOf: make([]int32, 0, nodes)},
		links: make([]link, 1), wanted: make([]int32, 0, nodes), round: 1,
	}
}

// need makes the next node wait for the earlier accesses that conflict with a.
func (h *hazards) need(t *tree, a access) {
	which := ofAll
	if a.mode == reads {
		which = ofWrites
	}
	t.visit(a.Low, a.High, func(c *cell, covered bool) {
		h.needSet(&c.whole[which])
		if covered {
			h.needSet(&c.below[which])
		}
	})
}

func (h *hazards) needSet(s *set) {
	if s.size > maxDirect {
		join := h.vertex(none)
		for l := s.head; l != 0; l = h.links[l].next {
			h.edges = append(h.edges, plan.Edge{From: int(h.links[l].vertex), To: int(join)})
		}
		*s = set{}
		h.insert(s, join)
	}
	for l := s.head; l != 0; l = h.links[l].next {
		if v := h.links[l].vertex; h.wanted[v] != h.round {
			h.wanted[v], h.needs = h.round, append(h.needs, v)
		}
	}
}

func (h *hazards) vertex(node int32) int32 {
	h.nodeOf, h.wanted = append(h.nodeOf, node), append(h.wanted, 0)
	return int32(len(h.nodeOf) - 1)
}

// add gives a node its vertex, after all that it needs.
func (h *hazards) add(node int32) int32 {
	v := h.vertex(node)
	for _, before := range h.needs {
		h.edges = append(h.edges, plan.Edge{From: int(before), To: int(v)})
	}
	h.needs = h.needs[:0]
	h.round++
	return v
}

// file records an access of the latest vertex, for later nodes to find.
func (h *hazards) file(t *tree, a access, vertex int32) {
	t.visit(a.Low, a.High, func(c *cell, covered bool) {
		sets := &c.below
		if covered {
			sets = &c.whole
			if a.mode != reads {
				*c = cell{} // the vertex comes after all that was here
			}
		}
		h.insert(&sets[ofAll], vertex)
		if a.mode != reads {
			h.insert(&sets[ofWrites], vertex)
		}
	})
}

func (h *hazards) insert(s *set, vertex int32) {
	if s.head == 0 || h.links[s.head].vertex != vertex {
		h.links = append(h.links, link{vertex, s.head})
		s.head, s.size = int32(len(h.links)-1), s.size+1
	}
}
