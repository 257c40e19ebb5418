//go:build unix

package ze_test

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/ze"
)

func TestOnTestDriver(t *testing.T) {
	compileKernels(t)
	for _, loader := range zetest.Loaders {
		t.Run(loader.String(), func(t *testing.T) {
			onTestDriver(t, zetest.Options{Loader: loader, SubDevices: 2}, map[string]func(*rig, *zetest.Driver){
				"immediate list": immediateList, "regular list": regularList, "modules": modules, "linking": linking, "order": order,
				"slow kernel": slowKernel, "large buffer": largeBuffer, "allocations": allocations, "sub-devices": subDevices,
				"violations": violations, "failures": failures, "lost device": lostDevice,
			})
		})
	}
}

func immediateList(r *rig, _ *zetest.Driver) {
	host, values := r.hostMemory([4]int32{1, 2, 3, 4})
	list := r.immediate(0)
	r.scaleOnDevice(list, r.module(spirvDesc()), host)
	r.finish(list)
	assert.Equal(r, [4]int32{3, 6, 9, 12}, *values)
	require.ErrorIs(r, r.CommandListHostSynchronize(list, 0), errors.ErrUnsupported)
	testenv.RequireSignalsWork(r)
}

func regularList(r *rig, _ *zetest.Driver) {
	var (
		list  ze.CommandList
		queue ze.CommandQueue
		fence ze.Fence
	)
	r.ok(r.CommandQueueCreate(r.context, r.device, queueDesc(0), &queue))
	destroyLater(r, r.CommandQueueDestroy, queue)
	r.ok(r.FenceCreate(queue, &ze.FenceDesc{Stype: ze.StructureTypeFenceDesc}, &fence))
	destroyLater(r, r.FenceDestroy, fence)
	r.ok(r.CommandListCreate(r.context, r.device, &ze.CommandListDesc{Stype: ze.StructureTypeCommandListDesc}, &list))
	destroyLater(r, r.CommandListDestroy, list)
	host, values := r.hostMemory([4]int32{1, 2, 3, 4})
	r.scaleOnDevice(list, r.module(spirvDesc()), host)
	r.ok(r.CommandListClose(list))
	r.ok(r.CommandQueueExecuteCommandLists(queue, 1, &list, 0))
	r.ok(r.CommandQueueExecuteCommandLists(queue, 1, &list, fence))
	r.ok(r.FenceHostSynchronize(fence, forever))
	r.ok(r.CommandQueueSynchronize(queue, 0))
	assert.Equal(r, [4]int32{9, 18, 27, 36}, *values)
}

func modules(r *rig, _ *zetest.Driver) {
	constants := &ze.ModuleConstants{NumConstants: 1, PConstantIds: new(uint32(7)), PConstantValues: new(unsafe.Pointer(new(int32(1000))))}
	single, linked := spirvDesc(), spirvDesc()
	single.PConstants = constants
	linked.PNext = unsafe.Pointer(&ze.ModuleProgramExpDesc{
		Stype: ze.StructureTypeModuleProgramExpDesc, Count: 1,
		InputSizes: &single.InputSize, PInputModules: &single.PInputModule, PConstants: &constants,
	})
	built, list := r.module(single), r.immediate(0)
	binary := r.native(built)
	for _, module := range []ze.Module{built, r.module(linked), r.module(moduleDesc(ze.ModuleFormatNative, binary))} {
		assert.Len(r, must(ze.ListOf(r.ModuleGetKernelNames, module, nil)), 3)
		host, values := r.hostMemory([4]int32{1, 2, 3, 4})
		kernel := r.kernel(module, "reverse", 4, host)
		r.ok(r.KernelSetArgumentValue(kernel, 1, 16, nil))
		setArgument(r, kernel, 2, [2]int64{10, 5})
		setArgument(r, kernel, 3, uintptr(0))
		require.ErrorIs(r, r.KernelSetArgumentValue(kernel, 2, 8, host), ze.ErrInvalidKernelArgumentSize)
		r.ok(r.CommandListAppendLaunchKernel(list, kernel, oneGroup, 0, 0, nil))
		r.finish(list)
		assert.Equal(r, [4]int32{1045, 1035, 1025, 1015}, *values)

		var x, y, z uint32
		r.ok(r.KernelSuggestGroupSize(kernel, 1030, 3, 1, &x, &y, &z))
		assert.Equal(r, []uint32{206, 1, 1}, []uint32{x, y, z})
	}

	binary[len(binary)/2]++
	require.ErrorIs(r, r.ModuleCreate(r.context, r.device, moduleDesc(ze.ModuleFormatNative, binary), new(ze.Module), nil), ze.ErrInvalidNativeBinary)
	var log ze.ModuleBuildLog
	require.ErrorIs(r, r.ModuleCreate(r.context, r.device, moduleDesc(ze.ModuleFormatILSPIRV, binary), new(ze.Module), &log), ze.ErrModuleBuildFailure)
	text := make([]byte, 100)
	r.ok(r.ModuleBuildLogGetString(destroyLater(r, r.ModuleBuildLogDestroy, log), new(uintptr(len(text))), &text[0]))
	assert.Contains(r, cgo.GoString(&text[0]), "not valid SPIR-V")
}

