package sycl_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/ocltest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

const secret = 0x5ec2e7

// leaveSecret puts a block of n secrets in the pool.
func leaveSecret(r Rig, n int) {
	r.Helper()
	require.NoError(r, Upload(r, slices.Repeat([]uint32{secret}, n)...).Close())
}

// shut closes the gate of a queue: its later commands wait until open is called.
func shut(r Rig, q *sycl.Queue) (open func()) {
	r.Helper()
	gate, g := make(chan struct{}), graph.New(r.Device)
	g.Host(func() error { <-gate; return nil })
	exec := Must(g.Finalize())(r)
	defer exec.Close()
	require.NoError(r, exec.Run(q))
	open = sync.OnceFunc(func() { close(gate) })
	r.Cleanup(open)
	return open
}

func TestRecycledMemoryReadsAsZero(t *testing.T) {
	Each(t, func(r Rig) {
		const n = 1001
		step, unordered := r.Kernel(kernels, "step_on"), Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)
		ones, zeros := slices.Repeat([]uint32{1}, n), make([]uint32, n)
		source := Upload(r, ones...)
		for name, firstUse := range map[string]func(*sycl.Queue, *sycl.Buffer[uint32]) (want []uint32){
			"read": func(*sycl.Queue, *sycl.Buffer[uint32]) []uint32 { return zeros },
			"launch": func(q *sycl.Queue, b *sycl.Buffer[uint32]) []uint32 {
				require.NoError(r, q.Launch(step, sycl.Range(n), b, uint32(1)))
				return ones
			},
			"empty launch": func(q *sycl.Queue, b *sycl.Buffer[uint32]) []uint32 {
				require.NoError(r, q.Launch(step, sycl.Range(0), b, uint32(1)))
				return zeros
			},
			"whole copy": func(q *sycl.Queue, b *sycl.Buffer[uint32]) []uint32 {
				Must(sycl.Copy(q, b, source))(r)
				return ones
			},
			"fill of a part": func(q *sycl.Queue, b *sycl.Buffer[uint32]) []uint32 {
				part := Must(b.View(0, n-1))(r)
				defer part.Close()
				Must(sycl.Fill(q, part, 1))(r)
				return slices.Concat(ones[1:], zeros[:1])
			},
			"graph": func(q *sycl.Queue, b *sycl.Buffer[uint32]) []uint32 {
				g := graph.New(r.Device)
				g.Launch(step, sycl.Range(n), b, uint32(1))
				exec := Must(g.Finalize())(r)
				defer exec.Close()
				require.NoError(r, exec.Run(q))
				return ones
			},
		} {
			for _, q := range []*sycl.Queue{r.Queue, unordered} {
				leaveSecret(r, n+5)
				before := r.Device.PoolStats()
				b := Zeros[uint32](r, n)
				require.Equal(r, before.Hits+1, r.Device.PoolStats().Hits)
				want := firstUse(q, b)
				assert.Equal(r, want, Must(sycl.Download(r.Context(), q, b))(r), name)
				assert.Equal(r, want, Download(r, b), name)
			}
		}

		leaveSecret(r, n)
		assert.EqualValues(r, secret, Download(r, Keep(sycl.Alloc[uint32](r.Device, n, sycl.Uninitialized()))(r))[0])
	})
}

func TestPoolRecyclesInQueueOrder(t *testing.T) {
	Each(t, func(r Rig) {
		const rounds = 20
		step, out := r.Kernel(kernels, "step_on"), Zeros[uint32](r, 4096)
		open := shut(r, r.Queue)
		for i := range rounds {
			b, slot := Must(sycl.Alloc[uint32](r.Device, 1))(r), Keep(out.View(i, i+1))(r)
			require.NoError(r, r.Queue.Launch(step, sycl.Range(1), b, uint32(i)))
			Must(sycl.Copy(r.Queue, slot, b))(r)
			require.NoError(r, b.Close())
		}
		assert.Equal(r, 1, r.Device.PoolStats().Blocks, "one block serves all, though no command has run")

		// Another queue neither waits for that block nor touches it.
		other, b := Keep(r.Device.NewQueue())(r), Zeros[uint32](r, 1)
		require.NoError(r, other.Launch(step, sycl.Range(1), b, uint32(77)))
		assert.Equal(r, []uint32{77}, Must(sycl.Download(r.Context(), other, b))(r))
		open()
		assert.Equal(r, sequence[uint32](rounds), Download(r, out)[:rounds])
		assert.Equal(r, []uint32{77}, Download(r, b))
	})
}

