package plan

import (
	"cmp"
	"slices"
)

// The bounds on effort. Reaching one can cost sharing, never safety.
const (
	minSpans   = 16      // spans of descendants kept for each node
	spanBudget = 1 << 22 // shared among the nodes and edges, where that gives each more than minSpans
	maxClimb   = 64      // steps in search of a common ancestor
	maxProof   = 64      // edges searched between a use and its marker before the question joins a batch

	sweepSpans = 8 // spans in which the sweep offers a block's bytes

	conflictBudget    = 1 << 20 // pairs that packing may list,
	conflictsPerBlock = 16      // and this many more for each block
	packBudget        = 1 << 21 // blocks and pairs that packing may visit in its retries

	skylineBudget = 1 << 16 // blocks that the skyline may place in its retries
	maxRetries    = 128
	maxStall      = 32 // retries in a row without a smaller layout

	searchBudget   = 1 << 22 // steps that the exact-size rule may search,
	searchPerBlock = 64      // and this many more for each block
)

// block is an allocation that needs room.
type block struct {
	index       int     // in Graph.Allocations
	size        int64   // rounded
	born, dies  int32   // the ranks of its first and last use
	firsts      []int32 // ascending positions of uses; every other use comes after one of them
	entry       int32   // a position that is, or comes before, every use; or None
	exit        int32   // a position that is, or comes after, every use; or None
	after       spans   // positions that come after every use
	extent      span    // from the first use to where every position comes after all uses
	alloc, free int32   // positions of the markers, or None
}

// problem is the blocks to place. A layout gives each an offset on one line, on which a new arena starts
// at every multiple of arena.
type problem struct {
	*dag
	reach  *reach
	blocks []block // by firsts[0]
	arena  int64
}

func newProblem(g Graph, limits Limits, d *dag, r *reach) *problem {
	pr := &problem{dag: d, reach: r, arena: maxBytes, blocks: make([]block, 0, len(g.Allocations))}
	if limits.MaxArena > 0 {
		pr.arena = min(maxBytes, limits.MaxArena-limits.MaxArena%max(limits.Alignment, 1))
	}
	position := func(m Marker) int32 {
		if !m.set {
			return None
		}
		return r.position[m.node]
	}
	var store spanStore
	var after, spare spans
	var uses []int32
	firsts := make([]int32, 0, len(g.Allocations))
	for i, a := range g.Allocations {
		if len(a.Uses) == 0 {
			a.Uses = a.markers()
		}
		if a.Size == 0 || len(a.Uses) == 0 {
			continue
		}
		uses = r.positions(uses[:0], a.Uses)
		first, last := uses[0], uses[len(uses)-1]
		b := block{
			index: i,
			// A size that only rounding takes past the limit fills an arena, and New adds the odd bytes.
			size: min(limits.round(a.Size), pr.arena),
			born: int32(g.Nodes), exit: last, alloc: position(a.Alloc), free: position(a.Free),
		}
		start := len(firsts)
		after = append(after[:0], r.below[last]...)
		for j, u := range uses {
			rank := d.rank[r.node[u]]
			b.born, b.dies = min(b.born, rank), max(b.dies, rank)
			if u == first || (!r.before(first, u) && !r.before(uses[j-1], u)) {
				firsts = append(firsts, u)
			}
			if u != last && !r.before(u, last) && !r.before(u, uses[j+1]) {
				after, spare = intersection(spare, after, r.below[u]).trim(r.maxSpans), after
				b.exit = b.free
			}
		}
		b.firsts, b.after = firsts[start:], r.below[last]
		if !slices.Equal(after, b.after) {
			b.after = store.keep(after)
		}
		b.extent = span{first, int32(g.Nodes)}
		if tail := len(after) - 1; tail >= 0 && after[tail].hi == b.extent.hi {
			b.extent.hi = after[tail].lo
		}
		b.entry = max(r.ancestor(b.firsts), b.alloc)
		pr.blocks = append(pr.blocks, b)
	}
	slices.SortFunc(pr.blocks, func(a, b block) int { return cmp.Or(cmp.Compare(a.firsts[0], b.firsts[0]), a.index-b.index) })
	return pr
}

// solve returns the smallest of the layouts that are worth trying, given a lower bound.
func (pr *problem) solve(bound int64) []int64 {
	best := pr.sweep()
	consider := func(layout []int64) {
		if layout != nil && pr.bytes(layout) < pr.bytes(best) {
			best = layout
		}
	}
	consider(pr.skyline(pr.bytes(best)))
	if !closeEnough(pr.bytes(best), bound) {
		consider(pr.pack(bound))
	}
	if pr.bytes(best) > pr.exactSizeBound() {
		consider(pr.exactSize(byMarkers))
		consider(pr.exactSize(byUses))
	}
	return best
}

// fit returns the first offset from offset on at which size bytes lie within one arena.
func (pr *problem) fit(offset, size int64) int64 {
	if offset+size <= pr.arena {
		return offset
	}
	if room := pr.arena - offset%pr.arena; size > room {
		return offset + room
	}
	return offset
}

// bytes returns the memory that a layout needs. An arena ends with its highest block.
func (pr *problem) bytes(layout []int64) (total int64) {
	var tops []int64
	for i, offset := range layout {
		arena := int(offset / pr.arena)
		for len(tops) <= arena {
			tops = append(tops, 0)
		}
		if top := offset%pr.arena + pr.blocks[i].size; top > tops[arena] {
			total += top - tops[arena]
			tops[arena] = top
		}
	}
	return total
}

// replay calls change as each block comes to life and dies, with the nodes run one by one in order.
func (pr *problem) replay(change func(size, sign int64)) {
	events := group(2*len(pr.order), func(add func(_, _ int32)) {
		for i := range pr.blocks {
			add(2*pr.blocks[i].born, int32(i))
			add(2*pr.blocks[i].dies+1, ^int32(i))
		}
	})
	for _, i := range events.items {
		if i >= 0 {
			change(pr.blocks[i].size, 1)
		} else {
			change(pr.blocks[^i].size, -1)
		}
	}
}

// peak returns Plan.LowerBound.
func (pr *problem) peak() (peak int64) {
	var live int64
	pr.replay(func(size, sign int64) {
		live += sign * size
		peak = max(peak, live)
	})
	return peak
}
