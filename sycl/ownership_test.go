package sycl_test

import (
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

// job opens a device and queues a launch and the reading of its result, which is 3*x+1.
func job(r Rig, x uint32) (objects []io.Closer, result []uint32, done *sycl.Event) {
	dev := Must(sycl.Open(r.Info.ID))(r)
	q := Must(dev.NewQueue())(r)
	program := Must(dev.Build(r.Context(), sycl.OpenCLC(`__kernel void f(__global uint *x) { x[0] = 3 * x[0] + 1; }`)))(r)
	k := Must(program.Kernel("f"))(r)
	b := Must(sycl.Alloc[uint32](dev, 1))(r)
	Must(sycl.WriteAsync(q, b, []uint32{x}))(r)
	require.NoError(r, q.Launch(k, sycl.Range(1), b))
	result = make([]uint32, 1)
	return []io.Closer{dev, q, program, k, b}, result, Must(sycl.ReadAsync(q, result, b))(r)
}

func closeRig(r Rig) {
	require.NoError(r, r.Queue.Close())
	require.NoError(r, r.Device.Close())
}

func TestCyclesLeaveNothingBehind(t *testing.T) {
	cycles := uint32(1000)
	if testing.Short() {
		cycles = 30
	}
	Each(t, func(r Rig) {
		closeRig(r)
		random := rand.New(rand.NewPCG(3, 4))
		cycle := func(x uint32) {
			objects, result, done := job(r, x)
			for _, i := range slices.Concat(random.Perm(len(objects)), random.Perm(len(objects))) {
				require.NoError(r, objects[i].Close())
			}
			require.NoError(r, done.Wait(r.Context()))
			require.Equal(r, 3*x+1, result[0])
		}
		cycle(0) // drivers open some files for good
		testenv.RequireLive(r, nil)
		descriptors, goroutines := testenv.Descriptors(r), goleak.IgnoreCurrent()
		for x := range cycles {
			cycle(x)
		}
		testenv.RequireLive(r, nil)
		goleak.VerifyNone(r, goroutines)
		assert.LessOrEqual(r, testenv.Descriptors(r), descriptors)
	})
}

func TestForgottenObjectsAreReleasedAndCounted(t *testing.T) {
	Each(t, func(r Rig) {
		closeRig(r)
		before := sycl.Objects().Forgotten
		testenv.Forgets(r, 5, func() {
			objects, _, _ := job(r, 1)
			assert.Equal(r, 1, sycl.Objects().Live["kernel"])
			runtime.KeepAlive(objects)
		})
		assert.Equal(r, before+5, sycl.Objects().Forgotten)
	})
}

func TestQueuedWorkKeepsWhatItUses(t *testing.T) {
	Each(t, func(r Rig) {
		const n = 1 << 18
		slow, step := r.Kernel(kernels, "slow"), r.Kernel(kernels, "step_on")
		flag, b, out := Zeros[uint32](r, 1), Zeros[uint32](r, n), Zeros[uint32](r, n)
		require.NoError(r, r.Queue.Launch(slow, sycl.Range(1), flag, slowRounds(r.Info)))
		Must(sycl.WriteAsync(r.Queue, b, sequence[uint32](n)))(r)
		require.NoError(r, r.Queue.Launch(step, sycl.Range(n), b, uint32(1)))
		Must(sycl.ReadAsync(r.Queue, make([]uint32, n), b))(r)
		Must(sycl.Copy(r.Queue, out, b))(r)
		for _, c := range []io.Closer{slow, step, flag, b, r.Device} {
			require.NoError(r, c.Close())
		}

		// Were the dropped slices freed, these would take their place.
		runtime.GC()
		others := [][]uint32{slices.Repeat([]uint32{7}, n), slices.Repeat([]uint32{7}, n)}
		for i, got := range Download(r, out) {
			if got != uint32(3*i+1) || others[0][i] != 7 || others[1][i] != 7 {
				r.Fatalf("element %d is %d, beside %d and %d", i, got, others[0][i], others[1][i])
			}
		}
		require.NoError(r, r.Queue.Wait(r.Context()))
		assert.Equal(r, 1, sycl.Objects().Live["buffer"])
	})
}

func TestUseAfterClose(t *testing.T) {
	Each(t, func(r Rig) {
		ctx, one := r.Context(), sycl.Range(1)
		program := Keep(r.Device.Build(ctx, kernels))(r)
		k, x := Keep(program.Kernel("step_on"))(r), Zeros[uint32](r, 1)
		closedQueue, closedKernel, closed := Keep(r.Device.NewQueue())(r), Keep(program.Kernel("step_on"))(r), Zeros[uint32](r, 1)
		for _, c := range []io.Closer{closedQueue, closedKernel, closed, program, r.Device} {
			require.NoError(r, c.Close())
		}
		var none *sycl.Buffer[uint32]
		for i, err := range []error{
			errorOf(r.Device.NewQueue()), errorOf(r.Device.Build(ctx, kernels)), errorOf(sycl.Alloc[byte](r.Device, 1)),
			errorOf(program.Kernel("step_on")), closedQueue.Wait(ctx), errorOf(closedQueue.Barrier()),
			errorOf(sycl.Upload(ctx, closedQueue, []byte{1})), closedQueue.Launch(k, one, x, uint32(1)),
			r.Queue.Launch(closedKernel, one, x, uint32(1)), r.Queue.Launch(nil, one, x, uint32(1)),
			r.Queue.Launch(k, one, closed, uint32(1)), r.Queue.Launch(k, one, none, uint32(1)),
			r.Queue.Launch(k, one, new(sycl.Buffer[uint32]), uint32(1)),
			errorOf(sycl.Download(ctx, r.Queue, closed)), errorOf(sycl.Download(ctx, r.Queue, none)),
			errorOf(sycl.Fill(r.Queue, closed, 1)), errorOf(closed.View(0, 1)), closed.Access(func([]uint32) {}),
		} {
			assert.ErrorIs(r, err, sycl.ErrClosed, "call %d", i)
		}
		require.NoError(r, r.Queue.Launch(k, one, x, uint32(8)))
		assert.Equal(r, []uint32{8}, Download(r, x))
	})
}
