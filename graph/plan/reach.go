package plan

import "slices"

// reach knows which nodes happen before which. It may miss an ordered pair, and never makes one up.
//
// It renumbers the nodes by a topological order in which descendants mostly lie side by side. These numbers
// are called positions.
type reach struct {
	node, position []int32   // inverses of each other
	succ, pred     adjacency // ascending
	parent         []int32   // in the depth-first forest; None for a root
	below          []spans   // the known descendants
	maxSpans       int       // in each of below
}

func newReach(d *dag) *reach {
	n := len(d.order)
	r := &reach{below: make([]spans, n), maxSpans: max(minSpans, spanBudget/max(1, n+len(d.succ.items)))}
	subtreeEnd := r.number(d)
	r.succ, r.pred = r.transpose(d.pred), r.transpose(d.succ)

	var store spanStore
	var set, spare spans
	for v := int32(n) - 1; v >= 0; v-- {
		set = set[:0]
		for _, w := range r.succ.of(v) {
			if !set.has(w) {
				spare = union(spare, set, r.below[w])
				set = union(set, spare, spans{{w, w + 1}}).trim(2 * r.maxSpans)
			}
		}
		// The subtree comes back whole, so that what trimming lost further down is not lost for good.
		if subtreeEnd[v] > v+1 {
			set, spare = union(spare, set, spans{{v + 1, subtreeEnd[v]}}), set
		}
		r.below[v] = store.keep(set.trim(r.maxSpans))
	}
	return r
}

// number assigns positions in reverse postorder, and returns where each subtree ends. The search takes the
// longest way first. That puts side branches next to their fork and leaves the rest of the graph in one span.
func (r *reach) number(d *dag) (subtreeEnd []int32) {
	n := len(d.order)
	height := make([]int32, n)
	for _, v := range slices.Backward(d.order) {
		for _, w := range d.succ.of(v) {
			height[v] = max(height[v], height[w]+1)
		}
	}
	tallestFirst := group(n, func(add func(_, _ int32)) {
		for _, v := range slices.Backward(d.order) {
			add(int32(n)-1-height[v], v)
		}
	}).items
	children := group(n, func(add func(_, _ int32)) {
		for _, w := range tallestFirst {
			for _, v := range d.pred.of(w) {
				add(v, w)
			}
		}
	})

	type frame struct{ node, child, end int32 }
	var stack []frame
	seen := make([]bool, n)
	r.node, subtreeEnd = make([]int32, n), make([]int32, n)
	next := int32(n)
	enter := func(v int32) {
		if !seen[v] {
			seen[v] = true
			stack = append(stack, frame{node: v, end: next})
		}
	}
	r.parent = slices.Repeat([]int32{None}, n)
	for _, root := range tallestFirst {
		for enter(root); len(stack) > 0; {
			f := &stack[len(stack)-1]
			if list := children.of(f.node); int(f.child) < len(list) {
				f.child++
				enter(list[f.child-1])
				continue
			}
			next--
			r.node[next], subtreeEnd[next] = f.node, f.end
			for child := next + 1; child < f.end; child = subtreeEnd[child] {
				r.parent[child] = next
			}
			stack = stack[:len(stack)-1]
		}
	}
	r.position = inverse(r.node)
	return subtreeEnd
}

// transpose turns the edges of a round, and names their ends by position.
func (r *reach) transpose(a adjacency) adjacency {
	return group(len(r.node), func(add func(_, _ int32)) {
		for p, v := range r.node {
			for _, w := range a.of(v) {
				add(r.position[w], int32(p))
			}
		}
	})
}

// before reports whether u is known to end before v starts.
func (r *reach) before(u, v int32) bool {
	if r.below[u].has(v) {
		return true
	}
	_, direct := slices.BinarySearch(r.succ.of(u), v)
	return direct
}

// positions fills the empty slice out with the positions of nodes, ascending and without repeats.
func (r *reach) positions(out []int32, nodes []int) []int32 {
	for _, v := range nodes {
		out = append(out, r.position[v])
	}
	slices.Sort(out)
	return slices.Compact(out)
}

// ancestor returns a position that is, or comes before, each of the ascending ps, or None if none is near.
func (r *reach) ancestor(ps []int32) int32 {
	v, steps := ps[0], 0
	for _, p := range ps[1:] {
		for !r.before(v, p) {
			if v, steps = r.parent[v], steps+1; v == None || steps > maxClimb {
				return None
			}
		}
	}
	return v
}
