//go:build unix

package ze_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/ze"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const forever = math.MaxUint64

// rig is a context on the first device. What its methods make is destroyed when the test ends.
type rig struct {
	*ze.API
	*testing.T
	driver  ze.Driver
	device  ze.Device
	context ze.Context
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (r *rig) ok(err error) {
	r.Helper()
	require.NoError(r, err)
}

func destroyLater[H any](r *rig, destroy func(H) error, handle H) H {
	r.Cleanup(func() { r.ok(destroy(handle)) })
	return handle
}

func newRig(t *testing.T) *rig {
	r := &rig{API: must(ze.Open()), T: t}
	t.Cleanup(func() { r.ok(r.Close()) })
	drivers := must(r.Drivers())
	require.Len(t, drivers, 1)
	r.driver, r.device = drivers[0], must(r.Devices(drivers[0]))[0]
	r.ok(r.ContextCreate(r.driver, &ze.ContextDesc{Stype: ze.StructureTypeContextDesc}, &r.context))
	destroyLater(r, r.ContextDestroy, r.context)
	return r
}

// onTestDriver runs named subtests in one child process, each with a rig of its own.
func onTestDriver(t *testing.T, o zetest.Options, tests map[string]func(*rig, *zetest.Driver)) {
	zetest.Run(t, o, func(d *zetest.Driver) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) {
				t.Cleanup(func() { require.Empty(t, d.Violations()) })
				test(newRig(t), d)
			})
		}
	})
}

func (r *rig) properties(device ze.Device, stype ze.StructureType) ze.DeviceProperties {
	p := ze.DeviceProperties{Stype: stype}
	r.ok(r.DeviceGetProperties(device, &p))
	return p
}

func (r *rig) free(p unsafe.Pointer) error { return r.MemFree(r.context, p) }

var (
	onDevice = &ze.DeviceMemAllocDesc{Stype: ze.StructureTypeDeviceMemAllocDesc}
	onHost   = &ze.HostMemAllocDesc{Stype: ze.StructureTypeHostMemAllocDesc}
)

func (r *rig) deviceMemory(size uintptr) (p unsafe.Pointer) {
	r.ok(r.MemAllocDevice(r.context, onDevice, size, 0, r.device, &p))
	return destroyLater(r, r.free, p)
}

func (r *rig) hostMemory(values [4]int32) (unsafe.Pointer, *[4]int32) {
	var p unsafe.Pointer
	r.ok(r.MemAllocHost(r.context, onHost, 16, 0, &p))
	*(*[4]int32)(p) = values
	return destroyLater(r, r.free, p), (*[4]int32)(p)
}

func queueDesc(flags ze.CommandQueueFlags) *ze.CommandQueueDesc {
	return &ze.CommandQueueDesc{Stype: ze.StructureTypeCommandQueueDesc, Mode: ze.CommandQueueModeAsynchronous, Flags: flags}
}

func (r *rig) immediate(flags ze.CommandQueueFlags) (list ze.CommandList) {
	r.ok(r.CommandListCreateImmediate(r.context, r.device, queueDesc(flags), &list))
	return destroyLater(r, r.CommandListDestroy, list)
}

func (r *rig) event() (event ze.Event) {
	var pool ze.EventPool
	desc := ze.EventPoolDesc{Stype: ze.StructureTypeEventPoolDesc, Flags: ze.EventPoolFlagHostVisible | ze.EventPoolFlagKernelTimestamp, Count: 1}
	r.ok(r.EventPoolCreate(r.context, &desc, 1, &r.device, &pool))
	destroyLater(r, r.EventPoolDestroy, pool)
	r.ok(r.EventCreate(pool, &ze.EventDesc{Stype: ze.StructureTypeEventDesc, Signal: ze.EventScopeFlagHost}, &event))
	return destroyLater(r, r.EventDestroy, event)
}

