package sycl_test

import (
	"bytes"
	"encoding/json"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

var queueKinds = [][]sycl.QueueOption{nil, {sycl.OutOfOrder()}, {sycl.Profiling()}, {sycl.OutOfOrder(), sycl.Profiling()}}

func TestTagsEncloseAndOrderWorkOnAnyQueue(t *testing.T) {
	Each(t, func(r Rig) {
		slow, step := r.Kernel(kernels, "slow"), r.Kernel(kernels, "step_on")
		for _, options := range queueKinds {
			q, x := Keep(r.Device.NewQueue(options...))(r), Upload[uint32](r, 100)
			began := time.Now()
			before := Must(q.Tag())(r)
			require.NoError(r, q.Launch(slow, sycl.Range(1), x, slowRounds(r.Info)/10))
			after := Must(q.Tag())(r)
			require.NoError(r, q.Launch(step, sycl.Range(1), x, uint32(2)))
			between := Must(after.Time(r.Context()))(r) - Must(before.Time(r.Context()))(r)
			assert.Greater(r, between, time.Millisecond)
			assert.Less(r, between, 2*time.Since(began))
			assert.Equal(r, []uint32{5}, Must(sycl.Download(r.Context(), q, x))(r))
		}
	})
}

func TestTagIsNeverEarlierThanTheKernelBeforeIt(t *testing.T) {
	Each(t, func(r Rig) {
		slow, x := r.Kernel(kernels, "slow"), Zeros[uint32](r, 1)
		timed := Keep(r.Device.NewQueue(sycl.Profiling()))(r)
		for i, options := range queueKinds {
			q := Keep(r.Device.NewQueue(options...))(r)
			on := q
			if i < 2 {
				on = timed // q cannot time kernels, so it waits for those of another queue
			}
			kernel := Must(on.Submit(slow, sycl.Range(1), nil, x, slowRounds(r.Info)/10))(r)
			if on != q {
				Must(q.Barrier(kernel))(r)
			}
			tag := Must(q.Tag())(r)
			at := Must(tag.Time(r.Context()))(r)
			assert.LessOrEqual(r, Must(kernel.Times(r.Context()))(r).End, at)
			next := Must(on.Submit(slow, sycl.Range(1), nil, x, uint32(1)))(r)
			assert.LessOrEqual(r, at, Must(next.Times(r.Context()))(r).Start)
		}
	})
}

func TestTagOutlivesItsQueueUntilClosed(t *testing.T) {
	Each(t, func(r Rig) {
		q := Must(r.Device.NewQueue(sycl.OutOfOrder()))(r)
		tag := Must(q.Tag())(r)
		require.NoError(r, q.Close())
		assert.Equal(r, Must(tag.Time(r.Context()))(r), Must(tag.Time(r.Context()))(r))
		assert.ErrorIs(r, errorOf(q.Tag()), sycl.ErrClosed)
		for _, closed := range []*sycl.Tag{tag, tag, nil} {
			require.NoError(r, closed.Close())
			assert.ErrorIs(r, errorOf(closed.Time(r.Context())), sycl.ErrClosed)
		}
	})
}

func TestTraceHoldsTheLatestCommands(t *testing.T) {
	Each(t, func(r Rig) {
		slow, step, x := r.Kernel(kernels, "slow"), r.Kernel(kernels, "step_on"), Zeros[uint32](r, 1)
		q, other := Keep(r.Device.NewQueue(sycl.Tracing(4)))(r), Keep(r.Device.NewQueue(sycl.Tracing(9), sycl.OutOfOrder()))(r)
		for i := range uint32(10) {
			require.NoError(r, q.Launch(step, sycl.Range(1), x, i))
		}
		require.NoError(r, q.Launch(slow, sycl.Range(1), x, slowRounds(r.Info)/20))
		Must(q.Tag())(r)
		Must(sycl.Download(r.Context(), q, x))(r)
		require.NoError(r, other.Launch(step, sycl.Range(1), x, uint32(0)))

		var text bytes.Buffer
		require.NoError(r, sycl.WriteTrace(r.Context(), &text, q, other))
		var trace struct {
			TraceEvents []struct {
				Name, Ph string
				Pid      int
				Ts, Dur  float64
			}
		}
		require.NoError(r, json.Unmarshal(text.Bytes(), &trace), "%s", &text)
		names := map[int][]string{}
		for _, e := range trace.TraceEvents {
			names[e.Pid] = append(names[e.Pid], e.Ph+" "+e.Name)
		}
		require.Equal(r, map[int][]string{
			1: {"M process_name", "X step_on", "X slow", "i tag", "X read"},
			2: {"M process_name", "X step_on"},
		}, names)
		first, kernel, tag := trace.TraceEvents[1], trace.TraceEvents[2], trace.TraceEvents[3]
		assert.Zero(r, first.Ts)
		assert.Greater(r, kernel.Dur, 100.0)
		assert.GreaterOrEqual(r, tag.Ts+1e-6, kernel.Ts+kernel.Dur)

		assert.ErrorContains(r, sycl.WriteTrace(r.Context(), io.Discard, r.Queue), "Tracing")
		reader, writer := io.Pipe()
		require.NoError(r, reader.Close())
		assert.ErrorIs(r, sycl.WriteTrace(r.Context(), writer, q), io.ErrClosedPipe)
	})
}
