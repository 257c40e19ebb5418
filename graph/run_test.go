package graph_test

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

func TestEveryKindOfNode(t *testing.T) {
	eachWay(t, func(r rig) {
		g := r.newGraph()
		in, out, triples := []uint32{1, 2, 3, 4}, make([]uint32, 4), make([][3]uint32, 5)
		a, b, c := graph.Alloc[uint32](g, 4), graph.Alloc[uint32](g, 4, graph.Uninitialized()), graph.Alloc[[3]uint32](g, 5)
		start := g.Tag()
		graph.Write(g, a, in)
		g.Launch(r.reverse, sycl.Range(4).Local(4), a, sycl.Local[uint32](4))
		graph.Copy(g, b, a)
		graph.Fill(g, r.view(b, 1, 2), 9)
		graph.Read(g, out, b)
		graph.Fill(g, c, [3]uint32{1, 2, 3})
		graph.Read(g, triples, c)
		g.Host(func() error { copy(in, out); return nil }, graph.Reads(out), graph.Writes(in))
		g.Barrier()
		g.Launch(r.late, one, a, u(1), rounds)
		end := g.Tag()
		x := r.finalize(g)
		_, err := x.Time(r.Context(), end)
		require.ErrorContains(r, err, "has not run")

		r.run(x, 2)
		require.NoError(r, r.on.Wait(r.Context()))
		assert.Equal(r, []uint32{1, 9, 9, 4}, out)
		assert.Equal(r, [3]uint32{1, 2, 3}, triples[4])
		assert.Greater(r, Must(x.Time(r.Context(), end))(r), Must(x.Time(r.Context(), start))(r))
	})
}

func TestNativeReplayIsUsedWhenAsked(t *testing.T) {
	eachWay(t, func(r rig) {
		g, b := r.newGraph(), r.of(0)
		for i := range 3 {
			g.Launch(r.step, one, b, u(i+1))
		}
		x := r.finalize(g)
		r.run(x, 2)
		assert.Equal(r, []uint32{18*27 + 18}, r.read(b))
		switch driver := Driver(r.Info); {
		case !r.native || driver == "intel-cpu":
			assert.Zero(r, x.NativeCommands())
		case driver == "pocl" && strings.HasPrefix(r.Info.DriverVersion, "3.") || r.Info.Backend == "level_zero":
			assert.Equal(r, 3, x.NativeCommands())
		}
	})
}

func TestExplicitEdgesAndTheQueueOrderARun(t *testing.T) {
	eachWay(t, func(r rig) {
		var mu sync.Mutex
		var order []int
		g, b := r.newGraph(), r.of(0)
		note := func(i int) graph.Node {
			return g.Host(func() error { mu.Lock(); defer mu.Unlock(); order = append(order, i); return nil }, graph.Reads([]byte{}))
		}
		third, first, second := note(3), note(1), note(2)
		third.After(second.After(first))
		g.Launch(r.step, one, b, u(1))
		g.Launch(r.late, one, r.of(0), u(0), rounds)
		g.Launch(r.step, one, b, u(1)).After(third)
		x := r.finalize(g)
		require.NoError(r, r.on.Launch(r.late, one, b, u(2), rounds))
		r.run(x, 1)
		require.NoError(r, r.on.Launch(r.step, one, b, u(0)))
		assert.Equal(r, []uint32{66}, r.read(b))
		mu.Lock()
		defer mu.Unlock()
		assert.Equal(r, []int{1, 2, 3}, order)
	})
}