func linking(r *rig, _ *zetest.Driver) {
	caller, callee := spirv("caller"), spirv("callee")
	desc := moduleDesc(ze.ModuleFormatILSPIRV, caller)
	desc.PNext = unsafe.Pointer(&ze.ModuleProgramExpDesc{
		Stype: ze.StructureTypeModuleProgramExpDesc, Count: 2,
		InputSizes: &[]uintptr{uintptr(len(caller)), uintptr(len(callee))}[0], PInputModules: &[]*byte{&caller[0], &callee[0]}[0],
	})
	host, values := r.hostMemory([4]int32{1, 2, 3, 4})
	list, kernel := r.immediate(0), r.kernel(r.module(desc), "call", 2, host)
	r.ok(r.KernelSetGlobalOffsetExp(kernel, 1, 0, 0))
	r.ok(r.CommandListAppendLaunchKernel(list, kernel, oneGroup, 0, 0, nil))
	r.finish(list)
	assert.Equal(r, [4]int32{1, -2, -3, 4}, *values)
}

// lastFill fills memory with 1, calls between, fills it with 2, and returns the value that stays.
func (r *rig) lastFill(d *zetest.Driver, list ze.CommandList, between func(first ze.Event)) int32 {
	host, values := r.hostMemory([4]int32{})
	first := r.event()
	d.Hold(true)
	r.ok(r.CommandListAppendMemoryFill(list, host, unsafe.Pointer(new(int32(1))), 4, 16, first, 0, nil))
	between(first)
	r.ok(r.CommandListAppendMemoryFill(list, host, unsafe.Pointer(new(int32(2))), 4, 16, 0, 0, nil))
	require.ErrorIs(r, r.EventHostSynchronize(first, 1000), ze.ErrNotReady)
	d.Hold(false)
	r.finish(list)
	return values[3]
}

func order(r *rig, d *zetest.Driver) {
	list, signalled := r.immediate(0), r.event()
	r.ok(r.EventHostSignal(signalled))
	assert.EqualValues(r, 1, r.lastFill(d, list, func(ze.Event) {}))
	assert.EqualValues(r, 2, r.lastFill(d, list, func(ze.Event) { r.ok(r.CommandListAppendBarrier(list, 0, 0, nil)) }))
	assert.EqualValues(r, 1, r.lastFill(d, list, func(ze.Event) { r.ok(r.CommandListAppendBarrier(list, 0, 1, &signalled)) }))
	assert.EqualValues(r, 2, r.lastFill(d, list, func(first ze.Event) { r.ok(r.CommandListAppendWaitOnEvents(list, 1, &first)) }))
}

// A kernel starts though the host never waits, and only a barrier keeps a timestamp behind it.
func slowKernel(r *rig, _ *zetest.Driver) {
	host, flags := r.hostMemory([4]int32{})
	stamp, _ := r.hostMemory([4]int32{})
	list, ended, early, late := r.immediate(0), r.event(), r.event(), r.event()
	r.ok(r.CommandListAppendLaunchKernel(list, r.kernel(r.module(spirvDesc()), "spin", 1, host), oneGroup, ended, 0, nil))
	require.Eventually(r, func() bool { return atomic.LoadInt32(&flags[1]) == 1 }, time.Minute, time.Millisecond)
	r.ok(r.CommandListAppendWriteGlobalTimestamp(list, (*uint64)(stamp), early, 0, nil))
	r.ok(r.CommandListAppendBarrier(list, 0, 0, nil))
	r.ok(r.CommandListAppendWriteGlobalTimestamp(list, (*uint64)(stamp), late, 0, nil))
	r.ok(r.EventHostSynchronize(early, forever))
	before := *(*uint64)(stamp)
	var times ze.KernelTimestampResult
	require.ErrorIs(r, r.EventQueryKernelTimestamp(ended, &times), ze.ErrNotReady)
	require.ErrorIs(r, r.EventQueryStatus(late), ze.ErrNotReady)

	atomic.StoreInt32(&flags[0], 1)
	r.ok(r.EventHostSynchronize(late, forever))
	r.ok(r.EventQueryKernelTimestamp(ended, &times))
	assert.IsNonDecreasing(r, []uint64{times.Global.KernelStart, before, times.Global.KernelEnd, *(*uint64)(stamp)})
}

