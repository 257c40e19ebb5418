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
	"github.com/gosycl/gosycl/sycl"
)

func TestDriverCallsAndFailures(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t, ocltest.Env(t)...)
		return
	}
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

		x, sets := Keep(g.Finalize(graph.Prepared()))(t), layer.Calls("clSetKernelArg")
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
