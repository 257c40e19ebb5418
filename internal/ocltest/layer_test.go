package ocltest_test

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/ocltest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ocl"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// rig is a queue on a driver's first device, under the layer.
type rig struct {
	*ocl.API
	*ocltest.Layer
	platform ocl.Platform
	device   ocl.Device
	context  ocl.Context
	queue    ocl.CommandQueue
}

var platformNames = map[string]string{"pocl": "Portable Computing Language", "intel-cpu": "Intel(R) OpenCL"}

// under runs test in a child process, and checks that it leaves nothing behind.
func under(t *testing.T, driver string, test func(r *rig)) {
	if !testenv.IsChild(t) {
		testenv.InChild(t, ocltest.Env(t)...)
		return
	}
	r := &rig{Layer: ocltest.Attach(t)}
	var err error
	if r.API, err = ocl.Open(); err != nil {
		testenv.Missing(t, driver, err)
	}
	defer r.Close()
	for _, p := range must(r.Platforms()) {
		if must(ocl.InfoString(r.GetPlatformInfo, p, ocl.PlatformName)) == platformNames[driver] {
			r.platform = p
		}
	}
	if r.platform == 0 {
		testenv.Missing(t, driver, errors.New("no such platform"))
	}
	r.device = must(r.Devices(r.platform))[0]
	r.context = must(r.CreateContext(nil, 1, &r.device, 0, nil))
	r.queue = must(r.CreateCommandQueue(r.context, r.device, 0))
	test(r)
	require.NoError(t, errors.Join(r.ReleaseCommandQueue(r.queue), r.ReleaseContext(r.context)))
	require.Zero(t, r.Live())
}

func (r *rig) program() ocl.Program {
	source := must(cgo.CString(`kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }`))
	return must(r.CreateProgramWithSource(r.context, 1, &source, nil))
}

func (r *rig) build(p ocl.Program) error { return r.BuildProgram(p, 1, &r.device, nil, 0, nil) }

func (r *rig) kernel(p ocl.Program) (ocl.Kernel, error) {
	return r.CreateKernel(p, must(cgo.CString("twice")))
}

func TestFailures(t *testing.T) {
	under(t, "pocl", func(r *rig) {
		p := r.program()
		r.Fail("clBuildProgram", ocltest.OutOfResources, 1)
		require.ErrorContains(t, r.build(p), "CL_OUT_OF_RESOURCES")
		require.NoError(t, r.build(p))
		require.Equal(t, 2, r.Calls("clBuildProgram"))

		r.FailAfter("clCreateKernel", 1, ocltest.OutOfHostMemory, 2)
		for _, fails := range []bool{false, true, true, false} {
			if k, err := r.kernel(p); fails {
				require.ErrorContains(t, err, "CL_OUT_OF_HOST_MEMORY")
			} else {
				require.NoError(t, errors.Join(err, r.ReleaseKernel(k)))
			}
		}

		r.Fail("clLinkProgram", ocltest.OutOfDeviceMemory, ocltest.Always)
		for range 100 {
			_, err := r.LinkProgram(r.context, 1, &r.device, nil, 1, &p, 0, nil)
			require.ErrorContains(t, err, "CL_MEM_OBJECT_ALLOCATION_FAILURE")
		}

		r.Fail("clReleaseProgram", ocltest.OutOfResources, ocltest.Always)
		require.Error(t, r.ReleaseProgram(p))
		require.Equal(t, 1, r.Live().Programs)
		r.Fail("clReleaseProgram", 0, 0)
		require.NoError(t, r.ReleaseProgram(p))
		require.Zero(t, r.EarlyReleases())
	})
}

func TestCounts(t *testing.T) {
	for driver := range platformNames {
		t.Run(driver, func(t *testing.T) {
			under(t, driver, func(r *rig) {
				p := r.program()
				require.NoError(t, r.build(p))
				var k ocl.Kernel
				require.NoError(t, r.CreateKernelsInProgram(p, 1, &k, nil))
				clone := must(r.CloneKernel(k))

				x, n := []int32{1, 2, 3, 4}, uintptr(4)
				buffer := must(r.CreateBuffer(r.context, ocl.MemCopyHostPtr, 16, unsafe.Pointer(&x[0])))
				require.NoError(t, r.SetKernelArg(k, 0, unsafe.Sizeof(buffer), unsafe.Pointer(&buffer)))
				var launched, read ocl.Event
				require.NoError(t, r.EnqueueNDRangeKernel(r.queue, k, 1, nil, &n, nil, 0, nil, &launched))
				origin, region := [3]uintptr{}, [3]uintptr{16, 1, 1}
				// No function has more arguments than this one.
				require.NoError(t, r.EnqueueReadBufferRect(r.queue, buffer, 1, &origin[0], &origin[0], &region[0],
					0, 0, 0, 0, unsafe.Pointer(&x[0]), 1, &launched, &read))
				require.Equal(t, []int32{2, 4, 6, 8}, x)
				require.Equal(t, ocltest.Live{Contexts: 1, Queues: 1, Memory: 1, Programs: 1, Kernels: 2, Events: 2}, r.Live())

				require.NoError(t, errors.Join(r.RetainProgram(p), r.ReleaseProgram(p), r.ReleaseKernel(k)))
				require.Zero(t, r.EarlyReleases())
				require.NoError(t, r.ReleaseProgram(p))
				require.Equal(t, 1, r.EarlyReleases())
				require.NoError(t, errors.Join(r.ReleaseKernel(clone), r.ReleaseEvent(launched), r.ReleaseEvent(read), r.ReleaseMemObject(buffer)))
			})
		})
	}
}

func TestExtensionFunctions(t *testing.T) {
	under(t, "intel-cpu", func(r *rig) {
		usm := must(r.USM(r.platform))
		r.Fail("clDeviceMemAllocINTEL", ocltest.OutOfResources, 1)
		_, err := usm.DeviceMemAllocINTEL(r.context, r.device, nil, 64, 0)
		require.ErrorContains(t, err, "CL_OUT_OF_RESOURCES")
		memory := must(usm.DeviceMemAllocINTEL(r.context, r.device, nil, 64, 0))
		require.Equal(t, 1, r.Live().Memory)
		require.NoError(t, usm.MemBlockingFreeINTEL(r.context, memory))
	})
}
