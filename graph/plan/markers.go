package plan

import (
	"cmp"
	"slices"
)

// claim is a path that must exist between a use and a marker.
type claim struct {
	from, to   int32 // positions
	allocation int
	free       bool // the marker is to, not from
}

// checkMarkers checks that all uses lie between their alloc and free nodes. The answer must be exact, which
// the index is not. Nearly every use has a short path to the marker or to a use that is nearer to it; the
// others are settled together at the end.
func checkMarkers(g Graph, r *reach) error {
	search := newSearch(g.Nodes)
	checked := make([]uint32, g.Nodes) // holds the stamp of the marker that the node was last checked against
	var stamp uint32
	var uses []int32
	var open []claim

	check := func(allocation int, marker int32, free bool) {
		next, link := r.pred, func(v int32) claim { return claim{marker, v, allocation, free} }
		if free {
			next, link = r.succ, func(v int32) claim { return claim{v, marker, allocation, free} }
		}
		stamp++
		checked[marker] = stamp
		for _, u := range uses {
			proved, limit := false, search.edges+maxProof
			search.run(u, next, func(v int32) verdict {
				c := link(v)
				if proved = checked[v] == stamp || r.before(c.from, c.to); proved || search.edges > limit {
					return stop
				}
				return descend
			})
			if !proved {
				open = append(open, link(u))
			}
			checked[u] = stamp
		}
	}
	for i, a := range g.Allocations {
		if len(a.Uses) == 0 {
			a.Uses = a.markers()
		}
		uses = r.positions(uses[:0], a.Uses)
		if a.Alloc.set {
			check(i, r.position[a.Alloc.node], false)
		}
		if a.Free.set {
			slices.Reverse(uses)
			check(i, r.position[a.Free.node], true)
		}
	}

	switch c := refute(open, r); {
	case c == nil:
		return nil
	case c.free:
		return &Error{Node: int(r.node[c.from]), Allocation: c.allocation, Err: ErrUseAfterFree}
	default:
		return &Error{Node: int(r.node[c.to]), Allocation: c.allocation, Err: ErrUseBeforeAlloc}
	}
}

// refute returns a claim that is false, or nil. One pass over the edges settles a batch, one claim to a bit.
func refute(claims []claim, r *reach) *claim {
	if len(claims) == 0 {
		return nil
	}
	type bitset [4]uint64
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(a.from, b.from) })
	reached := make([]bitset, len(r.node))
	for batch := range slices.Chunk(claims, 64*len(bitset{})) {
		first, last := batch[0].from, batch[len(batch)-1].from
		for i, c := range batch {
			reached[c.from][i/64] |= 1 << (i % 64)
			last = max(last, c.to)
		}
		for v := first; v <= last; v++ {
			to := &reached[v]
			for _, u := range r.pred.of(v) {
				from := &reached[u]
				to[0], to[1], to[2], to[3] = to[0]|from[0], to[1]|from[1], to[2]|from[2], to[3]|from[3]
			}
		}
		for i, c := range batch {
			if reached[c.to][i/64]>>(i%64)&1 == 0 {
				return &batch[i]
			}
		}
		clear(reached[first : last+1])
	}
	return nil
}
