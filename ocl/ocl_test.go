//go:build unix

package ocl_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ocl"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var platformNames = map[string]string{"pocl": "Portable Computing Language", "intel-cpu": "Intel(R) OpenCL"}

const doubler = `kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }`

// rig is a queue on one driver's first device.
type rig struct {
	*ocl.API
	*testing.T
	platform ocl.Platform
	device   ocl.Device
	context  ocl.Context
	queue    ocl.CommandQueue
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, driver string) *ocl.API {
	testenv.NativeOnly(t)
	api, err := ocl.Open()
	if err != nil {
		testenv.Missing(t, driver, err)
	}
	t.Cleanup(func() { require.NoError(t, api.Close()) })
	return api
}

func names(api *ocl.API) (all []string) {
	for _, p := range must(api.Platforms()) {
		all = append(all, must(ocl.InfoString(api.GetPlatformInfo, p, ocl.PlatformName)))
	}
	return all
}

func newRig(t *testing.T, driver string) *rig {
	r := &rig{API: open(t, driver), T: t}
	i := slices.Index(names(r.API), platformNames[driver])
	if i < 0 {
		testenv.Missing(t, driver, errors.New("no such platform"))
	}
	r.platform = must(r.Platforms())[i]
	r.device = must(r.Devices(r.platform))[0]
	r.context = must(r.CreateContext(&r.properties()[0], 1, &r.device, 0, nil))
	r.queue = must(r.CreateCommandQueue(r.context, r.device, 0))
	t.Cleanup(func() { require.NoError(t, errors.Join(r.ReleaseCommandQueue(r.queue), r.ReleaseContext(r.context))) })
	return r
}

func (r *rig) properties() []ocl.ContextProperties {
	return []ocl.ContextProperties{ocl.ContextPlatform, ocl.ContextProperties(r.platform), 0}
}

func (r *rig) program(source string) (ocl.Program, error) {
	text := must(cgo.CString(source))
	program := must(r.CreateProgramWithSource(r.context, 1, &text, nil))
	r.Cleanup(func() { require.NoError(r, r.ReleaseProgram(program)) })
	return program, r.BuildProgram(program, 1, &r.device, nil, 0, nil)
}

func (r *rig) doubler() ocl.Kernel {
	kernel := must(r.CreateKernel(must(r.program(doubler)), must(cgo.CString("twice"))))
	r.Cleanup(func() { require.NoError(r, r.ReleaseKernel(kernel)) })
	return kernel
}

func (r *rig) buffer(values [4]int32) ocl.Mem {
	mem := must(r.CreateBuffer(r.context, ocl.MemCopyHostPtr, 16, unsafe.Pointer(&values)))
	r.Cleanup(func() { require.NoError(r, r.ReleaseMemObject(mem)) })
	return mem
}

func (r *rig) read(mem ocl.Mem) (values [4]int32) {
	require.NoError(r, r.EnqueueReadBuffer(r.queue, mem, ocl.True, 0, 16, unsafe.Pointer(&values), 0, nil, nil))
	return values
}

func onEach(t *testing.T, test func(*rig)) {
	for driver := range platformNames {
		t.Run(driver, func(t *testing.T) { test(newRig(t, driver)) })
	}
}

func TestKernelRunsAndSignalsStillWork(t *testing.T) {
	onEach(t, func(r *rig) {
		kernel, mem := r.doubler(), r.buffer([4]int32{1, 2, 3, 4})
		require.NoError(r, r.SetKernelArg(kernel, 0, unsafe.Sizeof(mem), unsafe.Pointer(&mem)))
		require.NoError(r, r.EnqueueNDRangeKernel(r.queue, kernel, 1, nil, new(uintptr(4)), nil, 0, nil, nil))
		assert.Equal(r, [4]int32{2, 4, 6, 8}, r.read(mem))
		testenv.RequireSignalsWork(r)
	})
}

func TestCallsDoNotAllocate(t *testing.T) {
	r := newRig(t, "pocl")
	kernel, mem, size := r.doubler(), new(r.buffer([4]int32{})), new(uintptr(4))
	var err error
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		event, failure := r.CreateUserEvent(r.context)
		err = errors.Join(err, failure, r.SetUserEventStatus(event, ocl.Complete), r.ReleaseEvent(event),
			r.SetKernelArg(kernel, 0, 8, unsafe.Pointer(mem)),
			r.EnqueueNDRangeKernel(r.queue, kernel, 1, nil, size, nil, 0, nil, nil))
	}))
	require.NoError(t, errors.Join(err, r.Finish(r.queue)))
}

func TestErrors(t *testing.T) {
	onEach(t, func(r *rig) {
		program, err := r.program("kernel void f() { undeclared = 1; }")
		require.EqualError(r, err, "clBuildProgram: CL_BUILD_PROGRAM_FAILURE")
		require.ErrorIs(r, err, ocl.ErrBuildProgramFailure)
		assert.Contains(r, must(ocl.InfoString(ocl.For(r.GetProgramBuildInfo, r.device), program, ocl.ProgramBuildLog)), "undeclared")

		_, err = r.CreateBuffer(r.context, ocl.MemReadWrite, 0, nil)
		var code ocl.Code
		require.ErrorAs(r, err, &code)
		assert.Equal(r, ocl.ErrInvalidBufferSize, code)
	})
	assert.EqualError(t, ocl.Code(-9999), "OpenCL error -9999")
}