func TestSubgraphs(t *testing.T) {
	eachWay(t, func(r rig) {
		g, child, out := r.newGraph(), r.newGraph(), r.of(0)
		parents, own := graph.Alloc[uint32](g, 1), graph.Alloc[uint32](child, 1)
		inner := child.Launch(r.step, one, own, u(2))
		child.Launch(r.mix, one, own, parents, u(0))
		child.Free(own)
		g.Subgraph(child).After(g.Subgraph(child))
		_, err := g.Finalize()
		require.ErrorIs(r, err, graph.ErrCycle, "memory puts the first before the second")

		g = r.newGraph()
		child = r.newGraph()
		parents, own = graph.Alloc[uint32](g, 1), graph.Alloc[uint32](child, 1)
		foreign := inner
		inner = child.Launch(r.step, one, own, u(2))
		child.Launch(r.mix, one, own, parents, u(0))
		first := g.Subgraph(child)
		g.Subgraph(child).After(first)
		g.Launch(r.mix, one, parents, out, u(0))
		require.NoError(r, child.Close())
		x := r.finalize(g)
		assert.LessOrEqual(r, x.MemoryBytes(), int64(2*r.Info.Alignment))
		r.run(x, 1)
		assert.Equal(r, []uint32{12}, r.read(out))

		require.ErrorContains(r, x.Update(graph.SetArg(foreign, 1, u(1))), "does not have this node")
		require.NoError(r, x.Update(graph.SetArg(inner, 1, u(1))))
		r.run(x, 1)
		assert.Equal(r, []uint32{66}, r.read(out))
	})
}

func TestHostFunctionsDoNotBlockRun(t *testing.T) {
	eachWay(t, func(r rig) {
		g, b, value := r.newGraph(), r.of(0), []uint32{0}
		pass, open := r.gate()
		g.Host(func() error { defer func() { value[0] = 5 }(); return pass() })
		graph.Write(g, b, value)
		x := r.finalize(g)
		r.run(x, 1)
		require.NoError(r, r.on.Launch(r.step, one, b, u(1)))
		require.NoError(r, x.Close())
		open()
		assert.Equal(r, []uint32{16}, r.read(b))
	})
}

func TestHostFunctionsHoldNoThreads(t *testing.T) {
	eachDevice(t, func(r rig) {
		const functions = 100
		g, calls := r.newGraph(), 0
		pass, open := r.gate()
		for range functions {
			g.Host(func() error { calls++; return pass() })
		}
		before := testenv.Threads(r)
		r.run(r.finalize(g), 1)
		assert.Less(r, testenv.Threads(r)-before, 20)
		open()
		require.NoError(r, r.on.Wait(r.Context()))
		assert.Equal(r, functions, calls)
	})
}

func TestHostFailuresReachWait(t *testing.T) {
	failure := errors.New("no more input")
	eachWay(t, func(r rig) {
		for want, f := range map[string]func() error{
			"no more input":       func() error { return failure },
			"panic: oh":           func() error { panic("oh") },
			"ended its goroutine": func() error { runtime.Goexit(); return nil },
		} {
			g, b := r.newGraph(), r.of(0)
			g.Host(f).Named("feed")
			g.Launch(r.step, one, b, u(1))
			r.run(r.finalize(g), 1)
			err := r.on.Wait(r.Context())
			require.ErrorContains(r, err, want)
			require.ErrorContains(r, err, `node 0 (host function "feed")`)
			assert.Equal(r, want == failure.Error(), errors.Is(err, failure))
			require.NoError(r, r.on.Wait(r.Context()))
			assert.Equal(r, []uint32{1}, r.read(b))
		}
	})
}

func TestClosingEverythingWithRunsQueued(t *testing.T) {
	eachWay(t, func(r rig) {
		dev := Must(sycl.Open(r.Info.ID))(r)
		q, program := Must(dev.NewQueue())(r), Must(dev.Build(r.Context(), sycl.OpenCLC(kernelsText)))(r)
		mix, b := Must(program.Kernel("mix_in"))(r), Must(sycl.Alloc[uint32](dev, 1))(r)
		g, got := graph.New(dev), []uint32{0}
		pass, open := r.gate()
		g.Host(pass)
		g.Launch(mix, one, graph.Alloc[uint32](g, 1), b, u(1))
		graph.Read(g, got, b)
		require.NoError(r, errors.Join(mix.Close(), b.Close(), program.Close(), dev.Close()))
		x := Must(g.Finalize(r.replay))(r)
		require.NoError(r, errors.Join(x.Run(q), x.Run(q), g.Close(), x.Close(), x.Close()))
		require.ErrorIs(r, x.Run(q), sycl.ErrClosed)
		runtime.GC()
		open()
		require.NoError(r, errors.Join(q.Wait(r.Context()), q.Close()))
		assert.Equal(r, []uint32{6}, got)
	})
}

