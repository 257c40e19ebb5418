package soak

import (
	"bytes"
	"errors"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/sycl"
	"github.com/gosycl/gosycl/ze"
)

// TestRecovery has the faults that do harm only while work is queued, which a sweep leaves to chance.
func TestRecovery(t *testing.T) {
	const barrier = "zeCommandListAppendBarrier"
	zetest.Run(t, zetest.Options{Env: OnlyLevelZero}, func(d *zetest.Driver) {
		// alone opens the device once the last has gone. One that is still closing could take a failure meant for this one.
		alone := func(t *testing.T) Rig {
			testenv.RequireLive(t, nil)
			return Open(t, "")
		}
		// held runs f while the device starts nothing, with a graph that copies y to z and then fills y with ones.
		held := func(name string, f func(r Rig, x *graph.Exec) (last *sycl.Queue)) {
			t.Run(name, func(t *testing.T) {
				r := alone(t)
				y, z, g := Upload[uint8](r, 0), Upload[uint8](r, 0), graph.New(r.Device)
				graph.Copy(g, z, y)
				graph.Fill(g, y, 1)
				x := Keep(g.Finalize())(t)
				d.Hold(true)
				defer d.Hold(false)
				r.Queue = f(r, x)
				d.Hold(false)
				assert.Equal(t, []uint8{1}, Download(r, z), "the second run came after the first")
			})
		}
		held("a run without its last barrier", func(r Rig, x *graph.Exec) *sycl.Queue {
			q := Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)
			d.FailNth(barrier, 2, ze.ErrUnknown)
			require.Error(r, x.Run(q))
			require.NoError(r, x.Run(q))
			return q
		})
		held("a marker that was refused once", func(r Rig, x *graph.Exec) *sycl.Queue {
			q := Keep(r.Device.NewQueue())(r)
			require.NoError(r, x.Run(r.Queue))
			d.FailNth(barrier, 1, ze.ErrOutOfHostMemory)
			require.ErrorIs(r, x.Run(q), sycl.ErrOutOfResources)
			require.NoError(r, x.Run(q))
			return q
		})

		t.Run("half a tag", func(t *testing.T) {
			r := alone(t)
			d.FailNth("zeEventPoolCreate", 1, ze.ErrOutOfHostMemory)
			_, err := r.Queue.Tag()
			require.ErrorIs(t, errors.Join(err, r.Queue.Close()), sycl.ErrOutOfHostMemory)
			assert.Empty(t, d.Violations())
		})

		var log bytes.Buffer
		slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
		t.Run("a failure that nobody waits for", func(t *testing.T) {
			r := Open(t, "")
			g := graph.New(r.Device)
			g.Host(func() error { return errors.New("unheard of") })
			require.NoError(t, Keep(g.Finalize())(t).Run(r.Queue))
		})
		testenv.RequireLive(t, nil)
		assert.Contains(t, log.String(), "unheard of")
	})
}