func (r *rig) finish(list ze.CommandList) {
	done := r.event()
	r.ok(r.CommandListAppendBarrier(list, done, 0, nil))
	r.ok(r.EventHostSynchronize(done, forever))
}

// spirvVariable hands the folder of compiled kernels down to child processes.
const spirvVariable = "GOSYCL_TEST_SPIRV"

// compileKernels is called before a test starts its children.
func compileKernels(t *testing.T) {
	if os.Getenv(spirvVariable) != "" {
		return
	}
	dir := t.TempDir()
	for _, file := range must(filepath.Glob("testdata/*.cl")) {
		out, err := exec.Command(testenv.Tool(t, "ocloc"), "-file", file, "-device", "tgllp", "-spv_only", "-out_dir", dir).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	t.Setenv(spirvVariable, dir)
}

func moduleDesc(format ze.ModuleFormat, input []byte) *ze.ModuleDesc {
	return &ze.ModuleDesc{Stype: ze.StructureTypeModuleDesc, Format: format, InputSize: uintptr(len(input)), PInputModule: &input[0]}
}

func spirv(name string) []byte {
	return must(os.ReadFile(must(filepath.Glob(filepath.Join(os.Getenv(spirvVariable), name+"*.spv")))[0]))
}

func spirvDesc() *ze.ModuleDesc { return moduleDesc(ze.ModuleFormatILSPIRV, spirv("kernels")) }

func (r *rig) module(desc *ze.ModuleDesc) (module ze.Module) {
	r.ok(r.ModuleCreate(r.context, r.device, desc, &module, nil))
	return destroyLater(r, r.ModuleDestroy, module)
}

func (r *rig) native(module ze.Module) []byte {
	var size uintptr
	r.ok(r.ModuleGetNativeBinary(module, &size, nil))
	binary := make([]byte, size)
	r.ok(r.ModuleGetNativeBinary(module, &size, &binary[0]))
	return binary
}

func kernelDesc(name string) *ze.KernelDesc {
	return &ze.KernelDesc{Stype: ze.StructureTypeKernelDesc, PKernelName: must(cgo.CString(name))}
}

// kernel returns a kernel with a group size, and with x as its first argument.
func (r *rig) kernel(module ze.Module, name string, group uint32, x unsafe.Pointer) (kernel ze.Kernel) {
	r.ok(r.KernelCreate(module, kernelDesc(name), &kernel))
	r.ok(r.KernelSetGroupSize(kernel, group, 1, 1))
	setArgument(r, kernel, 0, x)
	return destroyLater(r, r.KernelDestroy, kernel)
}

func setArgument[T any](r *rig, kernel ze.Kernel, index uint32, value T) {
	r.ok(r.KernelSetArgumentValue(kernel, index, unsafe.Sizeof(value), unsafe.Pointer(&value)))
}

var oneGroup = &ze.GroupCount{GroupCountX: 1, GroupCountY: 1, GroupCountZ: 1}

// scaleOnDevice appends what multiplies the four values at host by 3, by way of device memory.
func (r *rig) scaleOnDevice(list ze.CommandList, module ze.Module, host unsafe.Pointer) {
	x, scaled := r.deviceMemory(16), r.event()
	kernel := r.kernel(module, "scale", 4, x)
	setArgument(r, kernel, 1, int32(3))
	r.ok(r.CommandListAppendMemoryCopy(list, x, host, 16, 0, 0, nil))
	r.ok(r.CommandListAppendBarrier(list, 0, 0, nil))
	r.ok(r.CommandListAppendLaunchKernel(list, kernel, oneGroup, scaled, 0, nil))
	setArgument(r, kernel, 1, int32(-1)) // the launch keeps what it was appended with
	r.ok(r.CommandListAppendMemoryCopy(list, host, x, 16, 0, 1, &scaled))
	r.ok(r.CommandListAppendBarrier(list, 0, 0, nil))
	r.ok(r.CommandListAppendEventReset(list, scaled))
}