func TestInfo(t *testing.T) {
	onEach(t, func(r *rig) {
		assert.NotZero(r, must(ocl.Info[ocl.DeviceType](r.GetDeviceInfo, r.device, ocl.InfoDeviceType))&ocl.DeviceTypeCPU)
		assert.Len(r, must(ocl.InfoSlice[uintptr](r.GetDeviceInfo, r.device, ocl.DeviceMaxWorkItemSizes)), 3)
		_, err := ocl.Info[uint64](r.GetDeviceInfo, r.device, ocl.DeviceMaxComputeUnits)
		require.ErrorIs(r, err, ocl.ErrInvalidValue)
		_, err = ocl.InfoSlice[uint64](r.GetDeviceInfo, r.device, ocl.DeviceMaxComputeUnits)
		require.ErrorIs(r, err, ocl.ErrInvalidValue)
	})
}

func TestContextFromType(t *testing.T) {
	onEach(t, func(r *rig) {
		context := must(r.CreateContextFromType(&r.properties()[0], ocl.DeviceTypeCPU, 0, nil))
		assert.Equal(r, []ocl.Device{r.device}, must(ocl.InfoSlice[ocl.Device](r.GetContextInfo, context, ocl.ContextDevices)))
		require.NoError(r, r.ReleaseContext(context))
	})
}

func TestUSM(t *testing.T) {
	r := newRig(t, "intel-cpu")
	usm, kernel := must(r.USM(r.platform)), r.doubler()
	p := must(usm.SharedMemAllocINTEL(r.context, r.device, nil, 16, 0))
	*(*[4]int32)(p) = [4]int32{5, 6, 7, 8}
	require.NoError(t, usm.SetKernelArgMemPointerINTEL(kernel, 0, p))
	require.NoError(t, r.EnqueueNDRangeKernel(r.queue, kernel, 1, nil, new(uintptr(4)), nil, 0, nil, nil))
	require.NoError(t, r.Finish(r.queue))
	assert.Equal(t, [4]int32{10, 12, 14, 16}, *(*[4]int32)(p))
	require.NoError(t, usm.MemBlockingFreeINTEL(r.context, p))
}

// PoCL 3.1 has the extension's early parameters, and the Intel CPU device its later ones.
func TestCommandBuffer(t *testing.T) {
	onEach(t, func(r *rig) {
		commands, kernel := must(r.CommandBuffer(r.platform)), r.doubler()
		from, to := r.buffer([4]int32{1, 2, 3, 4}), r.buffer([4]int32{})
		require.NoError(r, r.SetKernelArg(kernel, 0, 8, unsafe.Pointer(&to)))
		buffer := must(commands.CreateCommandBufferKHR(1, &r.queue, nil))
		require.NoError(r, commands.CommandCopyBufferKHR(buffer, 0, from, to, 4, 0, 12, 0, nil, nil, nil))
		require.NoError(r, commands.CommandBarrierWithWaitListKHR(buffer, 0, 0, nil, nil, nil))
		require.NoError(r, commands.CommandNDRangeKernelKHR(buffer, 0, nil, kernel, 1, nil, new(uintptr(4)), nil, 0, nil, nil, nil))
		require.NoError(r, commands.FinalizeCommandBufferKHR(buffer))
		require.NoError(r, commands.EnqueueCommandBufferKHR(0, nil, buffer, 0, nil, nil))
		require.NoError(r, r.Finish(r.queue))
		assert.Equal(r, [4]int32{4, 6, 8, 0}, r.read(to))
		require.NoError(r, commands.ReleaseCommandBufferKHR(buffer))
	})
}

func TestMissingExtension(t *testing.T) {
	r := newRig(t, "pocl")
	if slices.ContainsFunc(must(ocl.InfoSlice[ocl.NameVersion](r.GetDeviceInfo, r.device, ocl.DeviceExtensionsWithVersion)),
		func(e ocl.NameVersion) bool { return cgo.GoString(&e.Name[0]) == "cl_intel_unified_shared_memory" }) {
		t.Skip("this PoCL has USM")
	}
	_, err := r.USM(r.platform)
	require.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestClosed(t *testing.T) {
	api := open(t, "pocl")
	assert.True(t, api.HasCreateProgramWithIL())
	require.NoError(t, api.Close())
	_, err := api.Platforms()
	require.ErrorIs(t, err, cgo.ErrClosed)
	_, err = api.CreateUserEvent(0)
	require.ErrorIs(t, err, cgo.ErrClosed)
}

func TestVendorsVariableChoosesAlone(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t, "OCL_ICD_VENDORS="+t.TempDir())
		return
	}
	assert.Empty(t, names(open(t, "pocl")))
}

func TestPrefixDrivers(t *testing.T) {
	if testenv.IsChild(t) {
		environment := os.Environ()
		all := names(open(t, "pocl"))
		assert.Contains(t, all, "Fixture")
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(all))), len(all), "duplicates in %q", all)
		assert.Equal(t, environment, os.Environ())
		return
	}
	prefix := filepath.Join(t.TempDir(), "préfixe [1]")
	vendors := filepath.Join(prefix, "etc", "OpenCL", "vendors")
	require.NoError(t, os.MkdirAll(vendors, 0o755))
	for name, text := range map[string]string{
		"broken.icd": "/no/such/driver.so\n",
		"empty.icd":  "",
		"first.icd":  "\ufeff" + testenv.SharedLibrary(t, "libfirst.so", "testdata/driver.c") + "\r\n",
		"pocl.icd":   "libpocl.so.2\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(vendors, name), []byte(text), 0o644))
	}
	testenv.InChild(t, "GOSYCL_PREFIX="+prefix, "OCL_ICD_VENDORS=")
}