func TestSecondQueueWaitsForTheClearingAlone(t *testing.T) {
	Each(t, func(r Rig) {
		step, other := r.Kernel(kernels, "step_on"), Keep(r.Device.NewQueue())(r)
		leaveSecret(r, 1)
		b := Zeros[uint32](r, 1)
		e := Must(r.Queue.Submit(step, sycl.Range(1), nil, b, uint32(1)))(r)
		shut(r, r.Queue)
		Must(other.Submit(step, sycl.Range(1), []*sycl.Event{e}, b, uint32(1)))(r)
		assert.Equal(r, []uint32{4}, Must(sycl.Download(r.Context(), other, b))(r))
	})
}

func TestRequestsNeverSeeEachOther(t *testing.T) {
	requests := func(r Rig) {
		step := r.Kernel(kernels, "step_on")
		require.NoError(r, r.Device.LimitPool(64<<10))
		queues := []*sycl.Queue{r.Queue, Keep(r.Device.NewQueue())(r), Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)}
		var wg sync.WaitGroup
		for g := range uint32(6) {
			wg.Go(func() {
				random := rand.New(rand.NewPCG(5, uint64(g)))
				for range 60 {
					q, n := queues[random.IntN(3)], 256<<(2*random.IntN(3))
					b := Must(sycl.Alloc[uint32](r.Device, n))(r)
					assert.NoError(r, q.Launch(step, sycl.Range(n), b, g+1))
					if random.IntN(2) == 0 { // the others are closed with their launch in flight
						got, err := sycl.Download(r.Context(), q, b)
						assert.NoError(r, err)
						assert.Equal(r, []uint32{g + 1}, slices.Compact(got))
					}
					assert.NoError(r, b.Close())
				}
			})
		}
		wg.Wait()
	}
	Each(t, requests)
	EachStaged(t, requests)
}

func TestPoolIsBoundedAndTrimmed(t *testing.T) {
	Each(t, func(r Rig) {
		held := func() int64 { return r.Device.PoolStats().Bytes }
		assert.Positive(r, r.Device.PoolStats().Limit)
		assert.LessOrEqual(r, r.Device.PoolStats().Limit, r.Info.GlobalMemory/8)
		require.NoError(r, r.Device.LimitPool(7<<10))
		for _, kilobytes := range []int{1, 2, 3, 4, 8} {
			require.NoError(r, Zeros[byte](r, kilobytes<<10).Close())
		}
		assert.EqualValues(r, 7<<10, held(), "the oldest go first, and what is over the limit is not kept")
		assert.Zero(r, sycl.Objects().Live["buffer"])

		open, b := shut(r, r.Queue), Zeros[byte](r, 1)
		Must(sycl.Fill(r.Queue, b, 1))(r)
		require.NoError(r, b.Close())
		ctx, cancel := context.WithCancel(r.Context())
		cancel()
		require.ErrorIs(r, r.Device.TrimPool(ctx), context.Canceled)
		open()
		require.NoError(r, r.Device.TrimPool(r.Context()))
		assert.Zero(r, held())

		late := Zeros[byte](r, 1)
		require.NoError(r, Zeros[byte](r, 1).Close())
		closeRig(r)
		require.NoError(r, late.Close())
		assert.Zero(r, held())
		testenv.RequireLive(r, nil)
		assert.ErrorIs(r, r.Device.TrimPool(r.Context()), sycl.ErrClosed)
	})
}

