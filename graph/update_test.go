package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

func TestUpdatesLeaveQueuedRunsAlone(t *testing.T) {
	eachWay(t, func(r rig) {
		g := r.newGraph()
		pass, open := r.gate()
		first, second := r.of(0, 0), r.of(0, 0, 0)
		g.Host(pass)
		step := g.Launch(r.step, one, first, u(1))
		x, untouched := r.finalize(g), r.finalize(g)
		for _, changes := range [][]graph.Change{
			nil,
			{graph.SetArg(step, 1, u(2))},
			{graph.SetRange(step, sycl.Range(2))},
			{graph.SetRange(step, sycl.Range(0))},
			{graph.SetRange(step, sycl.Range(3)), graph.Replace(first, second)},
			{graph.SetArg(step, 0, r.view(second, 0, 1)), graph.SetRange(step, one)},
		} {
			require.NoError(r, x.Update(changes...))
			r.run(x, 2) // the second is native again
		}
		r.run(untouched, 1)
		open()
		assert.Equal(r, []uint32{404*3 + 1, 8}, r.read(first))
		assert.Equal(r, []uint32{80, 8, 8}, r.read(second))
	})
}

func TestUpdateFollowsNewAliasing(t *testing.T) {
	eachWay(t, func(r rig) {
		g, a, b := r.newGraph(), r.of(repeated(0)...), r.of(repeated(0)...)
		for _, out := range []*buffer{a, b} {
			tmp := graph.Alloc[uint32](g, elements)
			g.Launch(r.mix, all, out, tmp, u(1))
			g.Launch(r.mix, all, tmp, out, u(0))
		}
		second := r.of(repeated(0)...)
		x := r.finalize(g)
		assert.EqualValues(r, 2*room, x.MemoryBytes())
		r.run(x, 1)

		require.NoError(r, x.Update(graph.Replace(b, a)))
		require.NoError(r, b.Close())
		assert.EqualValues(r, room, x.MemoryBytes(), "the branches are a chain now")
		r.run(x, 1)
		assert.Equal(r, repeated(43), r.read(a))

		require.NoError(r, x.Update(graph.Replace(a, second)))
		r.run(x, 1)
		assert.Equal(r, repeated(7), r.read(second))
	})
}

func TestReplaceSwapsBuffersAndTheirViews(t *testing.T) {
	eachWay(t, func(r rig) {
		g, a, b := r.newGraph(), r.of(1, 2), r.of(3, 4)
		graph.Copy(g, r.view(b, 1, 2), r.view(a, 0, 1))
		g.Launch(r.step, one, b, u(0))
		x := r.finalize(g)
		for range 3 {
			r.run(x, 1)
			require.NoError(r, x.Update(graph.Replace(a, b), graph.Replace(b, a)))
		}
		assert.Equal(r, [][]uint32{{3, 9}, {27, 3}}, [][]uint32{r.read(a), r.read(b)})
	})
}

func TestFailedUpdateChangesNothing(t *testing.T) {
	eachDevice(t, func(r rig) {
		g, a, b, foreign := r.newGraph(), r.of(0), r.of(0), graph.Alloc[uint32](r.newGraph(), 1)
		freed := graph.Alloc[uint32](g, 1)
		g.Free(freed)
		step, copied := g.Launch(r.step, one, a, u(1)), graph.Copy(g, b, a)
		x := r.finalize(g)
		later := g.Launch(r.step, one, a, u(1))
		for want, change := range map[string]graph.Change{
			"node 2 (kernel step_on): kernel step_on: argument 1": graph.SetArg(step, 1, 1.5),
			"has no argument 2":                       graph.SetArg(step, 2, u(1)),
			"node 3 (copy): it is not a kernel":       graph.SetRange(copied, one),
			"does not divide":                         graph.SetRange(step, sycl.Range(3).Local(2)),
			"added after Finalize":                    graph.SetRange(later, one),
			"the zero Node":                           graph.SetRange(graph.Node{}, one),
			"node 2 (kernel step_on): use after Free": graph.SetArg(step, 0, freed),
			"outside its graph":                       graph.SetArg(step, 0, foreign),
			"overlap":                                 graph.Replace(b, a),
			"cannot copy 1 elements to 2":             graph.Replace(b, r.of(0, 0)),
			"no node uses":                            graph.Replace(r.of(0), a),
			"use after Close":                         graph.Replace(a, nil),
			"another Device":                          graph.Replace(a, Zeros[uint32](Open(r.T, r.Info.ID), 1)),
		} {
			require.ErrorContains(r, x.Update(graph.SetArg(step, 1, u(9)), change), want)
		}
		r.run(x, 1)
		assert.Equal(r, []uint32{1}, r.read(b))
	})
}
