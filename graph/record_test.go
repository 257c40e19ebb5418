package graph_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

// library is written for queues, with a temporary of its own, events and a barrier.
func (r rig) library(q, side *sycl.Queue, x *buffer, out []uint32) error {
	tmp := Must(sycl.Upload(r.Context(), q, []uint32{4}))(r)
	defer tmp.Close()
	filled := Must(sycl.Fill(q, x, 1))(r)
	stepped := Must(side.Submit(r.step, one, []*sycl.Event{filled, nil}, x, u(2)))(r)
	Must(q.Barrier(stepped))(r)
	require.NoError(r, q.Launch(r.mix, one, x, tmp, u(0)))
	Must(q.Tag())(r)
	_, err := sycl.ReadAsync(q, out, tmp, Must(sycl.Copy(q, x, tmp))(r))
	return err
}

func TestQueueCodeIsCapturedUnchanged(t *testing.T) {
	eachWay(t, func(r rig) {
		side, direct, replayed := r.newQueue(), []uint32{0}, []uint32{0}
		require.NoError(r, errors.Join(r.library(r.on, side, r.of(0), direct), r.on.Wait(r.Context())))
		assert.Equal(r, []uint32{25}, direct)

		g := r.newGraph()
		x := graph.Alloc[uint32](g, 1)
		nodes := Must(g.Record(r.on, func() error {
			_, err := g.Record(side, func() error { return r.library(r.on, side, x, replayed) })
			return err
		}))(r)
		require.Len(r, nodes, 7)
		assert.Equal(r, "node 5 (kernel mix_in)", nodes[3].String())
		require.NoError(r, r.on.Wait(r.Context()))
		assert.Zero(r, replayed[0], "recording runs nothing")

		exec := r.finalize(g)
		r.run(exec, 2)
		require.NoError(r, r.on.Wait(r.Context()))
		assert.Equal(r, direct, replayed)
		assert.Positive(r, Must(exec.Time(r.Context(), nodes[4]))(r))
	})
}

// Two buffers share exactly if the recording orders their uses.
func TestRecordingKeepsTheQueuesOrder(t *testing.T) {
	eachDevice(t, func(r rig) {
		rooms := func(q *sycl.Queue, between func(first *sycl.Event) []*sycl.Event) int64 {
			g := r.newGraph()
			a, b := graph.Alloc[uint32](g, elements), graph.Alloc[uint32](g, elements)
			Must(g.Record(q, func() error {
				_, err := sycl.Fill(q, b, 2, between(Must(sycl.Fill(q, a, 1))(r))...)
				return err
			}))(r)
			return r.finalize(g).MemoryBytes() / room
		}
		unordered := r.newQueue(sycl.OutOfOrder())
		nothing := func(*sycl.Event) []*sycl.Event { return nil }
		assert.EqualValues(r, 1, rooms(r.Queue, nothing))
		assert.EqualValues(r, 2, rooms(unordered, nothing))
		assert.EqualValues(r, 1, rooms(unordered, func(e *sycl.Event) []*sycl.Event { return []*sycl.Event{e} }))
		assert.EqualValues(r, 1, rooms(unordered, func(*sycl.Event) []*sycl.Event { Must(unordered.Barrier())(r); return nil }))
	})
}

func TestRecordedCommandWaitsForARealEvent(t *testing.T) {
	eachWay(t, func(r rig) {
		g, b := r.newGraph(), r.of(0)
		late := Must(r.newQueue().Submit(r.late, one, nil, b, u(2), 5*rounds))(r)
		Must(g.Record(r.on, func() error { _, err := r.on.Submit(r.step, one, []*sycl.Event{late}, b, u(1)); return err }))(r)
		r.run(r.finalize(g), 2)
		assert.Equal(r, []uint32{22}, r.read(b))
	})
}

func TestRunIsRecordedAsASubgraph(t *testing.T) {
	eachWay(t, func(r rig) {
		inner, g := r.newGraph(), r.newGraph()
		out, _ := r.through(inner, 1)
		x := r.finalize(inner)
		Must(g.Record(r.on, func() error { return errors.Join(x.Run(r.on), x.Run(r.on), x.Close()) }))(r)
		outer := r.finalize(g)
		assert.EqualValues(r, room, outer.MemoryBytes())
		r.run(outer, 1)
		assert.Equal(r, repeated(6), r.read(out))
	})
}

func TestWhatCannotBeRecorded(t *testing.T) {
	eachDevice(t, func(r rig) {
		g, other, q, b := r.newGraph(), r.newGraph(), r.Queue, r.of(0)
		var recorded *sycl.Event
		Must(g.Record(q, func() error {
			recorded = Must(sycl.Fill(q, b, 1))(r)
			require.ErrorIs(r, q.Wait(r.Context()), graph.ErrRecording)
			_, err := sycl.Download(r.Context(), q, b)
			require.ErrorIs(r, err, graph.ErrRecording)
			_, err = r.newGraph().Record(q, func() error { return nil })
			require.ErrorContains(r, err, "recorded already")
			require.ErrorContains(r, q.Launch(r.step, one, b), "takes 2 arguments")
			return nil
		}))(r)
		require.ErrorIs(r, recorded.Wait(r.Context()), graph.ErrRecording)
		_, err := q.Barrier(recorded)
		require.ErrorIs(r, err, graph.ErrRecording)

		_, err = other.Record(q, func() error { _, err := q.Barrier(recorded); return err })
		require.ErrorContains(r, err, "another graph")
		_, err = other.Finalize()
		require.ErrorContains(r, err, "another graph")

		assert.Panics(r, func() { _, _ = g.Record(q, func() error { panic("oh") }) })
		assert.Equal(r, []uint32{0}, r.read(b), "the queue runs commands again")
	})
}

func TestRunsAreTraced(t *testing.T) {
	eachDevice(t, func(r rig) {
		g := r.newGraph()
		out, _ := r.through(g, 1)
		r.on, r.replay = r.newQueue(sycl.Tracing(100), sycl.OutOfOrder()), graph.Native()
		r.run(r.finalize(g), 2)
		assert.Equal(r, repeated(6), r.read(out))
		var trace bytes.Buffer
		require.NoError(r, sycl.WriteTrace(r.Context(), &trace, r.on))
		assert.Equal(r, 2, strings.Count(trace.String(), `"mix_in"`))
	})
}
