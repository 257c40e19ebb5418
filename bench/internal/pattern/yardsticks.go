package pattern

import (
	"math"
	"math/big"
	"slices"

	"github.com/gosycl/gosycl/graph/plan"
)

// Yardsticks returns two sizes for a graph that came from a Program, with every buffer rounded up to alignment.
//
// exactSize is what DPC++'s rule needs: a buffer takes over the latest one of the same rounded size that was
// freed among its ancestors. The rule gets its best case, in which a buffer counts as freed by its last uses.
//
// bound is the heaviest set of buffers of which no two may share. On a chain it is the peak of live bytes.
func Yardsticks(g plan.Graph, alignment int64) (exactSize, bound int64) {
	sizes := make([]int64, len(g.Allocations))
	for i, a := range g.Allocations {
		sizes[i] = (a.Size + alignment - 1) / alignment * alignment
	}
	earlier := earlier(g)
	taken := make([]bool, len(sizes))
	for b, size := range sizes {
		donor := -1
		for _, a := range earlier[b] {
			if !taken[a] && sizes[a] == size && (donor < 0 || slices.Max(g.Allocations[a].Uses) > slices.Max(g.Allocations[donor].Uses)) {
				donor = a
			}
		}
		if donor < 0 {
			exactSize += size
		} else {
			taken[donor] = true
		}
	}
	return exactSize, heaviestAntichain(sizes, earlier)
}

// earlier lists, for each buffer, those whose every use comes before the step that writes it.
func earlier(g plan.Graph) [][]int {
	ancestors := make([]big.Int, g.Nodes)
	for _, e := range slices.SortedFunc(slices.Values(g.Edges), func(a, b plan.Edge) int { return a.To - b.To }) {
		set := &ancestors[e.To]
		set.Or(set, &ancestors[e.From]).SetBit(set, e.From, 1)
	}
	out := make([][]int, len(g.Allocations))
	for b, later := range g.Allocations {
		for a := range b {
			if !slices.ContainsFunc(g.Allocations[a].Uses, func(u int) bool { return ancestors[later.Uses[0]].Bit(u) == 0 }) {
				out[b] = append(out[b], a)
			}
		}
	}
	return out
}

// heaviestAntichain uses Dilworth's theorem: the answer is the total weight less the most bytes that buffers
// can hand on to later ones, if bytes need not be contiguous. That is a maximum flow.
func heaviestAntichain(sizes []int64, earlier [][]int) (total int64) {
	n := len(sizes)
	source, sink := 2*n, 2*n+1
	net := network{arcs: make([][]arc, 2*n+2)}
	for b, size := range sizes {
		total += size
		net.add(source, b, size)
		net.add(n+b, sink, size)
		for _, a := range earlier[b] {
			net.add(b, n+a, math.MaxInt64)
		}
	}
	for net.layer(source, sink) {
		total -= net.push(source, sink, math.MaxInt64)
	}
	return total
}

// network is a residual network for Dinic's algorithm.
type network struct {
	arcs        [][]arc
	level, next []int
}

type arc struct {
	to, back int
	room     int64
}

func (n *network) add(from, to int, room int64) {
	n.arcs[from] = append(n.arcs[from], arc{to, len(n.arcs[to]), room})
	n.arcs[to] = append(n.arcs[to], arc{from, len(n.arcs[from]) - 1, 0})
}

// layer numbers the vertices by their distance from source, and reports whether sink can be reached.
func (n *network) layer(source, sink int) bool {
	n.level, n.next = make([]int, len(n.arcs)), make([]int, len(n.arcs))
	n.level[source] = 1
	for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
		for _, a := range n.arcs[queue[0]] {
			if a.room > 0 && n.level[a.to] == 0 {
				n.level[a.to] = n.level[queue[0]] + 1
				queue = append(queue, a.to)
			}
		}
	}
	return n.level[sink] > 0
}

// push sends up to limit from v to sink along the layers, and returns how much arrived.
func (n *network) push(v, sink int, limit int64) (sent int64) {
	if v == sink {
		return limit
	}
	for ; n.next[v] < len(n.arcs[v]); n.next[v]++ {
		if a := &n.arcs[v][n.next[v]]; a.room > 0 && n.level[a.to] == n.level[v]+1 {
			flow := n.push(a.to, sink, min(a.room, limit-sent))
			a.room -= flow
			n.arcs[a.to][a.back].room += flow
			if sent += flow; sent == limit {
				break
			}
		}
	}
	return sent
}
