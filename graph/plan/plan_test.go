package plan_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph/plan"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// paths joins the nodes of each list in a row.
func paths(lists ...[]int) (edges []plan.Edge) {
	for _, nodes := range lists {
		for i := 1; i < len(nodes); i++ {
			edges = append(edges, plan.Edge{From: nodes[i-1], To: nodes[i]})
		}
	}
	return edges
}

func chain(n int, allocations ...plan.Allocation) plan.Graph {
	g := plan.Graph{Nodes: n, Allocations: allocations}
	for v := 1; v < n; v++ {
		g.Edges = append(g.Edges, plan.Edge{From: v - 1, To: v})
	}
	return g
}

func used(size int64, uses ...int) plan.Allocation { return plan.Allocation{Size: size, Uses: uses} }

func marked(size int64, alloc, free int, uses ...int) plan.Allocation {
	return plan.Allocation{Size: size, Uses: uses, Alloc: plan.At(alloc), Free: plan.At(free)}
}

func TestScenarios(t *testing.T) {
	const k, mb = 1024, 1 << 20
	for _, c := range []struct {
		name         string
		graph        plan.Graph
		bytes, bound int64
	}{
		{"empty", plan.Graph{}, 0, 0},
		{"independent allocations never share", plan.Graph{
			Nodes: 6, Edges: paths([]int{0, 1, 2}, []int{3, 4, 5}),
			Allocations: []plan.Allocation{marked(k, 0, 2, 1), marked(k, 3, 5, 4)},
		}, 2 * k, k},
		{"one directly and one indirectly after the frees reuse both", plan.Graph{
			Nodes: 13, Edges: paths([]int{0, 1, 2, 6, 7, 8}, []int{3, 4, 5, 6}, []int{2, 9}, []int{5, 9, 10, 11, 12}),
			Allocations: []plan.Allocation{marked(k, 0, 2, 1), marked(k, 3, 5, 4), marked(k, 6, 8, 7), marked(k, 10, 12, 11)},
		}, 2 * k, k},
		{"the same from an in-order queue", chain(10,
			marked(k, 0, 3, 2), marked(k, 1, 4, 2), marked(k, 5, 8, 7), marked(k, 6, 9, 7)), 2 * k, 2 * k},
		{"three chained lifetimes", chain(9, marked(k, 0, 2, 1), marked(k, 3, 5, 4), marked(k, 6, 8, 7)), k, k},
		{"markers stand in for uses", chain(6, marked(k, 0, 2), marked(k, 1, 3), marked(k, 4, 5)), 2 * k, 2 * k},
		{"depending on no free reuses nothing", plan.Graph{
			Nodes: 6, Edges: paths([]int{0, 1, 2}, []int{0, 3, 4, 5}),
			Allocations: []plan.Allocation{marked(k, 0, 2, 1), marked(k, 3, 5, 4)},
		}, 2 * k, k},
		{"markers off the path do not stop sharing", plan.Graph{
			Nodes: 6, Edges: paths([]int{0, 1, 2}, []int{3, 4, 5}, []int{1, 4}),
			Allocations: []plan.Allocation{marked(k, 0, 2, 1), marked(k, 3, 5, 4)},
		}, k, k},
		{"an early zero fill is a use", chain(3, used(k, 1), plan.Allocation{Size: k, Alloc: plan.At(0), Uses: []int{0, 2}}), 2 * k, 2 * k},
		{"without a free it ends at its last use", chain(4, used(k, 0, 1), used(k, 2, 3)), k, k},
		{"one node's operands never share", chain(3, used(k, 0, 1), used(k, 1, 2)), 2 * k, 2 * k},
		{"every reader counts", plan.Graph{
			Nodes: 4, Edges: paths([]int{0, 1}, []int{0, 2, 3}), Allocations: []plan.Allocation{used(k, 0, 1, 2), used(k, 3)},
		}, 2 * k, k},
		{"parallel first uses", plan.Graph{
			Nodes: 3, Edges: paths([]int{0, 1}, []int{0, 2}), Allocations: []plan.Allocation{used(k, 0), used(k, 1, 2)},
		}, k, k},
		{"small ones join for a large one", chain(2, used(k, 0), used(3*k, 0), used(4*k, 1)), 4 * k, 4 * k},
		{"1 byte to 200 MB", chain(4, used(1, 0, 3), used(200*mb, 0), used(mb, 1, 2), used(150*mb, 2), used(999, 3)), 200*mb + 128, 200*mb + 128},
		{"no bytes or no node", chain(1, used(0, 0), used(k)), 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := planned(t, c.graph, plan.Limits{Alignment: 128})
			require.Equal(t, c.bytes, p.Bytes)
			require.Equal(t, c.bound, p.LowerBound)
		})
	}
}

