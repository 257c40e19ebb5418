package sycl_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/sycl"
)

// In its capture mode, Intel's GPU driver checks calls and compiles programs, and executes nothing.
func TestIntelsDriverAcceptsEveryCall(t *testing.T) {
	for _, loader := range zetest.Loaders {
		for _, product := range zetest.Products {
			t.Run(loader.String()+"/"+product, func(t *testing.T) {
				zetest.Capture(t, product, loader, func() {
					r := Open(t, "")
					require.Equal(t, "level_zero:0", r.Info.ID, "Level Zero comes before OpenCL")
					assert.Equal(t, r.Info.Name, Must(sycl.Devices("opencl:gpu"))(t)[0].Name)
					acceptsCommands(r)
					acceptsPrograms(r)
					testenv.RequireSignalsWork(t)
				}, "ONEAPI_DEVICE_SELECTOR=", "GOSYCL_CACHE_DIR="+t.TempDir())
			})
		}
	}
}

func TestIntelsDriverWithSeveralDevicesAndTiles(t *testing.T) {
	if !testenv.IsChild(t) { // not under zetest.Capture: its leak checker does not count zeContextCreateEx
		testenv.InChild(t, append(zetest.CaptureEnv(t, "pvc", zetest.PrefixLoader),
			"ONEAPI_DEVICE_SELECTOR=", "CreateMultipleRootDevices=2", "CreateMultipleSubDevices=2")...)
		return
	}
	roots, err := sycl.Devices("level_zero:*")
	if err != nil {
		testenv.Missing(t, "intel-gpu-capture", err)
	}
	require.Len(t, roots, 2)
	require.Len(t, Must(sycl.Devices("level_zero:1.*"))(t), 2)
	acceptsCommands(Open(t, "level_zero:1"))
	acceptsCommands(Open(t, "level_zero:1.1"))
}

func acceptsCommands(r Rig) {
	ctx, step := r.Context(), r.Kernel(kernels, "step_on")
	for _, options := range queueKinds {
		q := Keep(r.Device.NewQueue(options...))(r)
		x := Keep(sycl.Upload(ctx, q, make([]uint32, 1000)))(r)
		for _, kind := range []sycl.AllocOption{{}, sycl.Host(), sycl.Shared()} {
			y := Keep(sycl.Alloc[uint32](r.Device, 1000, kind))(r)
			filled := Must(sycl.Fill(r.Queue, y, 0x01020304))(r)
			launched := Must(q.Submit(step, sycl.Range(997), []*sycl.Event{filled}, Keep(y.View(3, 1000))(r), uint32(1)))(r)
			Must(q.Barrier(Must(sycl.Copy(q, x, y, launched))(r)))(r)
			require.NoError(r, q.Launch(step, sycl.Range(8, 4).Local(4, 2), x, uint32(1)))
			Must(q.Tag())(r)
			Must(sycl.Download(ctx, q, y))(r)
		}
		Must(sycl.Fill(q, Keep(Zeros[uint16](r, 2).View(1, 2))(r), 0x0102))(r)
		require.NoError(r, q.Wait(ctx))
	}
	ints := Zeros[int32](r, 8)
	require.NoError(r, r.Queue.Launch(r.Kernel(kernels, "reverse_groups"), sycl.Range(8).Local(4), ints, sycl.Local[int32](4)))
	require.NoError(r, r.Queue.Launch(r.Kernel(kernels, "in_fours"), sycl.Range(8), ints))
	require.NoError(r, r.Queue.Launch(r.Kernel(kernels, "is_null"), sycl.Range(1), ints, Zeros[float32](r, 0)))
	assert.ErrorIs(r, errorOf(sycl.Alloc[byte](r.Device, int(r.Info.MaxAllocation)+1)), sycl.ErrOutOfDeviceMemory)
}

func acceptsPrograms(r Rig) {
	ctx := r.Context()
	r.Device.ClearCache()
	hits := r.Device.CacheStats().Disk.Hits
	r.Kernel(kernels, "saxpy")
	assert.Greater(r, r.Device.CacheStats().Disk.Hits, hits, "the native binary comes from the disk")

	caller := Must(r.Device.Compile(ctx, sycl.OpenCLC(`int twice(int); __kernel void f(__global int *x) { *x = twice(*x); }`)))(r)
	callee := Must(r.Device.Compile(ctx, sycl.OpenCLC(`int twice(int x) { return 2 * x; }`)))(r)
	linked := Keep(Keep(r.Device.Link(ctx, caller, callee))(r).Kernel("f"))(r)
	require.NoError(r, r.Queue.Launch(linked, sycl.Range(1), Zeros[int32](r, 1)))
	var rejected *sycl.BuildError
	require.ErrorAs(r, errorOf(r.Device.Link(ctx, caller)), &rejected)
	assert.Contains(r, rejected.Log, "twice")
}

func TestLoaderWithoutAGPUIsQuiet(t *testing.T) {
	for _, loader := range zetest.Loaders {
		t.Run(loader.String(), func(t *testing.T) {
			if !testenv.IsChild(t) {
				out := testenv.InChild(t, append(zetest.LoaderEnv(t, loader), "ZE_ENABLE_ALT_DRIVERS="+os.DevNull, "ONEAPI_DEVICE_SELECTOR=")...)
				assert.Regexp(t, `\A(\s*(=== RUN|--- PASS|PASS|coverage:).*\n)*\z`, out)
				return
			}
			Find(t, "pocl")
			_, err := sycl.Devices("level_zero:*")
			require.ErrorIs(t, err, sycl.ErrNoDevice)
			assert.NotContains(t, err.Error(), "ZE_RESULT")
		})
	}
}
