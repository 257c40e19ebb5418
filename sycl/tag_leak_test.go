package sycl_test

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/ocltest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/sycl"
)

// underFaultLayer runs body on each OpenCL CPU driver, in a process of its own.
func underFaultLayer(t *testing.T, body func(Rig, *ocltest.Layer)) {
	for _, driver := range []string{"pocl", "intel-cpu"} {
		t.Run(driver, func(t *testing.T) {
			if !testenv.IsChild(t) {
				testenv.InChild(t, ocltest.Env(t)...)
				return
			}
			id, layer := Find(t, driver).ID, ocltest.Attach(t)
			t.Cleanup(func() {
				testenv.RequireLive(t, nil)
				assert.Zero(t, layer.Live())
			})
			body(Open(t, id), layer)
		})
	}
}

func TestManyTagsLeakNothing(t *testing.T) {
	underFaultLayer(t, func(r Rig, layer *ocltest.Layer) { manyTags(r, 0, func() int { return layer.Live().Events }) })
	t.Run("level_zero", func(t *testing.T) {
		onTestDriver(t, zetest.Options{}, driverCase{"tags", func(r Rig, d *zetest.Driver) {
			const pooled = 2 * 10 * 64 // the spare blocks of two pools
			manyTags(r, pooled, func() int { return d.Live()["event"] })
		}})
	})
}

// manyTags drops most of its tags unread and unclosed. events is the driver's own count.
func manyTags(r Rig, limit int, events func() int) {
	const batch = 1000
	batches := 100
	if testing.Short() {
		batches = 10
	}
	q := Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)
	resident := func() int { debug.FreeOSMemory(); return testenv.Resident(r) }
	var warm int
	for i := range batches {
		for range batch - 1 {
			Must(q.Tag())(r)
		}
		Must(Must(q.Tag())(r).Time(r.Context()))(r)
		require.LessOrEqual(r, events(), limit, "live events after %d tags", (i+1)*batch)
		if i == batches/5 {
			warm = resident()
		}
	}
	if !testing.Short() {
		assert.Less(r, resident()-warm, 6<<20, "growth of the resident size") // 80 bytes a tag
	}
}

func TestTagThatFailsLeaksNothing(t *testing.T) {
	underFaultLayer(t, func(r Rig, layer *ocltest.Layer) {
		q := r.Queue // it needs the hidden queue
		for _, failure := range []struct {
			function string
			skip     int
		}{
			{"clCreateBuffer", 0}, {"clCreateCommandQueue", 0}, {"clEnqueueBarrierWithWaitList", 0},
			{"clEnqueueFillBuffer", 0}, {"clEnqueueBarrierWithWaitList", 1},
		} {
			layer.FailAfter(failure.function, failure.skip, ocltest.OutOfResources, 1)
			require.ErrorIs(r, errorOf(q.Tag()), sycl.ErrOutOfResources, failure.function)
		}
		tagsAdvance(r, q, 3)

		const profilingInfoNotAvailable = -7
		layer.Fail("clGetEventProfilingInfo", profilingInfoNotAvailable, ocltest.Always)
		assert.ErrorIs(r, errorOf(Must(q.Tag())(r).Time(r.Context())), sycl.ErrNotSupported)
	})
}