func TestArenas(t *testing.T) {
	p := planned(t, chain(2, used(600, 0), used(600, 0), used(400, 0), used(1000, 1)), plan.Limits{Alignment: 100, MaxArena: 1000})
	require.ElementsMatch(t, []int64{1000, 600}, p.Arenas)

	// The largest allocation need not be a multiple of the alignment.
	p = planned(t, chain(1, used(1001, 0), used(1, 0)), plan.Limits{Alignment: 100, MaxArena: 1001})
	require.ElementsMatch(t, []int64{1001, 100}, p.Arenas)

	p = planned(t, chain(1, used(1<<59, 0), used(1<<59, 0)), plan.Limits{Alignment: 128, MaxArena: math.MaxInt64})
	require.Equal(t, []int64{1 << 60}, p.Arenas)
}

func TestErrors(t *testing.T) {
	const none = plan.None
	for _, c := range []struct {
		name             string
		graph            plan.Graph
		limits           plan.Limits
		err              error
		node, allocation int
		cycle            []int
	}{
		{"cycle", plan.Graph{Nodes: 5, Edges: paths([]int{4, 1, 3, 2, 1}, []int{2, 0})}, plan.Limits{}, plan.ErrCycle, 3, none, []int{3, 2, 1}},
		{"edge to itself", plan.Graph{Nodes: 2, Edges: paths([]int{1, 1})}, plan.Limits{}, plan.ErrCycle, 1, none, []int{1}},
		{"use after free", chain(4, used(1, 0), marked(1, 0, 2, 1, 3)), plan.Limits{}, plan.ErrUseAfterFree, 3, 1, nil},
		{"use beside free", plan.Graph{
			Nodes: 3, Edges: paths([]int{0, 1}, []int{0, 2}), Allocations: []plan.Allocation{marked(1, 0, 2, 1)},
		}, plan.Limits{}, plan.ErrUseAfterFree, 1, 0, nil},
		{"use before alloc", chain(3, marked(1, 1, 2, 0)), plan.Limits{}, plan.ErrUseBeforeAlloc, 0, 0, nil},
		{"too large", chain(3, marked(11, 1, 2)), plan.Limits{MaxArena: 10}, plan.ErrTooLarge, 1, 0, nil},
		{"rounding overflows", chain(3, used(math.MaxInt64, 2, 1)), plan.Limits{Alignment: 64}, plan.ErrOverflow, 1, 0, nil},
		{"sum overflows", chain(2, used(1<<60, 0), used(1, 1)), plan.Limits{}, plan.ErrOverflow, 1, 1, nil},
		{"negative size", chain(1, used(-1, 0)), plan.Limits{}, plan.ErrInvalid, 0, 0, nil},
		{"unknown use", chain(1, used(1, 1)), plan.Limits{}, plan.ErrInvalid, none, 0, nil},
		{"unknown marker", chain(1, marked(1, 0, -1)), plan.Limits{}, plan.ErrInvalid, none, 0, nil},
		{"unknown end of an edge", plan.Graph{Nodes: 1, Edges: paths([]int{0, 1})}, plan.Limits{}, plan.ErrInvalid, none, none, nil},
		{"negative count", plan.Graph{Nodes: -1}, plan.Limits{}, plan.ErrInvalid, none, none, nil},
		{"negative alignment", plan.Graph{}, plan.Limits{Alignment: -1}, plan.ErrInvalid, none, none, nil},
		{"arena below the alignment", plan.Graph{}, plan.Limits{Alignment: 8, MaxArena: 4}, plan.ErrInvalid, none, none, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := plan.New(c.graph, c.limits)
			require.ErrorIs(t, err, c.err)
			var e *plan.Error
			require.ErrorAs(t, err, &e)
			require.Equal(t, plan.Error{Node: c.node, Allocation: c.allocation, Cycle: c.cycle, Err: e.Err}, *e)
		})
	}
	_, err := plan.New(chain(3, marked(11, 1, 2)), plan.Limits{MaxArena: 10})
	require.EqualError(t, err, "plan: node 1: allocation 0: 11 bytes is larger than the device's largest allocation, 10 bytes")
}