func largeBuffer(r *rig, d *zetest.Driver) {
	const size = 5 << 30
	var p unsafe.Pointer
	require.ErrorIs(r, r.MemAllocDevice(r.context, onDevice, size, 0, r.device, &p), ze.ErrUnsupportedSize)
	relaxed := *onDevice
	relaxed.PNext = unsafe.Pointer(&ze.RelaxedAllocationLimitsExpDesc{
		Stype: ze.StructureTypeRelaxedAllocationLimitsExpDesc, Flags: ze.RelaxedAllocationLimitsExpFlagMaxSize,
	})
	r.ok(r.MemAllocDevice(r.context, &relaxed, size, 0, r.device, &p))
	destroyLater(r, r.free, p)
	r.ok(r.ContextMakeMemoryResident(r.context, r.device, p, size))
	list, desc := r.immediate(0), spirvDesc()
	launch := func() error {
		kernel := r.kernel(r.module(desc), "scale", 4, unsafe.Add(p, size-16))
		setArgument(r, kernel, 1, int32(2))
		return r.CommandListAppendLaunchKernel(list, kernel, oneGroup, 0, 0, nil)
	}
	require.Error(r, launch())
	assert.Equal(r, []string{"zeCommandListAppendLaunchKernel: scale was not built for buffers over 4 GB"}, d.Violations())
	desc.PBuildFlags = must(cgo.CString("-ze-opt-greater-than-4GB-buffer-required"))
	r.ok(launch())
	r.finish(list)
}

func allocations(r *rig, _ *zetest.Driver) {
	list, pending, x := r.immediate(0), r.event(), new(r.deviceMemory(16))
	kernel, factor := r.kernel(r.module(spirvDesc()), "scale", 4, *x), new(int32(1))
	var err, polled error
	assert.Zero(r, testing.AllocsPerRun(100, func() {
		polled = r.EventQueryStatus(pending)
		err = errors.Join(err, r.KernelSetArgumentValue(kernel, 1, 4, unsafe.Pointer(factor)),
			r.CommandListAppendLaunchKernel(list, kernel, oneGroup, 0, 0, nil))
	}))
	r.ok(err)
	require.ErrorIs(r, polled, ze.ErrNotReady)
	r.finish(list)
}

func subDevices(r *rig, _ *zetest.Driver) {
	tiles := must(ze.ListOf(r.DeviceGetSubDevices, r.device, 0))
	require.Len(r, tiles, 2)
	p := r.properties(tiles[1], ze.StructureTypeDeviceProperties)
	assert.Equal(r, zetest.DeviceName, cgo.GoString(&p.Name[0]))
	assert.Equal(r, ze.DevicePropertyFlagSubdevice, p.Flags)
	assert.EqualValues(r, 1, p.SubdeviceID)
}

func violations(r *rig, d *zetest.Driver) {
	var p unsafe.Pointer
	list, event, zero := r.immediate(0), r.event(), unsafe.Pointer(new(byte))
	r.ok(r.MemAllocHost(r.context, onHost, 16, 0, &p))
	assert.Equal(r, map[string]int{"context": 1, "command list": 1, "event pool": 1, "event": 1, "memory": 1}, d.Live())
	require.Error(r, r.CommandListAppendMemoryFill(list, p, zero, 1, 17, 0, 0, nil))
	d.Hold(true)
	r.ok(r.CommandListAppendMemoryFill(list, p, zero, 1, 16, event, 0, nil))
	r.ok(r.free(p))
	r.ok(r.EventHostReset(event))
	r.ok(r.EventHostSignal(event))
	d.Hold(false)
	r.finish(list)
	require.Error(r, r.free(p))
	assert.Equal(r, []string{
		"zeCommandListAppendMemoryFill: the range leaves its allocation",
		"zeMemFree: queued work uses the memory",
		"zeEventHostReset: queued work uses the event",
		"zeCommandListAppendMemoryFill: the event is signalled again without a reset",
		"zeMemFree: the pointer is in no allocation",
	}, d.Violations())
}

