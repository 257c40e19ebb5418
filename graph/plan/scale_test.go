package plan_test

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph/plan"
)

// The bytes that planning allocates are a count, the same on every run, and bound its peak from above.
func TestLargeGraphsTakeLittleMemory(t *testing.T) {
	for _, s := range shapes {
		g := build(s.preds, 100_000, 2, mixedSize)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := plan.New(g, plan.Limits{Alignment: 128, MaxArena: 1 << 30})
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(800*g.Nodes), s.name)
	}
}

func TestLongChainsStayNearTheBound(t *testing.T) {
	for _, longLived := range []int{0, 2, 50} {
		p, err := plan.New(build(shapes[0].preds, 40_000, longLived, mixedSize), plan.Limits{Alignment: 128})
		require.NoError(t, err)
		require.LessOrEqual(t, p.Bytes, p.LowerBound+p.LowerBound/10)
	}
}

// Each of the later allocations finds its donor further back, which runs the search out of budget.
func TestExactSizeRuleIsCompleteOnLongChains(t *testing.T) {
	const n = 10_000
	g := chain(2*n + 1)
	for i := range n {
		g.Allocations = append(g.Allocations, marked(1, 0, i), marked(1, n+i, 2*n))
	}
	layouts, _ := plan.Layouts(g, plan.Limits{})
	require.EqualValues(t, n-1, slices.Max(slices.Collect(maps.Values(layouts[len(layouts)-1]))))
}

func BenchmarkNew(b *testing.B) {
	for _, s := range shapes {
		for _, lives := range []struct {
			name      string
			longLived int
		}{{"short", 0}, {"long", 2}} {
			for _, n := range []int{1000, 10_000, 100_000, 1_000_000} {
				b.Run(fmt.Sprintf("shape=%s/lives=%s/nodes=%d", s.name, lives.name, n), func(b *testing.B) {
					g := build(s.preds, n, lives.longLived, mixedSize)
					b.ReportAllocs()
					for b.Loop() {
						if _, err := plan.New(g, plan.Limits{Alignment: 128}); err != nil {
							b.Fatal(err)
						}
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(n), "ns/node")
				})
			}
		}
	}
}
