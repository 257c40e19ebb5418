package plan_test

import (
	"cmp"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph/plan"
)

// closure holds each node's ancestors: the full matrix that the planner does without.
type closure []big.Int

func newClosure(g plan.Graph) closure {
	c := make(closure, g.Nodes)
	for changed := true; changed; {
		changed = false
		for _, e := range g.Edges {
			var set big.Int
			set.Or(&c[e.To], &c[e.From]).SetBit(&set, e.From, 1)
			if set.Cmp(&c[e.To]) != 0 {
				c[e.To], changed = set, true
			}
		}
	}
	return c
}

func (c closure) before(u, v int) bool { return c[v].Bit(u) == 1 }

func (c closure) allBefore(a, b plan.Allocation) bool {
	for _, u := range lifetime(a) {
		for _, v := range lifetime(b) {
			if !c.before(u, v) {
				return false
			}
		}
	}
	return true
}

func lifetime(a plan.Allocation) (nodes []int) {
	if len(a.Uses) > 0 {
		return a.Uses
	}
	for _, m := range []plan.Marker{a.Alloc, a.Free} {
		if v, ok := m.Node(); ok {
			nodes = append(nodes, v)
		}
	}
	return nodes
}

func rounded(size int64, limits plan.Limits) int64 {
	unit := max(1, limits.Alignment)
	return (size + unit - 1) / unit * unit
}

// planned returns g's plan, once it and the layouts that lost to it have proved safe.
func planned(t *testing.T, g plan.Graph, limits plan.Limits) *plan.Plan {
	t.Helper()
	p, err := plan.New(g, limits)
	require.NoError(t, err)

	var total int64
	var starts []int64
	for _, size := range p.Arenas {
		require.Positive(t, size)
		require.LessOrEqual(t, size, cmp.Or(limits.MaxArena, size))
		starts, total = append(starts, total), total+size
	}
	require.Equal(t, total, p.Bytes)
	require.LessOrEqual(t, p.LowerBound, p.Bytes)
	chosen := map[int]int64{}
	for i, a := range g.Allocations {
		at := p.Places[i]
		require.Equal(t, a.Size == 0 || len(lifetime(a)) == 0, at.Arena == plan.None)
		if at.Arena != plan.None {
			require.True(t, at.Offset >= 0 && at.Offset == rounded(at.Offset, limits) && at.Offset+a.Size <= p.Arenas[at.Arena])
			chosen[i] = starts[at.Arena] + at.Offset
		}
	}

	c := newClosure(g)
	requireSafe(t, g, c, chosen, 1<<62)
	layouts, arena := plan.Layouts(g, limits)
	for _, offsets := range layouts {
		requireSafe(t, g, c, offsets, arena)
	}
	return p
}

func requireSafe(t *testing.T, g plan.Graph, c closure, offsets map[int]int64, arena int64) {
	t.Helper()
	sorted := slices.SortedFunc(maps.Keys(offsets), func(a, b int) int { return cmp.Compare(offsets[a], offsets[b]) })
	for k, i := range sorted {
		a := g.Allocations[i]
		end := offsets[i] + min(a.Size, arena)
		require.Equal(t, offsets[i]/arena, (end-1)/arena, "allocation %d lies in two arenas", i)
		for _, j := range sorted[k+1:] {
			if offsets[j] >= end {
				break
			}
			if b := g.Allocations[j]; !c.allBefore(a, b) && !c.allBefore(b, a) {
				t.Fatalf("allocations %d and %d overlap and can be live together", i, j)
			}
		}
	}
}

// randomGraph has edges against the order of addition too, and allocations with every mix of uses and markers.
func randomGraph(r *rand.Rand) plan.Graph {
	n := 1 + r.IntN(60)
	g, name := plan.Graph{Nodes: n}, r.Perm(n)
	if r.IntN(2) == 0 {
		slices.Sort(name)
	}
	stride := 1 + r.IntN(n)
	for range r.IntN(5 * n) {
		u := r.IntN(n)
		if v := u + 1 + r.IntN(stride); v < n {
			g.Edges = append(g.Edges, plan.Edge{From: name[u], To: name[v]})
		}
	}
	sizes := []int64{3, 1000}[r.IntN(2)]
	for range r.IntN(40) {
		a := plan.Allocation{Size: r.Int64N(sizes+1) * (1000 / sizes)}
		first := r.IntN(n)
		last := min(n-1, first+r.IntN(8))
		for range r.IntN(4) {
			a.Uses = append(a.Uses, name[first+r.IntN(last-first+1)])
		}
		link := func(u, v int) {
			if u != v {
				g.Edges = append(g.Edges, plan.Edge{From: u, To: v})
			}
		}
		between := slices.Clone(a.Uses)
		if r.IntN(4) > 0 {
			a.Alloc, between = plan.At(name[first]), append(between, name[first])
			for _, u := range a.Uses {
				link(name[first], u)
			}
		}
		if r.IntN(4) > 0 {
			a.Free = plan.At(name[last])
			for _, u := range between {
				link(u, name[last])
			}
		}
		g.Allocations = append(g.Allocations, a)
	}
	return g
}

