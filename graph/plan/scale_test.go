package plan_test

import (
	"fmt"
	"runtime"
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
