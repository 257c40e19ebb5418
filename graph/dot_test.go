package graph_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestDOTNamesEveryKindOfNode(t *testing.T) {
	eachDevice(t, func(r rig) {
		g, host := r.newGraph(), make([]uint32, elements)
		a, b := graph.Alloc[uint32](g, elements), graph.Alloc[uint32](g, elements, graph.Uninitialized())
		graph.Write(g, a, host)
		g.Launch(r.step, all, a, u(1)).Named("é\"]")
		graph.Copy(g, b, a)
		graph.Fill(g, a, 1)
		graph.Read(g, host, b)
		g.Host(func() error { return nil })
		g.Barrier()
		g.Tag()
		g.Subgraph(r.newGraph())
		g.Free(a)
		var dot strings.Builder
		require.NoError(r, r.finalize(g).WriteDOT(&dot))
		for _, want := range []string{
			`"8192 bytes planned"`, `"0: alloc\n4096 bytes\narena 0, offset `, `offset 4096`, `\nzeroed"`, `"2: write\n4096 bytes"`,
			`"3: kernel step_on \"é\\\"]\"\nrange [1024]"`, `"4: copy\n4096 bytes"`, `"5: fill`, `"6: read`, `"7: host function"`,
			`"8: barrier"`, `"9: tag"`, `"10: sub-graph"`, `"12: free\n4096 bytes\narena 0, offset `, "n2 -> n3\n",
		} {
			assert.Contains(r, dot.String(), want)
		}
		assert.NotContains(r, dot.String(), "n0 -> n3\n", "other edges imply it")
	})
}

func TestExamples(t *testing.T) {
	if testenv.IsChild(t) {
		Example()
		ExampleGraph_Record()
		ExampleExec_WriteDOT()
		return
	}
	devtest.Find(t, "pocl")
	assert.Contains(t, testenv.InChild(t), "[-50 -100 -150]\n[7 7]\ndigraph {\n\tlabel=\"8192 bytes planned\"")
}
