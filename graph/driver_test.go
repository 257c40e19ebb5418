package graph_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/ocltest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/sycl"
	"github.com/gosycl/gosycl/ze"
)

func TestDriverCallsAndFailures(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t, ocltest.Env(t)...)
		return
	}
	Find(t, "pocl")
	layer := ocltest.Attach(t)
	t.Run("pocl", func(t *testing.T) {
		r := newRig(Open(t, Find(t, "pocl").ID))
		g := r.newGraph()
		out, _ := r.through(g, 1)
		for i := range 3 {
			g.Launch(r.step, one, r.of(0), u(i))
		}

		for _, function := range []string{"clCreateBuffer", "clCreateKernel"} {
			layer.Fail(function, ocltest.OutOfHostMemory, ocltest.Always)
			_, err := g.Finalize()
			require.ErrorIs(t, err, sycl.ErrOutOfHostMemory, function)
			layer.Fail(function, 0, 0)
		}

		x, sets := Keep(g.Finalize())(t), layer.Calls("clSetKernelArg")
		r.run(x, 1)
		assert.Equal(t, sets, layer.Calls("clSetKernelArg"), "Finalize has set every argument")

		for _, r.on = range []*sycl.Queue{r.Queue, r.newQueue(sycl.OutOfOrder())} {
			layer.Fail("clEnqueueNDRangeKernel", ocltest.OutOfResources, ocltest.Always)
			require.ErrorIs(t, x.Run(r.on), sycl.ErrOutOfResources)
			layer.Fail("clEnqueueNDRangeKernel", 0, 0)
			require.NoError(t, errors.Join(x.Run(r.on), r.on.Wait(t.Context())))
		}
		assert.Equal(t, repeated(31), r.read(out))

		g.Host(func() error { return nil })
		r.run(Keep(g.Finalize(graph.Native()))(t), 2)
	})
	testenv.RequireLive(t, nil)
	assert.Zero(t, layer.Live())
}

func TestPlanOverSeveralArenas(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t, "POCL_MEMORY_LIMIT=1")
		return
	}
	r := newRig(Open(t, Find(t, "pocl").ID))
	g, size, seen := r.newGraph(), int(r.Info.MaxAllocation/2+1), []*buffer{r.of(0), r.of(0)}
	for _, out := range seen {
		g.Launch(r.ends, one, graph.Alloc[byte](g, size), uint64(size), out)
	}
	x := r.finalize(g)
	assert.Greater(t, x.MemoryBytes(), r.Info.MaxAllocation)
	r.run(x, 1)
	assert.Equal(t, [][]uint32{{1}, {1}}, [][]uint32{r.read(seen[0]), r.read(seen[1])})
}

func TestRegularListsAndTheirFailures(t *testing.T) {
	zetest.Run(t, zetest.Options{Env: OnlyLevelZero}, func(driver *zetest.Driver) {
		const execute = "zeCommandQueueExecuteCommandLists"
		t.Run("graph", func(t *testing.T) {
			r := newRig(Open(t, ""))
			r.replay = graph.Native()
			g := r.newGraph()
			out, _ := r.through(g, 1)
			x := r.finalize(g)
			driver.Hold(true)
			r.run(x, 2)
			driver.Hold(false)
			assert.Equal(t, 1, driver.Calls(execute), "a pending list is not queued again")
			assert.Equal(t, repeated(6), r.read(out))

			x = r.finalize(g)
			driver.Fail(execute, ze.ErrOutOfHostMemory)
			require.ErrorIs(t, x.Run(r.on), sycl.ErrOutOfHostMemory)
			r.run(x, 1)
			assert.Equal(t, repeated(31), r.read(out))
			driver.Heal()

			for _, function := range []string{"zeCommandQueueCreate", "zeFenceCreate", "zeCommandListCreate", "zeCommandListClose"} {
				driver.Fail(function, ze.ErrOutOfHostMemory)
				x = r.finalize(g)
				assert.Zero(t, x.NativeCommands(), function)
				driver.Heal()
			}
			r.run(x, 1)
			assert.Equal(t, repeated(156), r.read(out))
		})
		testenv.RequireLive(t, nil)
	})
}

// Intel's GPU driver checks the calls in its capture mode, though it runs nothing.
func TestIntelsGPUDriverTakesTheCalls(t *testing.T) {
	zetest.Capture(t, "tgllp", zetest.SystemLoader, func() {
		for _, selector := range []string{"level_zero:gpu", "opencl:gpu"} {
			r := newRig(Open(t, selector))
			g := r.newGraph()
			r.through(g, 1)
			graph.Fill(g, graph.Alloc[uint32](g, 4), 7)
			for _, r.on = range []*sycl.Queue{r.Queue, r.newQueue(sycl.OutOfOrder())} {
				r.run(Keep(g.Finalize())(t), 2)
				native := Keep(g.Finalize(graph.Native()))(t)
				r.run(native, 2)
				require.NoError(t, r.on.Wait(t.Context()))
				if r.Info.Backend == "level_zero" {
					assert.Equal(t, 4, native.NativeCommands())
				}
			}
		}
	})
}
