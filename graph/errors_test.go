package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

func TestMistakesNameTheNode(t *testing.T) {
	eachDevice(t, func(r rig) {
		plain, foreign := r.of(0), graph.Alloc[uint32](r.newGraph(), 1)
		for _, c := range []struct {
			is    error
			text  string
			build func(g *graph.Graph, tmp *buffer)
		}{
			{graph.ErrCycle, `node 2 (fill "b") -> node 1 (fill) -> node 2`, func(g *graph.Graph, tmp *buffer) {
				graph.Fill(g, tmp, 1).After(graph.Fill(g, tmp, 2).Named("b"))
			}},
			{graph.ErrCycle, "node 1 (barrier) -> node 1", func(g *graph.Graph, _ *buffer) { n := g.Barrier(); n.After(n) }},
			{graph.ErrUseAfterFree, "node 2 (kernel step_on): use after Free: node 1 (free)", func(g *graph.Graph, tmp *buffer) {
				g.Free(tmp)
				g.Launch(r.step, one, r.view(tmp, 0, 1), u(1))
			}},
			{graph.ErrDoubleFree, "node 2 (free)", func(g *graph.Graph, tmp *buffer) { g.Free(tmp); g.Free(tmp) }},
			{graph.ErrNotOwned, "node 1 (free)", func(g *graph.Graph, _ *buffer) { g.Free(plain) }},
			{graph.ErrNotOwned, "node 1 (free)", func(g *graph.Graph, _ *buffer) { g.Free(foreign) }},
			{graph.ErrNotOwned, "node 1 (free)", func(g *graph.Graph, tmp *buffer) { g.Free(r.view(tmp, 0, 1)) }},
			{graph.ErrNotOwned, "node 1 (free)", func(g *graph.Graph, _ *buffer) { g.Free(nil) }},
			{graph.ErrOutsideGraph, "node 1 (copy)", func(g *graph.Graph, _ *buffer) { graph.Copy(g, plain, foreign) }},
			{graph.ErrOutsideGraph, "node 1 (host function)", func(g *graph.Graph, tmp *buffer) { g.Host(func() error { return nil }, graph.Reads(tmp)) }},
			{graph.ErrOutsideGraph, "node 4 (fill)", func(g *graph.Graph, _ *buffer) {
				child := r.newGraph()
				its := graph.Alloc[uint32](child, 1)
				g.Subgraph(child)
				graph.Fill(g, its, 1)
			}},
			{sycl.ErrClosed, "node 1 (kernel)", func(g *graph.Graph, tmp *buffer) { g.Launch(nil, one, tmp) }},
			{sycl.ErrClosed, "node 1 (fill)", func(g *graph.Graph, tmp *buffer) { require.NoError(r, tmp.Close()); graph.Fill(g, tmp, 1) }},
			{sycl.ErrClosed, "graph", func(g *graph.Graph, _ *buffer) {
				n := g.Tag()
				require.NoError(r, g.Close())
				g.Barrier().After(n.Named("late"))
			}},
			{sycl.ErrOutOfDeviceMemory, "node 1 (alloc)", func(g *graph.Graph, _ *buffer) { graph.Fill(g, graph.Alloc[uint32](g, 1<<60), 1) }},
			{sycl.ErrOutOfDeviceMemory, "its buffers need", func(g *graph.Graph, _ *buffer) {
				for range r.Info.GlobalMemory>>27 + 1 {
					graph.Fill(g, graph.Alloc[byte](g, 1<<27), 1)
				}
			}},
			{nil, "node 1 (alloc): negative length", func(g *graph.Graph, _ *buffer) { graph.Alloc[uint32](g, -1) }},
			{nil, "node 1 (kernel): kernel step_on: argument 1", func(g *graph.Graph, tmp *buffer) { g.Launch(r.step, one, tmp, 1.5); g.Free(plain) }},
			{nil, "node 1 (barrier): it cannot come after", func(g *graph.Graph, _ *buffer) { g.Barrier().After(r.newGraph().Barrier()) }},
			{nil, "node 1 (host function): the function is nil", func(g *graph.Graph, _ *buffer) { g.Host(nil) }},
			{nil, "node 1 (sub-graph): graph: node 0 (free)", func(g *graph.Graph, tmp *buffer) { child := r.newGraph(); child.Free(tmp); g.Subgraph(child) }},
		} {
			g := r.newGraph()
			c.build(g, graph.Alloc[uint32](g, 2))
			_, err := g.Finalize()
			assert.ErrorContains(r, err, c.text)
			if c.is != nil {
				assert.ErrorIs(r, err, c.is)
			}
		}
	})
}

func TestGraphBufferOutsideItsGraph(t *testing.T) {
	eachDevice(t, func(r rig) {
		g := r.newGraph()
		g.Barrier()
		tmp := graph.Alloc[uint32](g, 2)
		r.run(r.finalize(g), 1)
		_, download := sycl.Download(r.Context(), r.Queue, tmp)
		_, fill := sycl.Fill(r.Queue, r.view(tmp, 1, 2), 1)
		for _, err := range []error{download, fill, r.Queue.Launch(r.step, one, tmp, u(1)), tmp.Access(func([]uint32) {})} {
			require.ErrorIs(r, err, graph.ErrOutsideGraph)
			require.ErrorContains(r, err, "node 1 (alloc)")
		}
	})
}

func TestOtherDevices(t *testing.T) {
	eachDevice(t, func(r rig) {
		other := Open(r.T, r.Info.ID)
		require.ErrorContains(r, r.finalize(r.newGraph()).Run(other.Queue), "another Device")
		_, err := r.newGraph().Record(other.Queue, func() error { return nil })
		require.ErrorContains(r, err, "another Device")

		g := graph.New(nil)
		g.Launch(r.step, one, graph.Alloc[uint32](g, 1), u(1))
		_, err = g.Finalize()
		require.ErrorIs(r, err, sycl.ErrClosed)
		require.ErrorIs(r, (*graph.Exec)(nil).Run(r.Queue), sycl.ErrClosed)
	})
}
