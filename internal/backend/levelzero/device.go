package levelzero

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ze"
)

var conditions = backend.Conditions{
	ze.ErrOutOfHostMemory:     backend.ErrOutOfHostMemory,
	ze.ErrOutOfDeviceMemory:   backend.ErrOutOfDeviceMemory,
	ze.ErrUnsupportedSize:     backend.ErrOutOfDeviceMemory,
	ze.ErrDeviceLost:          backend.ErrDeviceLost,
	ze.ErrDeviceRequiresReset: backend.ErrDeviceLost,
}

const intel = 0x8086

var inventory backend.Inventory[*ze.API]

// Devices returns the GPUs of every driver, with the errors of those that failed.
func Devices() ([]backend.Device, error) {
	devices, err := inventory.Devices(ze.Open, findDevices)
	if err != nil {
		err = fmt.Errorf("list the Level Zero devices: %w", conditions.Name(err))
	}
	return devices, err
}

func findDevices(api *ze.API, found backend.Found) error {
	handles, err := api.Drivers()
	for _, handle := range handles {
		driver, ids, failure := newDriver(api, handle)
		err = errors.Join(err, failure)
		for _, id := range ids {
			found(uintptr(id), func() (backend.Device, error) { return driver.newDevice(id) })
		}
	}
	return err
}

type driver struct {
	api        *ze.API
	driver     ze.Driver
	version    ze.APIVersion
	release    uint32
	extensions []string
	// roots is the number of its devices, sub-devices aside.
	roots int
}

func newDriver(api *ze.API, handle ze.Driver) (*driver, []ze.Device, error) {
	d := &driver{api: api, driver: handle}
	p := ze.DriverProperties{Stype: ze.StructureTypeDriverProperties}
	extensions, err := ze.ListOf(api.DriverGetExtensionProperties, handle, ze.DriverExtensionProperties{})
	if err := errors.Join(err, api.DriverGetApiVersion(handle, &d.version), api.DriverGetProperties(handle, &p)); err != nil {
		return nil, nil, err
	}
	d.release = p.DriverVersion
	for i := range extensions {
		d.extensions = append(d.extensions, cgo.GoString(&extensions[i].Name[0]))
	}
	devices, err := api.Devices(handle)
	d.roots = len(devices)
	return d, devices, err
}

type device struct {
	*driver
	id         ze.Device
	info       backend.Info
	toolchain  backend.Toolchain
	subDevices []backend.Device
	// ordinal is the group of engines that runs kernels.
	ordinal   uint32
	maxGroups [3]int
	// inOrderLists says that the driver can keep a list in order by itself.
	inOrderLists bool
	clock        clock
	// fillBinary holds the native code of the fill kernels, once a context has built them.
	fillBinary struct {
		sync.Mutex
		code []byte
	}
}

func (d *device) Info() backend.Info           { return d.info }
func (d *device) SubDevices() []backend.Device { return d.subDevices }
func (d *device) Toolchain() backend.Toolchain { return d.toolchain }

// newDevice returns nil for one that is no GPU or runs no kernels, such as an NPU.
func (d *driver) newDevice(id ze.Device) (backend.Device, error) {
	// This stype asks for timerResolution in cycles per second.
	p := ze.DeviceProperties{Stype: ze.StructureTypeDeviceProperties1_2}
	if d.version < ze.APIVersion1_2 {
		p.Stype = ze.StructureTypeDeviceProperties
	}
	if err := d.api.DeviceGetProperties(id, &p); err != nil || p.Type != ze.DeviceTypeGPU {
		return nil, err
	}
	groups, err := ze.ListOf(d.api.DeviceGetCommandQueueGroupProperties, id,
		ze.CommandQueueGroupProperties{Stype: ze.StructureTypeCommandQueueGroupProperties})
	ordinal := slices.IndexFunc(groups, func(g ze.CommandQueueGroupProperties) bool {
		return g.Flags&ze.CommandQueueGroupPropertyFlagCompute != 0
	})
	if ordinal < 0 {
		return nil, err
	}

	// Intel's driver had in-order lists while it still reported version 1.6. This is its release 24.52.
	const intelInOrder = 0x01030000 + 32224
	dev := &device{
		driver: d, id: id, ordinal: uint32(ordinal),
		inOrderLists: d.version >= ze.APIVersion1_7 || p.VendorID == intel && d.release >= intelInOrder,
	}
	dev.clock.init(&p, func(host, ticks *uint64) error { return d.api.DeviceGetGlobalTimestamps(id, host, ticks) })
	if err := dev.describe(&p); err != nil {
		return nil, fmt.Errorf("%s: %w", cgo.GoString(&p.Name[0]), err)
	}
	parts, err := ze.ListOf(d.api.DeviceGetSubDevices, id, 0)
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		if sub, err := d.newDevice(part); err != nil {
			return nil, err
		} else if sub != nil {
			dev.subDevices = append(dev.subDevices, sub)
		}
	}
	dev.info.SubDevices = len(dev.subDevices)
	return dev, nil
}