// earliestFirst is Plan.Order by its definition.
func earliestFirst(g plan.Graph) []int {
	var order []int
	done := make([]bool, g.Nodes)
	for len(order) < g.Nodes {
		v := 0
		for done[v] || slices.ContainsFunc(g.Edges, func(e plan.Edge) bool { return e.To == v && !done[e.From] }) {
			v++
		}
		order, done[v] = append(order, v), true
	}
	return order
}

func peakInOrder(g plan.Graph, limits plan.Limits, order []int) (peak int64) {
	for i := range order {
		var live int64
		for _, a := range g.Allocations {
			uses := func(v int) bool { return slices.Contains(lifetime(a), v) }
			if slices.ContainsFunc(order[:i+1], uses) && slices.ContainsFunc(order[i:], uses) {
				live += rounded(a.Size, limits)
			}
		}
		peak = max(peak, live)
	}
	return peak
}

func TestRandomGraphs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 1500 {
		g := randomGraph(r)
		limits := plan.Limits{Alignment: []int64{0, 64, 24}[r.IntN(3)], MaxArena: []int64{0, 1024 + r.Int64N(3000)}[r.IntN(2)]}
		p := planned(t, g, limits)
		require.Equal(t, earliestFirst(g), p.Order)
		require.Equal(t, peakInOrder(g, limits, p.Order), p.LowerBound)
		again, err := plan.New(g, limits)
		require.NoError(t, err)
		require.Equal(t, p, again)
	}
}

// exactSizeRule follows DPC++, for a graph whose allocations each have markers and are listed by alloc node.
func exactSizeRule(g plan.Graph, limits plan.Limits) (total int64) {
	preds, freed := make([][]int, g.Nodes), make([][]int64, g.Nodes)
	for _, e := range g.Edges {
		preds[e.To] = append(preds[e.To], e.From)
	}
next:
	for _, a := range g.Allocations {
		size := rounded(a.Size, limits)
		alloc, _ := a.Alloc.Node()
		free, _ := a.Free.Node()
		freed[free] = append(freed[free], size)
		seen := make([]bool, g.Nodes)
		for queue := slices.Clone(preds[alloc]); len(queue) > 0; queue = queue[1:] {
			if v := queue[0]; !seen[v] {
				if i := slices.Index(freed[v], size); i >= 0 {
					freed[v] = slices.Delete(freed[v], i, i+1)
					continue next
				}
				seen[v], queue = true, append(queue, preds[v]...)
			}
		}
		total += size
	}
	return total
}

func TestNeverAboveTheExactSizeRule(t *testing.T) {
	limits := plan.Limits{Alignment: 128}
	for _, s := range shapes {
		for _, n := range []int{10, 20, 30, 50, 80, 130, 210, 4000} {
			g := build(s.preds, n, 4, fewSizes)
			p, err := plan.New(g, limits)
			require.NoError(t, err)
			require.LessOrEqual(t, p.Bytes, exactSizeRule(g, limits), "%s of %d nodes", s.name, n)
		}
	}
}

// dense repeats edges until the index gets no more than its least number of spans for each node.
func dense(g plan.Graph) plan.Graph {
	g.Edges = append(g.Edges, slices.Repeat(g.Edges[:1], 1<<18)...)
	return g
}

func TestSafeWhereEffortIsBounded(t *testing.T) {
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			g := dense(build(s.preds, 4000, 4, mixedSize))
			r := rand.New(rand.NewPCG(2, 0))
			for i := 0; i < len(g.Allocations); i += 5 {
				a := &g.Allocations[i]
				*a = used(a.Size, a.Uses[0], min(g.Nodes-1, a.Uses[0]+r.IntN(100)), a.Uses[2])
			}
			planned(t, g, plan.Limits{Alignment: 128, MaxArena: 1 << 24})
		})
	}
}

func TestMarkersAreCheckedExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	for _, s := range shapes {
		g := build(s.preds, 4000, 1, fewSizes)
		c, valid := newClosure(g), g.Allocations
		g = dense(g)
		for range 4 {
			// Make one more use that lies between the markers by number, and mostly not by the edges.
			i := r.IntN(len(valid))
			a := valid[i]
			alloc, free := a.Uses[0], a.Uses[2]
			u := alloc + r.IntN(free-alloc+2)%(g.Nodes-alloc)
			g.Allocations = slices.Clone(valid)
			g.Allocations[i].Uses = append([]int{u}, a.Uses...)

			_, err := plan.New(g, plan.Limits{})
			if (u == alloc || c.before(alloc, u)) && (u == free || c.before(u, free)) {
				require.NoError(t, err)
				continue
			}
			var e *plan.Error
			require.ErrorAs(t, err, &e)
			require.Equal(t, []int{u, i}, []int{e.Node, e.Allocation})
		}
	}
}