func failures(r *rig, d *zetest.Driver) {
	const function = "zeDeviceGetStatus"
	three := func() (failed []bool) {
		for range 3 {
			failed = append(failed, errors.Is(r.DeviceGetStatus(r.device), ze.ErrOutOfHostMemory))
		}
		return failed
	}
	before := d.Calls(function)
	d.FailNth(function, 2, ze.ErrOutOfHostMemory)
	assert.Equal(r, []bool{false, true, false}, three())
	d.Fail(function, ze.ErrOutOfHostMemory)
	assert.Equal(r, []bool{true, true, true}, three())
	d.Heal()
	assert.Equal(r, []bool{false, false, false}, three())
	assert.Equal(r, 9, d.Calls(function)-before)
}

func lostDevice(r *rig, d *zetest.Driver) {
	r.Cleanup(d.Heal) // after all else has been destroyed on the lost device
	list, never, done := r.immediate(0), r.event(), r.event()
	r.ok(r.CommandListAppendBarrier(list, done, 1, &never))
	waited := make(chan error)
	go func() { waited <- r.EventHostSynchronize(done, forever) }()
	d.FailNth("zeDeviceGetStatus", 1, ze.ErrDeviceLost)
	require.ErrorIs(r, r.DeviceGetStatus(r.device), ze.ErrDeviceLost)
	require.ErrorIs(r, <-waited, ze.ErrDeviceLost)
	require.ErrorIs(r, r.CommandListAppendSignalEvent(list, never), ze.ErrDeviceLost)
}

func TestLaterEntryPoints(t *testing.T) {
	onTestDriver(t, zetest.Options{Later: true}, map[string]func(*rig, *zetest.Driver){
		"zeInitDrivers": func(r *rig, d *zetest.Driver) {
			assert.True(r, r.HasInitDrivers())
			assert.Positive(r, d.Calls("zeInitDrivers"))
		},
		"in order": func(r *rig, d *zetest.Driver) {
			assert.EqualValues(r, 2, r.lastFill(d, r.immediate(ze.CommandQueueFlagInOrder), func(ze.Event) {}))
		},
		"zeCommandListHostSynchronize": func(r *rig, _ *zetest.Driver) {
			list, gate := r.immediate(0), r.event()
			r.ok(r.CommandListAppendWaitOnEvents(list, 1, &gate))
			require.ErrorIs(r, r.CommandListHostSynchronize(list, 1000), ze.ErrNotReady)
			r.ok(r.EventHostSignal(gate))
			r.ok(r.CommandListHostSynchronize(list, forever))
		},
		"IP version": func(r *rig, _ *zetest.Driver) {
			ip := &ze.DeviceIPVersionExt{Stype: ze.StructureTypeDeviceIPVersionExt}
			r.ok(r.DeviceGetProperties(r.device, &ze.DeviceProperties{Stype: ze.StructureTypeDeviceProperties, PNext: unsafe.Pointer(ip)}))
			assert.EqualValues(r, 12, ip.IpVersion>>22)
		},
	})
}

func TestClocks(t *testing.T) {
	for name, c := range map[string]struct {
		zetest.Options
		resolution uint64
	}{
		"32": {zetest.Options{TimestampBits: 32, ClockStart: 1 << 31, NanosecondResolution: true}, zetest.TickNanoseconds},
		"36": {zetest.Options{TimestampBits: 36, ClockStart: 1 << 35}, 1e9 / zetest.TickNanoseconds},
		"64": {zetest.Options{TimestampBits: 64, ClockStart: 1 << 63}, 1e9 / zetest.TickNanoseconds},
	} {
		t.Run(name, func(t *testing.T) {
			zetest.Run(t, c.Options, func(d *zetest.Driver) {
				r := newRig(t)
				p := r.properties(r.device, ze.StructureTypeDeviceProperties1_2)
				assert.Equal(t, c.resolution, p.TimerResolution)
				assert.EqualValues(t, c.TimestampBits, p.TimestampValidBits)
				assert.EqualValues(t, zetest.TickNanoseconds, r.properties(r.device, ze.StructureTypeDeviceProperties).TimerResolution)
				var host, ticks uint64
				r.ok(r.DeviceGetGlobalTimestamps(r.device, &host, &ticks))
				assert.Greater(t, ticks, c.ClockStart)
				d.SetClock(c.ClockStart<<1 - 1)
				time.Sleep(time.Microsecond)
				r.ok(r.DeviceGetGlobalTimestamps(r.device, &host, &ticks))
				assert.Less(t, ticks, c.ClockStart, "the clock has wrapped")
			})
		})
	}
}
