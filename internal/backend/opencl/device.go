// Package opencl is the back end for OpenCL 1.2 to 3.0 drivers.
package opencl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ocl"
)

var conditions = backend.Conditions{
	ocl.ErrOutOfResources:             backend.ErrOutOfResources,
	ocl.ErrOutOfHostMemory:            backend.ErrOutOfHostMemory,
	ocl.ErrMemObjectAllocationFailure: backend.ErrOutOfDeviceMemory,
	ocl.ErrDeviceNotAvailable:         backend.ErrDeviceLost,
	ocl.ErrProfilingInfoNotAvailable:  errors.ErrUnsupported,
}

const pocl = "Portable Computing Language"

var inventory backend.Inventory[*ocl.API]

// Devices returns the devices of every platform, with the errors of those that failed.
func Devices() ([]backend.Device, error) {
	devices, err := inventory.Devices(ocl.Open, func(api *ocl.API, found backend.Found) error {
		platforms, err := api.Platforms()
		for _, platform := range platforms {
			ids, failure := api.Devices(platform)
			err = errors.Join(err, failure)
			for _, id := range ids {
				found(uintptr(id), func() (backend.Device, error) { return newDevice(api, platform, id) })
			}
		}
		return err
	})
	if err != nil {
		err = fmt.Errorf("list the OpenCL devices: %w", conditions.Name(err))
	}
	return devices, err
}

type device struct {
	// turns is nil unless the driver needs them.
	turns *turns
	api   *ocl.API
	id    ocl.Device
	// usm is nil on a device whose memory is buffer objects.
	usm *ocl.USM
	// wrapsUSM puts a buffer object over each allocation. Intel's CPU runtime 2025.3 launches with those in
	// two thirds of the time, and they are the very same bytes, so that views can still be pointers.
	wrapsUSM   bool
	info       backend.Info
	queueFlags ocl.CommandQueueProperties
	subDevices []backend.Device
}

func (d *device) Info() backend.Info           { return d.info }
func (d *device) SubDevices() []backend.Device { return d.subDevices }

// properties reads a device's properties and keeps the first failure.
type properties struct {
	*device
	err error
}

func property[T any](p *properties, name ocl.DeviceInfo) T {
	value, err := ocl.Info[T](p.api.GetDeviceInfo, p.id, name)
	p.keep(err)
	return value
}

func (p *properties) text(name ocl.DeviceInfo) string {
	text, err := ocl.InfoString(p.api.GetDeviceInfo, p.id, name)
	p.keep(err)
	return strings.TrimSpace(text)
}

func (p *properties) keep(err error) {
	if p.err == nil {
		p.err = err
	}
}

