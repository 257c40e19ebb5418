package plan_test

import (
	"math/rand/v2"

	"github.com/gosycl/gosycl/graph/plan"
)

// shapes give the predecessors of node v in a graph of n nodes.
var shapes = []struct {
	name  string
	preds func(r *rand.Rand, v, n int) []int
}{
	{"chain", func(_ *rand.Rand, v, _ int) []int { return []int{v - 1} }},
	{"diamonds", func(_ *rand.Rand, v, _ int) []int { return fans(v, 2) }},
	{"fans", func(_ *rand.Rand, v, n int) []int { return fans(v, n/4) }},
	{"4 chains", func(_ *rand.Rand, v, _ int) []int { return []int{v - 4} }},
	{"many chains", func(_ *rand.Rand, v, n int) []int { return []int{v - 1 - n/100} }},
	{"grid", func(_ *rand.Rand, v, _ int) []int { return []int{v - 100, v - 1 - v*(1-min(v%100, 1))} }},
	{"layers", func(r *rand.Rand, v, _ int) []int {
		above := v/50*50 - 50
		return []int{v - 50, above + r.IntN(50), above + r.IntN(50)}
	}},
	{"random near", func(r *rand.Rand, v, _ int) []int { return []int{v - 1 - r.IntN(20), v - 1 - r.IntN(20)} }},
	{"random", func(r *rand.Rand, v, _ int) []int { return []int{r.IntN(v+1) - 1, r.IntN(v+1) - 1, r.IntN(v+1) - 1} }},
}

// fans stacks forks of width branches, each joined again by the next fork.
func fans(v, width int) []int {
	if branch := v % (width + 1); branch > 0 {
		return []int{v - branch}
	}
	var preds []int
	for i := range width {
		preds = append(preds, v-1-i)
	}
	return preds
}

// build gives every second node an allocation, which a descendant frees. One in longLived is kept for long.
func build(preds func(*rand.Rand, int, int) []int, n, longLived int, size func(*rand.Rand) int64) plan.Graph {
	r := rand.New(rand.NewPCG(uint64(n), 0))
	g := plan.Graph{Nodes: n}
	succ := make([][]int, n)
	for v := range n {
		for _, u := range preds(r, v, n) {
			if u >= 0 {
				g.Edges = append(g.Edges, plan.Edge{From: u, To: v})
				succ[u] = append(succ[u], v)
			}
		}
	}
	// hops[k][v] lies 2^k steps along a random path from v.
	hops := make([][]int, 16)
	for k := range hops {
		hops[k] = make([]int, n)
		for v := range n {
			switch {
			case k > 0:
				hops[k][v] = hops[k-1][hops[k-1][v]]
			case len(succ[v]) > 0:
				hops[k][v] = succ[v][r.IntN(len(succ[v]))]
			default:
				hops[k][v] = v
			}
		}
	}
	for v := 0; v < n; v += 2 {
		k := r.IntN(4)
		if longLived > 0 && r.IntN(longLived) == 0 {
			k = r.IntN(len(hops))
		}
		last := hops[k][v]
		g.Allocations = append(g.Allocations, plan.Allocation{
			Size: size(r), Uses: []int{v, hops[0][v], last}, Alloc: plan.At(v), Free: plan.At(last),
		})
	}
	return g
}

func mixedSize(r *rand.Rand) int64 { return 1 + r.Int64N(1<<(10+r.IntN(12))) }
func fewSizes(r *rand.Rand) int64  { return 4096 * (1 + r.Int64N(3)) }