func TestOwnership(t *testing.T) {
	Find(t, "pocl")
	build := func() (*graph.Graph, *sycl.Buffer[uint32], *sycl.Device) {
		dev := Must(sycl.Open(""))(t)
		g, b := graph.New(dev), Must(sycl.Alloc[uint32](dev, 1))(t)
		graph.Copy(g, b, graph.Alloc[uint32](g, 1))
		return g, b, dev
	}
	// A finalized graph and its buffers need no Close.
	testenv.Forgets(t, 0, func() {
		g, b, dev := build()
		x := Must(g.Finalize())(t)
		require.NoError(t, errors.Join(x.Close(), b.Close(), dev.Close()))
		testenv.RequireLive(t, nil)
		_, err := g.Finalize()
		require.ErrorIs(t, err, sycl.ErrClosed)
	})
	testenv.Forgets(t, 2, func() {
		g, b, dev := build()
		Must(g.Finalize())(t)
		graph.Fill(g, b, 1)
		require.NoError(t, errors.Join(b.Close(), dev.Close()))
	})
}

func TestReplayAllocatesNothing(t *testing.T) {
	eachWay(t, func(r rig) {
		g, b := r.newGraph(), r.of(0)
		tmp := graph.Alloc[uint32](g, 1)
		g.Launch(r.step, one, tmp, u(1))
		g.Launch(r.mix, one, tmp, b, u(1))
		graph.Copy(g, tmp, b)
		x := r.finalize(g)
		r.run(x, 1)
		var err error
		assert.Zero(r, testing.AllocsPerRun(50, func() { err = errors.Join(err, x.Run(r.on)) }))
		require.NoError(r, errors.Join(err, r.on.Wait(r.Context())))
	})
}

// This is past the bounds on kernel instances and on one command buffer.
func TestLongGraph(t *testing.T) {
	eachWay(t, func(r rig) {
		g, b, want := r.newGraph(), r.of(0), uint32(0)
		var last graph.Node
		for i := range 2100 {
			last, want = g.Launch(r.step, one, b, u(i)), want*3+u(i)
		}
		x := r.finalize(g)
		require.NoError(r, x.Update(graph.SetArg(last, 1, u(2100))))
		r.run(x, 1)
		assert.Equal(r, []uint32{want + 1}, r.read(b))
		require.NoError(r, sycl.Write(r.Context(), r.on, b, []uint32{0}))
		r.run(x, 1)
		assert.Equal(r, []uint32{want + 1}, r.read(b))
	})
}

func TestHostFunctionOnSharedMemory(t *testing.T) {
	eachWay(t, func(r rig) {
		if !r.Info.SharedMemory {
			r.Skip("the device has no shared memory")
		}
		g, b := r.newGraph(), Keep(sycl.Alloc[uint32](r.Device, 1, sycl.Shared()))(r)
		g.Launch(r.late, one, b, u(2), rounds)
		g.Host(func() error { return b.Access(func(values []uint32) { values[0] += 5 }) }, graph.Writes(b))
		g.Launch(r.step, one, b, u(1))
		r.run(r.finalize(g), 2)
		assert.Equal(r, []uint32{22}, r.read(b))
	})
}

func TestLargeGraph(t *testing.T) {
	if testing.Short() {
		t.Skip("it has 100,000 nodes")
	}
	eachDevice(t, func(r rig) {
		g, from := r.newGraph(), r.of(repeated(0)...)
		for range 100_000 / 7 { // stacked diamonds
			left, right, to := graph.Alloc[uint32](g, elements), graph.Alloc[uint32](g, elements), graph.Alloc[uint32](g, elements)
			graph.Copy(g, left, from)
			graph.Copy(g, right, from)
			g.Launch(r.mix, all, left, right, u(0))
			graph.Copy(g, to, right)
			from = to
		}
		assert.EqualValues(r, 3*room, r.finalize(g).MemoryBytes())
	})
}