func newDevice(api *ocl.API, platform ocl.Platform, id ocl.Device) (*device, error) {
	d := &device{api: api, id: id}
	p := &properties{device: d}
	platformName, err := ocl.InfoString(api.GetPlatformInfo, platform, ocl.PlatformName)
	p.keep(err)
	sides, err := ocl.InfoSlice[int](api.GetDeviceInfo, id, ocl.DeviceMaxWorkItemSizes)
	p.keep(err)
	extensions := strings.Fields(p.text(ocl.DeviceExtensions))
	// Devices older than OpenCL 2.1 fail this query.
	languages, _ := ocl.InfoString(api.GetDeviceInfo, id, ocl.DeviceILVersion)

	d.queueFlags = property[ocl.CommandQueueProperties](p, ocl.DeviceQueueProperties)
	d.info = backend.Info{
		Backend:       backend.OpenCL,
		Type:          typeName(property[ocl.DeviceType](p, ocl.InfoDeviceType)),
		Name:          p.text(ocl.DeviceName),
		Vendor:        p.text(ocl.DeviceVendor),
		Platform:      platformName,
		Version:       p.text(ocl.DeviceVersion),
		DriverVersion: p.text(ocl.DriverVersion),
		ComputeUnits:  int(property[uint32](p, ocl.DeviceMaxComputeUnits)),
		ClockMHz:      int(property[uint32](p, ocl.DeviceMaxClockFrequency)),
		MaxGroupSize:  property[int](p, ocl.DeviceMaxWorkGroupSize),
		GlobalMemory:  property[int64](p, ocl.DeviceGlobalMemSize),
		LocalMemory:   int(property[int64](p, ocl.DeviceLocalMemSize)),
		MaxAllocation: property[int64](p, ocl.DeviceMaxMemAllocSize),
		Alignment:     max(1, int(property[uint32](p, ocl.DeviceMemBaseAddrAlign))/8),
		Integrated:    property[ocl.Bool](p, ocl.DeviceHostUnifiedMemory) != ocl.False,
		SPIRV:         strings.Contains(languages, "SPIR-V") && api.HasCreateProgramWithIL(),
		Float64:       slices.Contains(extensions, "cl_khr_fp64"),
		Float16:       slices.Contains(extensions, "cl_khr_fp16"),
		Extensions:    extensions,
	}
	// Two drivers run in order only. On an out-of-order queue, PoCL (3.1 and later) spends on each barrier the square
	// of the backlog, so that a thousand tags take minutes. On a busy machine, Intel's CPU runtime 2025.3 stands still
	// once in some thousands of times that such a queue and another wait for each other in turn.
	if platformName == pocl || strings.HasPrefix(platformName, "Intel") && d.info.Type == backend.CPU {
		d.queueFlags &^= ocl.QueueOutOfOrderExecModeEnable
	}
	if needsTurns(&d.info) {
		d.turns = new(turns)
	}
	copy(d.info.MaxGroupSides[:], sides)
	d.info.ViewAlignment = d.info.Alignment

	has := func(kind ocl.DeviceInfo) bool {
		return property[ocl.DeviceUnifiedSharedMemoryCapabilitiesINTEL](p, kind)&ocl.UnifiedSharedMemoryAccessINTEL != 0
	}
	if slices.Contains(extensions, "cl_intel_unified_shared_memory") && has(ocl.DeviceDeviceMemCapabilitiesINTEL) {
		d.usm, err = api.USM(platform)
		p.keep(err)
		d.info.ViewAlignment = 1
		d.wrapsUSM = d.info.Type == backend.CPU && strings.HasPrefix(platformName, "Intel")
		d.info.HostMemory = has(ocl.DeviceHostMemCapabilitiesINTEL)
		d.info.SharedMemory = has(ocl.DeviceSingleDeviceSharedMemCapabilitiesINTEL)
	}
	if p.err != nil {
		return nil, fmt.Errorf("%s: %w", platformName, p.err)
	}
	for _, part := range d.partition() {
		sub, err := newDevice(api, platform, part)
		if err != nil {
			return nil, err
		}
		d.subDevices = append(d.subDevices, sub)
	}
	d.info.SubDevices = len(d.subDevices)
	return d, nil
}

func typeName(t ocl.DeviceType) string {
	switch {
	case t&ocl.DeviceTypeCPU != 0:
		return backend.CPU
	case t&ocl.DeviceTypeGPU != 0:
		return backend.GPU
	}
	return backend.FPGA
}

// partition divides the device along its hardware, into tiles or NUMA nodes, as DPC++ does. Drivers have
// many ways to say that a device has no such parts, so any failure means that.
func (d *device) partition() []ocl.Device {
	if domains, _ := ocl.Info[ocl.DeviceAffinityDomain](d.api.GetDeviceInfo, d.id, ocl.DevicePartitionAffinityDomain); domains == 0 {
		return nil
	}
	how := []ocl.DevicePartitionProperty{
		ocl.DevicePartitionByAffinityDomain, ocl.DevicePartitionProperty(ocl.DeviceAffinityDomainNextPartitionable), 0,
	}
	var n uint32
	if d.api.CreateSubDevices(d.id, &how[0], 0, nil, &n) != nil || n < 2 {
		return nil
	}
	parts := make([]ocl.Device, n)
	if d.api.CreateSubDevices(d.id, &how[0], n, &parts[0], nil) != nil {
		return nil
	}
	return parts
}

type clContext struct {
	*device
	handle ocl.Context
	// shared counts the allocations of shared memory.
	shared atomic.Int64
	guard  subBufferGuard
}

func (d *device) Open() (backend.Context, error) {
	open := d.newContext
	if d.turns != nil {
		open = func() (ocl.Context, error) { return d.turns.open(d.newContext) }
	}
	handle, err := open()
	if err != nil {
		return nil, conditions.Name(err)
	}
	return &clContext{device: d, handle: handle, guard: subBufferGuard{on: strings.HasPrefix(d.info.Platform, "NVIDIA")}}, nil
}

func (d *device) newContext() (handle ocl.Context, err error) {
	cgo.GuardSignals(func() { handle, err = d.api.CreateContext(nil, 1, &d.id, 0, nil) })
	return handle, err
}

func (c *clContext) Close() error {
	if c.turns != nil {
		return conditions.Name(c.turns.close(c.api))
	}
	return conditions.Name(c.api.ReleaseContext(c.handle))
}
