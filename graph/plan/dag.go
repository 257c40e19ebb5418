package plan

import (
	"cmp"
	"container/heap"
	"slices"
)

// adjacency holds a list of numbers for each key.
type adjacency struct {
	start []int
	items []int32
}

// group builds the lists from the pairs that each adds, in their order. It calls each twice.
func group(keys int, each func(add func(key, item int32))) adjacency {
	start := make([]int, keys+2)
	each(func(key, _ int32) { start[key+2]++ })
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	items := make([]int32, start[keys+1])
	each(func(key, item int32) {
		items[start[key+1]] = item
		start[key+1]++
	})
	return adjacency{start[:keys+1], items}
}

func (a adjacency) of(key int32) []int32 { return a.items[a.start[key]:a.start[key+1]] }

// dag is a graph that is known to have no cycle.
type dag struct {
	succ, pred  adjacency
	order, rank []int32 // Plan.Order and its inverse
}

func newDAG(g Graph) (*dag, error) {
	d := &dag{
		succ: group(g.Nodes, func(add func(_, _ int32)) {
			for _, e := range g.Edges {
				add(int32(e.From), int32(e.To))
			}
		}),
		pred: group(g.Nodes, func(add func(_, _ int32)) {
			for _, e := range g.Edges {
				add(int32(e.To), int32(e.From))
			}
		}),
		order: make([]int32, 0, g.Nodes),
	}
	waiting := make([]int, g.Nodes)
	for _, e := range g.Edges {
		waiting[e.To]++
	}
	ready := minHeap[int32]{less: cmp.Less[int32]} // only nodes that had to be passed over, so it is mostly empty
	for next := range int32(g.Nodes) {
		if waiting[next] > 0 {
			continue
		}
		for v := next; ; v = heap.Pop(&ready).(int32) {
			d.order = append(d.order, v)
			for _, w := range d.succ.of(v) {
				if waiting[w]--; waiting[w] == 0 && w < next {
					heap.Push(&ready, w)
				}
			}
			if ready.Len() == 0 {
				break
			}
		}
	}
	if len(d.order) < g.Nodes {
		cycle := d.cycle(waiting)
		return nil, &Error{Node: cycle[0], Allocation: None, Cycle: cycle, Err: ErrCycle}
	}
	d.rank = inverse(d.order)
	return d, nil
}

// cycle finds a cycle among the nodes that still wait: each of them has a predecessor that does too.
func (d *dag) cycle(waiting []int) []int {
	var path []int
	seen := make([]bool, len(waiting))
	v := slices.IndexFunc(waiting, func(n int) bool { return n > 0 })
	for !seen[v] {
		seen[v] = true
		path = append(path, v)
		pred := d.pred.of(int32(v))
		v = int(pred[slices.IndexFunc(pred, func(u int32) bool { return waiting[u] > 0 })])
	}
	path = path[slices.Index(path, v):]
	slices.Reverse(path)
	last := slices.Index(path, slices.Max(path))
	return slices.Concat(path[last:], path[:last])
}

func inverse(permutation []int32) []int32 {
	out := make([]int32, len(permutation))
	for i, v := range permutation {
		out[v] = int32(i)
	}
	return out
}

// verdict is what a search does at a node.
type verdict int

const (
	descend verdict = iota // go on to the node's neighbours
	prune                  // go on without them
	stop
)

// search is a breadth-first search whose cost does not depend on the size of the graph.
type search struct {
	seen  []bool
	queue []int32
	edges int // followed so far, by all runs
}

func newSearch(nodes int) *search { return &search{seen: make([]bool, nodes)} }

// run visits from and then what lies along next, until visit stops it.
func (s *search) run(from int32, next adjacency, visit func(int32) verdict) {
	for _, v := range s.queue {
		s.seen[v] = false
	}
	s.queue = s.queue[:0]
	enter := func(v int32) bool {
		what := visit(v)
		if what == descend {
			s.seen[v] = true
			s.queue = append(s.queue, v)
		}
		return what == stop
	}
	if enter(from) {
		return
	}
	for i := 0; i < len(s.queue); i++ {
		for _, v := range next.of(s.queue[i]) {
			if s.edges++; !s.seen[v] && enter(v) {
				return
			}
		}
	}
}
