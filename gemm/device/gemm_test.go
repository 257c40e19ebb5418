package device

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

const deep = 1024

// inParts returns a GEMM that cuts every long sum into parts.
func inParts(r Rig) *GEMM {
	g := Keep(New(r.Device))(r)
	l := defaultLadder(&r.Info)
	g.ladder.Store(&ladder{{l[len(l)-1].Tile, costs{3: 1}, costs{3: 1}}})
	require.Greater(r, g.ladder.Load().choose(&problem{m: 1, n: 1, k: deep, count: 1}, g.units).parts, 1)
	return g
}

func filled(r Rig, value float32) *buffer { return Upload(r, slices.Repeat([]float32{value}, deep)...) }

// dot adds the product of two vectors to c.
func (g *GEMM) dot(ctx context.Context, q *sycl.Queue, a, b, c *buffer, options ...Option) error {
	return g.Sgemm(ctx, q, gemm.NoTrans, gemm.Trans, 1, 1, deep, 1, a, deep, b, deep, 1, c, 1, options...)
}

func TestInAGraph(t *testing.T) {
	Each(t, func(r Rig) {
		g, recording := inParts(r), graph.New(r.Device)
		x, out, hidden := filled(r, 2), Zeros[float32](r, 1), graph.Alloc[float32](recording, deep)
		nodes := Must(recording.Record(r.Queue, func() error {
			return errors.Join(
				g.Sgemm(r.Context(), r.Queue, gemm.NoTrans, gemm.NoTrans, 1, deep, 1, 1, x, 1, x, deep, 0, hidden, deep, BiasPerColumn(x)),
				g.dot(r.Context(), r.Queue, hidden, x, out))
		}))(r)
		assert.Len(r, nodes, 3)
		assert.Empty(r, g.scratch.kept, "a graph's scratch memory is its own")
		exec := Keep(recording.Finalize())(r)
		require.NoError(r, g.Close())
		require.NoError(r, errors.Join(exec.Run(r.Queue), exec.Run(r.Queue)))
		assert.Equal(r, []float32{2 * 12 * deep}, Download(r, out))
	})
}

func TestPartsOfSimultaneousProductsStayApart(t *testing.T) {
	Each(t, func(r Rig) {
		g, ones := inParts(r), filled(r, 1)
		queues := []*sycl.Queue{r.Queue, r.Queue, r.Queue, Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)}
		for range scratchQueues + 1 {
			queues = append(queues, Keep(r.Device.NewQueue())(r))
		}
		var group errgroup.Group
		const rounds = 20
		var sums []*buffer
		for i, q := range queues {
			x, sum := filled(r, float32(i)), Zeros[float32](r, 1)
			sums = append(sums, sum)
			group.Go(func() (err error) {
				for range rounds {
					_, failure := q.Barrier()
					err = errors.Join(err, failure, g.dot(r.Context(), q, x, ones, sum))
				}
				return errors.Join(err, q.Wait(r.Context()))
			})
		}
		require.NoError(r, group.Wait())
		for i, sum := range sums {
			assert.Equal(r, []float32{float32(i * rounds * deep)}, Download(r, sum))
		}
		assert.Len(r, g.scratch.kept, scratchQueues)
	})
}

func TestMistakes(t *testing.T) {
	Each(t, func(r Rig) {
		g, ctx, x, c := Keep(New(r.Device))(r), r.Context(), filled(r, 1), Zeros[float32](r, 1)
		closed := filled(r, 1)
		require.NoError(r, closed.Close())
		assert.ErrorIs(r, g.dot(ctx, r.Queue, x, closed, c), sycl.ErrClosed)
		assert.ErrorIs(r, g.dot(ctx, nil, x, x, c), sycl.ErrClosed)
		assert.ErrorIs(r, g.dot(ctx, r.Queue, nil, x, c), gemm.ErrShort)
		assert.ErrorIs(r, g.dot(ctx, r.Queue, x, x, c, BiasPerRow(nil)), gemm.ErrShort)
		assert.ErrorIs(r, g.dot(ctx, r.Queue, x, x, c, BiasPerRow(c)), gemm.ErrOverlap)
		assert.ErrorIs(r, g.dot(ctx, r.Queue, x, x, Keep(x.View(deep-1, deep))(r)), gemm.ErrOverlap)
		assert.ErrorIs(r, g.dot(ctx, r.Queue, x, x, c, Offsets(0, -1, 0)), gemm.ErrDimension)
		assert.ErrorIs(r, g.dot(ctx, r.Queue, x, x, c, Offsets(1, 0, 0)), gemm.ErrShort)
		assert.ErrorIs(r, g.dot(ctx, r.Queue, x, x, c, Offsets(0, 0, math.MaxInt)), gemm.ErrShort)
		assert.ErrorContains(r, g.dot(ctx, r.Queue, x, filled(Open(r.T, r.Info.ID), 1), c), "another Device")
		assert.Equal(r, []float32{0}, Download(r, c))
	})
}

func TestCloseInAnyOrder(t *testing.T) {
	Each(t, func(r Rig) {
		g, x, c := inParts(r), filled(r, 1), Zeros[float32](r, 1)
		require.NoError(r, r.Device.Close())
		require.NoError(r, g.dot(r.Context(), r.Queue, x, x, c))
		require.NoError(r, g.Close())
		assert.Equal(r, []float32{deep}, Download(r, c))
		for _, g := range []*GEMM{g, nil, {}} {
			assert.ErrorIs(r, g.dot(r.Context(), r.Queue, x, x, c), sycl.ErrClosed)
			assert.NoError(r, g.Close())
		}
		_, err := New(r.Device)
		assert.ErrorIs(r, err, sycl.ErrClosed)
	})
}

func TestMoreGroupsThanALaunchTakes(t *testing.T) {
	r := Open(t, Find(t, "pocl").ID)
	g, x, c := Keep(New(r.Device))(t), Upload[float32](r, 3), Zeros[float32](r, maxGroups+2)
	require.NoError(t, g.Sgemm(t.Context(), r.Queue, gemm.NoTrans, gemm.NoTrans, 1, 1, 1, 1, x, 1, x, 1, 1, c, 1, Batch(maxGroups+1, 0, 0, 1)))
	assert.Equal(t, []float32{9, 0}, slices.Compact(Download(r, c)))
}

func TestACallAllocatesNothing(t *testing.T) {
	r := Open(t, Find(t, "pocl").ID)
	g, x, c := inParts(r), filled(r, 1), Zeros[float32](r, 1)
	ctx := t.Context()
	var err error
	assert.Zero(t, testing.AllocsPerRun(100, func() { err = errors.Join(err, g.dot(ctx, r.Queue, x, x, c, BiasPerRow(x), ReLU())) }))
	require.NoError(t, err)
}