func (d *device) describe(p *ze.DeviceProperties) error {
	compute := ze.DeviceComputeProperties{Stype: ze.StructureTypeDeviceComputeProperties}
	module := ze.DeviceModuleProperties{Stype: ze.StructureTypeDeviceModuleProperties}
	access := ze.DeviceMemoryAccessProperties{Stype: ze.StructureTypeDeviceMemoryAccessProperties}
	memories, err := ze.ListOf(d.api.DeviceGetMemoryProperties, d.id, ze.DeviceMemoryProperties{Stype: ze.StructureTypeDeviceMemoryProperties})
	if err := errors.Join(err, d.api.DeviceGetComputeProperties(d.id, &compute), d.api.DeviceGetModuleProperties(d.id, &module),
		d.api.DeviceGetMemoryAccessProperties(d.id, &access)); err != nil {
		return err
	}
	d.maxGroups = [3]int{int(compute.MaxGroupCountX), int(compute.MaxGroupCountY), int(compute.MaxGroupCountZ)}
	d.info = backend.Info{
		Backend:       backend.LevelZero,
		Type:          backend.GPU,
		Name:          cgo.GoString(&p.Name[0]),
		Vendor:        fmt.Sprintf("%#04x", p.VendorID),
		Platform:      "Level Zero",
		Version:       fmt.Sprintf("%d.%d", d.version>>16, d.version&0xffff),
		DriverVersion: fmt.Sprintf("%d.%d.%d", d.release>>24, d.release>>16&0xff, d.release&0xffff),
		ComputeUnits:  int(p.NumSlices * p.NumSubslicesPerSlice * p.NumEUsPerSubslice),
		ClockMHz:      int(p.CoreClockRate),
		MaxGroupSize:  int(compute.MaxTotalGroupSize),
		MaxGroupSides: [3]int{int(compute.MaxGroupSizeX), int(compute.MaxGroupSizeY), int(compute.MaxGroupSizeZ)},
		LocalMemory:   int(compute.MaxSharedLocalMemory),
		MaxAllocation: int64(p.MaxMemAllocSize),
		Alignment:     alignment,
		ViewAlignment: 1,
		Integrated:    p.Flags&ze.DevicePropertyFlagIntegrated != 0,
		HostMemory:    access.HostAllocCapabilities&ze.MemoryAccessCapFlagRw != 0,
		SharedMemory:  access.SharedSingleDeviceAllocCapabilities&ze.MemoryAccessCapFlagRw != 0,
		SPIRV:         module.SpirvVersionSupported != 0,
		Float64:       module.Flags&ze.DeviceModuleFlagFP64 != 0,
		Float16:       module.Flags&ze.DeviceModuleFlagFP16 != 0,
		Extensions:    d.extensions,
	}
	for i := range memories {
		d.info.GlobalMemory += int64(memories[i].TotalSize)
	}
	d.info.GlobalMemory = max(d.info.GlobalMemory, d.info.MaxAllocation) // an integrated GPU may list no memory

	d.toolchain.Identity = append(backend.Environment("IGC_", "NEO", "ZE_FLAT_DEVICE_HIERARCHY"),
		fmt.Sprintf("%x:%x %x", p.VendorID, p.DeviceID, module.NativeKernelSupported.ID), d.ownFlags())
	if p.VendorID == intel {
		d.info.Vendor = "Intel(R) Corporation"
		d.toolchain.OclocDevice = fmt.Sprintf("%#04x", p.DeviceID)
	}
	return nil
}
