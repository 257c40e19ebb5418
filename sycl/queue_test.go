package sycl_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

func TestEventsOrderWorkAcrossQueues(t *testing.T) {
	Each(t, func(r Rig) {
		slow, step, x := r.Kernel(kernels, "slow"), r.Kernel(kernels, "step_on"), Zeros[uint32](r, 1)
		queues := []*sycl.Queue{r.Queue, Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r), Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)}
		e := Must(queues[1].Submit(slow, sycl.Range(1), nil, x, slowRounds(r.Info)/10))(r)
		want := uint32(1)
		for i := range uint32(30) {
			// An empty launch passes the order on like any other.
			size := min(1, int(i%7))
			e = Must(queues[i/2%3].Submit(step, sycl.Range(size), []*sycl.Event{nil, e}, x, i))(r)
			if size > 0 {
				want = want*3 + i
			}
		}
		Must(r.Queue.Barrier(e))(r)
		assert.Equal(r, []uint32{want}, Download(r, x))

		_, err := Open(r.T, r.Info.ID).Queue.Barrier(e)
		assert.ErrorContains(r, err, "belongs to another Device")
	})
}

func TestOutOfOrderQueueKeepsBarriersAndBlockingCallsInOrder(t *testing.T) {
	Each(t, func(r Rig) {
		slow, step, x := r.Kernel(kernels, "slow"), r.Kernel(kernels, "step_on"), Zeros[uint32](r, 1)
		q := Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)
		rounds := slowRounds(r.Info) / 10
		for _, listed := range []bool{false, true} {
			require.NoError(r, sycl.Write(r.Context(), q, x, []uint32{100}))
			var other *sycl.Event
			if listed {
				other = Must(r.Queue.Submit(slow, sycl.Range(1), nil, Zeros[uint32](r, 1), rounds/4))(r)
			}
			require.NoError(r, q.Launch(slow, sycl.Range(1), x, rounds))
			Must(q.Barrier(other))(r)
			require.NoError(r, q.Launch(step, sycl.Range(1), x, uint32(2)))
			assert.Equal(r, []uint32{5}, Must(sycl.Download(r.Context(), q, x))(r))
		}
		require.NoError(r, q.Launch(slow, sycl.Range(1), x, rounds))
		require.NoError(r, q.Wait(r.Context()))
		assert.Equal(r, []uint32{1}, Download(r, x))
	})
}

func TestCancelledWaitLeavesTheWorkRunning(t *testing.T) {
	Each(t, func(r Rig) {
		slow, x := r.Kernel(kernels, "slow"), Zeros[uint32](r, 1)
		e := Must(r.Queue.Submit(slow, sycl.Range(1), nil, x, 2*slowRounds(r.Info)))(r)
		for _, wait := range []func(context.Context) error{
			e.Wait, r.Queue.Wait,
			func(ctx context.Context) error { return errorOf(sycl.Download(ctx, r.Queue, x)) },
			func(ctx context.Context) error { return errorOf(sycl.Upload(ctx, r.Queue, make([]byte, 4<<20))) },
		} {
			ctx, cancel := context.WithTimeout(r.Context(), 2*time.Millisecond)
			require.ErrorIs(r, wait(ctx), context.DeadlineExceeded)
			cancel()
		}
		assert.Equal(r, []uint32{1}, Download(r, x))
	})
}

func TestWaitersTakeNoThreadEach(t *testing.T) {
	Each(t, func(r Rig) {
		const waiters = 300
		slow, x := r.Kernel(kernels, "slow"), Zeros[uint32](r, 1)
		queues := []*sycl.Queue{r.Queue, Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)}
		targets := Zeros[uint32](r, waiters)
		before := testenv.Threads(r)
		first := Must(r.Queue.Submit(slow, sycl.Range(1), nil, x, slowRounds(r.Info)))(r)
		var wg sync.WaitGroup
		for i := range waiters {
			e := Must(sycl.Copy(queues[i%2], Keep(targets.View(i, i+1))(r), x, first))(r)
			wg.Go(func() { assert.NoError(r, e.Wait(r.Context())) })
			wg.Go(func() { assert.NoError(r, queues[i%2].Wait(r.Context())) })
		}
		wg.Wait()
		assert.Less(r, testenv.Threads(r)-before, waiters/4) // Go keeps the threads that it has made
		assert.NotContains(r, Download(r, targets), uint32(0))
	})
}

func TestEventTimes(t *testing.T) {
	Each(t, func(r Rig) {
		slow, x := r.Kernel(kernels, "slow"), Zeros[uint32](r, 1)
		q := Keep(r.Device.NewQueue(sycl.Profiling()))(r)
		var previous sycl.Times
		for range 2 {
			began := time.Now()
			times := Must(Must(q.Submit(slow, sycl.Range(1), nil, x, slowRounds(r.Info)/20))(r).Times(r.Context()))(r)
			assert.LessOrEqual(r, previous.End, times.Start)
			assert.LessOrEqual(r, times.Submit, times.Start)
			assert.Greater(r, times.End-times.Start, 100*time.Microsecond)
			assert.Less(r, times.End-times.Start, 2*time.Since(began))
			previous = times
		}
		unordered := Keep(r.Device.NewQueue(sycl.Profiling(), sycl.OutOfOrder()))(r)
		require.NoError(r, unordered.Launch(slow, sycl.Range(1), x, uint32(1e5)))
		assert.LessOrEqual(r, previous.Start, Must(Must(unordered.Barrier())(r).Times(r.Context()))(r).Submit)

		_, err := Must(r.Queue.Barrier())(r).Times(r.Context())
		assert.ErrorContains(r, err, "Profiling")
	})
}
