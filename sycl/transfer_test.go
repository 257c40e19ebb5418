package sycl_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

func noise(seed byte, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// stillWaits checks that a call waits until its context ends.
func stillWaits(r Rig, call func(context.Context) error) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), 20*time.Millisecond)
	defer cancel()
	require.ErrorIs(r, call(ctx), context.DeadlineExceeded)
}

func TestStagedTransfersOfEveryLength(t *testing.T) {
	EachStaged(t, func(r Rig) {
		s := SmallStaging
		for _, q := range []*sycl.Queue{r.Queue, Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)} {
			for i, n := range []int{1, s.Bounce, s.Pipeline - 1, s.Pipeline, 3 * s.Piece, s.Ring - 1, s.Ring, s.Ring + 1, 9*s.Chunk + 7} {
				whole := Zeros[byte](r, n+2)
				b, want, got := Keep(whole.View(1, n+1))(r), noise(byte(i), n), make([]byte, n)
				require.NoError(r, sycl.Write(r.Context(), q, b, want))
				require.NoError(r, Must(sycl.ReadAsync(q, got, b))(r).Wait(r.Context()))
				require.True(r, bytes.Equal(want, got), "%d bytes", n)
				slices.Reverse(want)
				Must(sycl.WriteAsync(q, b, want))(r)
				got = Must(sycl.Download(r.Context(), q, whole))(r)
				require.True(r, bytes.Equal(slices.Concat([]byte{0}, want, []byte{0}), got), "%d bytes", n)
			}
		}
		assert.Positive(r, r.Device.PoolStats().StagingBytes)
		require.NoError(r, r.Queue.Wait(r.Context()))
	})
}

func TestDevicesInTheHostsMemoryStageNothing(t *testing.T) {
	Each(t, func(r Rig) {
		want := noise(1, 40<<20+1)
		b := Upload(r, want...)
		require.True(r, bytes.Equal(want, Download(r, b)))
		assert.Equal(r, r.Info.Integrated, r.Device.PoolStats().StagingBytes == 0)
	})
}

// Nothing here may block, or touch a slice, while the queue is held up.
func TestStagedTransfersKeepQueueOrder(t *testing.T) {
	EachStaged(t, func(r Rig) {
		const n = 40 << 10
		step, first, second := r.Kernel(kernels, "step_on"), Zeros[uint32](r, n), Zeros[uint32](r, n)
		other, between, last := Keep(r.Device.NewQueue())(r), make([]uint32, n), make([]uint32, n)
		open := shut(r, r.Queue)
		Must(sycl.WriteAsync(r.Queue, first, sequence[uint32](n)))(r)
		require.NoError(r, r.Queue.Launch(step, sycl.Range(n), first, uint32(1)))
		Must(sycl.ReadAsync(r.Queue, between, first))(r)
		written := Must(sycl.WriteAsync(r.Queue, second, between))(r)
		assert.EqualValues(r, SmallStaging.Ring, r.Device.PoolStats().StagingBytes, "a queue's transfers share a ring")
		read := Must(sycl.ReadAsync(other, last, second, written))(r)
		stillWaits(r, read.Wait)
		open()
		require.NoError(r, read.Wait(r.Context()))
		for i, got := range last {
			if got != uint32(3*i+1) {
				r.Fatalf("element %d is %d", i, got)
			}
		}
	})
}

func TestCancelledStagedTransferLetsGoOfItsSlice(t *testing.T) {
	EachStaged(t, func(r Rig) {
		for _, n := range []int{100, 200 << 10} {
			want, got := noise(2, n), make([]byte, n)
			b, open := Upload(r, want...), shut(r, r.Queue)
			stillWaits(r, func(ctx context.Context) error { return sycl.Read(ctx, r.Queue, got, b) })
			stillWaits(r, func(ctx context.Context) error { return sycl.Write(ctx, r.Queue, b, want) })
			open()
			assert.True(r, bytes.Equal(want, Download(r, b)))
			assert.True(r, bytes.Equal(make([]byte, n), got))
		}
	})
}

func TestStagingIsBoundedUnderLoad(t *testing.T) {
	EachStaged(t, func(r Rig) {
		require.NoError(r, r.Device.LimitPool(0)) // so that the driver frees beside the transfers
		var wg sync.WaitGroup
		queues := []*sycl.Queue{r.Queue, Keep(r.Device.NewQueue())(r), Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)}
		for g := range 6 {
			wg.Go(func() {
				for i := range 8 {
					q, want := queues[g%3], noise(byte(8*g+i), 1+i*20000)
					b, got := Must(sycl.Upload(r.Context(), q, want))(r), make([]byte, len(want))
					e := Must(sycl.ReadAsync(q, got, b))(r)
					assert.NoError(r, b.Close())
					assert.LessOrEqual(r, r.Device.PoolStats().StagingBytes, 3*SmallStaging.Budget)
					assert.NoError(r, e.Wait(r.Context()))
					assert.True(r, bytes.Equal(want, got))
				}
			})
		}
		wg.Wait()
		require.NoError(r, r.Device.TrimPool(r.Context()))
		assert.Zero(r, r.Device.PoolStats().StagingBytes)
	})
}

func TestStagedTransferIsOneCommand(t *testing.T) {
	EachStaged(t, func(r Rig) {
		q, data := Keep(r.Device.NewQueue(sycl.Tracing(10)))(r), noise(3, 200<<10)
		b := Zeros[byte](r, len(data))
		times := Must(Must(sycl.WriteAsync(q, b, data))(r).Times(r.Context()))(r)
		assert.Less(r, times.Start, times.End)
		require.NoError(r, sycl.Read(r.Context(), q, data, b))
		var trace bytes.Buffer
		require.NoError(r, sycl.WriteTrace(r.Context(), &trace, q))
		for name, want := range map[string]int{`"name":"write"`: 1, `"name":"read"`: 1, `"name":"fill"`: 0} {
			assert.Equal(r, want, bytes.Count(trace.Bytes(), []byte(name)), trace.String())
		}
	})
}

func TestPinnedOutlivesCloseWhileInUse(t *testing.T) {
	EachStaged(t, func(r Rig) {
		const n = 1 << 20
		want, b := sequence[uint32](n), Zeros[uint32](r, n-1)
		p, open := Keep(sycl.AllocPinned[uint32](r.Device, n))(r), shut(r, r.Queue)
		require.NoError(r, p.Access(func(x []uint32) error {
			assert.Equal(r, []uint32{0}, slices.Compact(slices.Clone(x)))
			require.NoError(r, p.Close())
			copy(x, want)
			return errorOf(sycl.WriteAsync(r.Queue, b, x[1:]))
		}))
		require.ErrorIs(r, p.Access(nil), sycl.ErrClosed)
		open()

		back, other := Keep(sycl.AllocPinned[uint32](r.Device, n-1))(r), Open(r.T, r.Info.ID)
		require.ErrorContains(r, back.Access(func(x []uint32) error {
			require.NoError(r, sycl.Read(r.Context(), r.Queue, x, b))
			assert.True(r, slices.Equal(want[1:], x))
			return errorOf(sycl.Upload(r.Context(), other.Queue, x))
		}), "belongs to another Device")
		assert.Zero(r, r.Device.PoolStats().StagingBytes, "pinned memory needs no staging")
	})
}