func TestPoolUnderTheFaultLayer(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t, ocltest.Env(t)...)
		return
	}
	id, layer := Find(t, "pocl").ID, ocltest.Attach(t)
	test := func(name string, f func(Rig)) {
		t.Run(name, func(t *testing.T) { f(Open(t, id).Staged()) })
		testenv.RequireLive(t, nil)
		require.Zero(t, layer.Live())
	}

	test("a warm cycle asks the driver for little", func(r Rig) {
		step := r.Kernel(kernels, "step_on")
		leaveSecret(r, 100)
		counted := []string{"clCreateBuffer", "clReleaseMemObject", "clEnqueueMarkerWithWaitList", "clFlush", "clEnqueueFillBuffer"}
		calls := func() (n []int) {
			for _, function := range counted {
				n = append(n, layer.Calls(function))
			}
			return n
		}
		want := calls()
		assert.Zero(r, want[4], "what is overwritten is not cleared")
		want[4] = 10
		for range 10 {
			b := Zeros[uint32](r, 100)
			require.NoError(r, r.Queue.Launch(step, sycl.Range(100), b, uint32(1)))
			require.NoError(r, b.Close())
		}
		assert.Equal(r, want, calls())
	})

	test("a shortage empties every pool", func(r Rig) {
		step, x, other := r.Kernel(kernels, "step_on"), Upload[uint32](r, 1), Open(r.T, id)
		g := graph.New(r.Device)
		g.Launch(step, sycl.Range(1), x, uint32(0))
		exec, traced := Keep(g.Finalize())(r), Keep(r.Device.NewQueue(sycl.Tracing(1)))(r)
		long := Zeros[byte](r, 100<<10)
		for _, c := range []struct {
			function string
			call     func() error
		}{
			{"clCreateBuffer", func() error { return Keep(sycl.Alloc[byte](r.Device, 1<<20))(r).Close() }},
			{"clEnqueueNDRangeKernel", func() error { return r.Queue.Launch(step, sycl.Range(1), x, uint32(0)) }},
			{"clEnqueueFillBuffer", func() error { return errorOf(sycl.Download(r.Context(), r.Queue, long)) }},
			{"clEnqueueWriteBuffer", func() error { return sycl.Write(r.Context(), r.Queue, long, make([]byte, long.Len())) }},
			{"clEnqueueNDRangeKernel", func() error { return exec.Run(traced) }},
			{"clBuildProgram", func() error { return Keep(r.Device.Build(r.Context(), constant(5)))(r).Close() }},
		} {
			leaveSecret(r, 1000)
			leaveSecret(other, 1000)
			layer.Fail(c.function, ocltest.OutOfDeviceMemory, 1)
			require.NoError(r, c.call(), c.function)
			assert.Zero(r, other.Device.PoolStats().Bytes, c.function)
		}
		require.NoError(r, traced.Wait(r.Context()))
		assert.Equal(r, []uint32{9}, Download(r, x), "each launch ran once")

		layer.Fail("clCreateBuffer", ocltest.OutOfDeviceMemory, ocltest.Always)
		defer layer.Fail("clCreateBuffer", 0, 0)
		require.ErrorIs(r, errorOf(sycl.Alloc[byte](r.Device, 3<<20)), sycl.ErrOutOfDeviceMemory)
		assert.Zero(r, r.Device.PoolStats().Bytes)
		assert.Equal(r, make([]byte, long.Len()), Download(r, long), "a transfer does without pinned memory")
	})

	test("without memory, a busy block is waited for", func(r Rig) {
		step, kept, other := r.Kernel(kernels, "step_on"), Upload(r, make([]uint32, 1)...), Keep(r.Device.NewQueue())(r)
		open, first := shut(r, r.Queue), Zeros[uint32](r, 1)
		require.NoError(r, r.Queue.Launch(step, sycl.Range(1), first, uint32(secret)))
		Must(sycl.Copy(r.Queue, kept, first))(r)
		require.NoError(r, first.Close())
		layer.Fail("clCreateBuffer", ocltest.OutOfDeviceMemory, 1)
		second := Zeros[uint32](r, 1)
		require.NoError(r, other.Launch(step, sycl.Range(1), second, uint32(2)))
		stillWaits(r, other.Wait)
		open()
		assert.Equal(r, []uint32{secret}, Download(r, kept))
		assert.Equal(r, []uint32{2}, Must(sycl.Download(r.Context(), other, second))(r))
	})

	const invalidOperation = -59
	test("a failed first write leaves zeros", func(r Rig) {
		leaveSecret(r, 2)
		b := Zeros[uint32](r, 2)
		layer.Fail("clEnqueueWriteBuffer", invalidOperation, 1)
		require.Error(r, sycl.Write(r.Context(), r.Queue, b, []uint32{1, 2}))
		assert.Equal(r, []uint32{0, 0}, Download(r, b))
	})

	test("a transfer that fails halfway leaves nothing behind", func(r Rig) {
		want := sequence[uint32](100 << 10)
		b, got := Upload(r, want...), make([]uint32, len(want))
		for _, c := range []struct {
			function string
			call     func() error
		}{
			{"clEnqueueWriteBuffer", func() error { return sycl.Write(r.Context(), r.Queue, b, want) }},
			{"clEnqueueReadBuffer", func() error { return sycl.Read(r.Context(), r.Queue, got, b) }},
			{"clEnqueueWriteBuffer", func() error { return errorOf(sycl.WriteAsync(r.Queue, b, want)) }},
			{"clEnqueueReadBuffer", func() error { return errorOf(sycl.ReadAsync(r.Queue, got, b)) }},
		} {
			layer.FailAfter(c.function, 6, invalidOperation, 1)
			require.ErrorContains(r, c.call(), c.function)
			require.True(r, slices.Equal(want, Download(r, b)))
		}
	})
}
