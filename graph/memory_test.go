package graph_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

const (
	elements = 1024
	room     = 4 * elements
)

var all = sycl.Range(elements)

func repeated(value uint32) []uint32 { return slices.Repeat([]uint32{value}, elements) }

// through adds a buffer's life: it starts as zero, gets add, and is mixed into a new output.
func (r rig) through(g *graph.Graph, add uint32, after ...graph.Node) (out *buffer, free graph.Node) {
	out, tmp := Zeros[uint32](r.Rig, elements), graph.Alloc[uint32](g, elements)
	g.AllocNode(tmp).After(after...)
	g.Launch(r.step, all, tmp, add)
	g.Launch(r.mix, all, tmp, out, u(0))
	return out, g.Free(tmp)
}

func TestLaterAllocationsReuseBoth(t *testing.T) {
	eachWay(t, func(r rig) {
		g := r.newGraph()
		a, freeA := r.through(g, 1)
		b, freeB := r.through(g, 2)
		assert.EqualValues(r, 2*room, r.finalize(g).MemoryBytes(), "independent allocations never share")

		c, _ := r.through(g, 3, freeA, freeB)
		between := g.Launch(r.step, one, r.of(0), u(0)).After(freeA, freeB)
		d, _ := r.through(g, 4, between)
		x := r.finalize(g)
		assert.EqualValues(r, 2*room, x.MemoryBytes())
		r.run(x, 2)
		for i, out := range []*buffer{a, b, c, d} {
			assert.Equal(r, repeated(6*u(i+1)), r.read(out))
		}
	})
}

func TestRecordedAllocationsReuseBoth(t *testing.T) {
	eachWay(t, func(r rig) {
		g, q, out := r.newGraph(), r.Queue, Zeros[uint32](r.Rig, elements)
		Must(g.Record(q, func() error {
			for pair := range 2 {
				a, b := graph.Alloc[uint32](g, elements), graph.Alloc[uint32](g, elements)
				require.NoError(r, q.Launch(r.step, all, a, u(pair+1)))
				require.NoError(r, q.Launch(r.mix, all, a, b, u(10)))
				require.NoError(r, q.Launch(r.mix, all, b, out, u(0)))
				g.Free(a)
				g.Free(b)
			}
			return nil
		}))(r)
		x := r.finalize(g)
		assert.EqualValues(r, 2*room, x.MemoryBytes())
		r.run(x, 1)
		assert.Equal(r, repeated(11*5+12), r.read(out))
	})
}

func TestChainedLivesTakeOneRoomAndStartAsZero(t *testing.T) {
	eachWay(t, func(r rig) {
		g := r.newGraph()
		a, free := r.through(g, 1)
		b, free := r.through(g, 2, free)
		c, _ := r.through(g, 3, free)
		x := r.finalize(g)
		assert.EqualValues(r, room, x.MemoryBytes())
		for _, factor := range []uint32{1, 6, 31} {
			r.run(x, 1)
			assert.Equal(r, [][]uint32{repeated(factor), repeated(2 * factor), repeated(3 * factor)}, [][]uint32{r.read(a), r.read(b), r.read(c)})
		}
	})
}

func TestAllocationAfterNoFreeReusesNothing(t *testing.T) {
	eachDevice(t, func(r rig) {
		g := r.newGraph()
		_, free := r.through(g, 1)
		r.through(g, 2, free)
		r.through(g, 3)
		assert.EqualValues(r, 2*room, r.finalize(g).MemoryBytes())
	})
}

func TestEmptyGraph(t *testing.T) {
	eachWay(t, func(r rig) {
		g := r.newGraph()
		x := r.finalize(g)
		assert.Zero(r, x.MemoryBytes())
		r.run(x, 2)

		none := graph.Alloc[uint32](g, 0)
		graph.Fill(g, none, 1)
		g.Launch(r.step, sycl.Range(0), none, u(1))
		g.Free(none)
		x = r.finalize(g)
		assert.Zero(r, x.MemoryBytes())
		r.run(x, 1)
		require.NoError(r, r.on.Wait(r.Context()))
	})
}

func TestSizesFromOneByteTo200MB(t *testing.T) {
	eachDevice(t, func(r rig) {
		sizes := []int{1, 200e6, 3, 1000, 1<<20 + 1, 17e6, 255}
		g, seen := r.newGraph(), r.of(0)
		for _, size := range sizes {
			b := graph.Alloc[byte](g, size)
			g.Launch(r.ends, one, b, uint64(size), seen)
			g.Free(b)
		}
		x := r.finalize(g)
		assert.InDelta(r, 200e6, x.MemoryBytes(), float64(r.Info.Alignment))
		r.run(x, 2)
		assert.Equal(r, []uint32{2 * u(len(sizes))}, r.read(seen), "each was zero at both ends")
	})
}

// Zeroing costs no room: a buffer's life starts at its first use, and with no Free it ends at its last.
func TestPipelineTakesTwoRooms(t *testing.T) {
	eachWay(t, func(r rig) {
		g, from := r.newGraph(), r.of(repeated(7)...)
		for range 10 {
			to := graph.Alloc[uint32](g, elements)
			g.Launch(r.mix, all, from, to, u(1))
			from = to
		}
		got := make([]uint32, elements)
		graph.Read(g, got, from)
		x := r.finalize(g)
		assert.EqualValues(r, 2*room, x.MemoryBytes())
		r.run(x, 3)
		require.NoError(r, r.on.Wait(r.Context()))
		assert.Equal(r, repeated(17), got)
	})
}

func TestRunsDoNotTrampleEachOther(t *testing.T) {
	eachWay(t, func(r rig) {
		g, outs := r.newGraph(), []*buffer{r.of(0), r.of(0)}
		tmp := graph.Alloc[uint32](g, 1)
		g.Launch(r.step, one, tmp, u(1))
		g.Launch(r.late, one, graph.Alloc[uint32](g, 1), u(0), rounds/10)
		g.Barrier()
		g.Launch(r.step, one, tmp, u(1))
		g.Launch(r.mix, one, tmp, outs[0], u(0))
		first, second := r.finalize(g), r.finalize(g)
		require.NoError(r, second.Update(graph.Replace(outs[0], outs[1])))

		queues := []*sycl.Queue{r.on, r.newQueue(), r.newQueue(sycl.OutOfOrder())}
		done := make(chan error)
		for _, q := range queues {
			for _, x := range []*graph.Exec{first, second} {
				go func() { done <- x.Run(q) }()
			}
		}
		for range 6 {
			require.NoError(r, <-done)
		}
		for _, q := range queues {
			require.NoError(r, q.Wait(r.Context()))
		}
		assert.Equal(r, [][]uint32{{4 * 31}, {4 * 31}}, [][]uint32{r.read(outs[0]), r.read(outs[1])})
	})
}
