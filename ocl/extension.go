package ocl

import (
	"errors"
	"fmt"

	"github.com/gosycl/gosycl/cgo"
)

// USM is one platform's cl_intel_unified_shared_memory.
type USM struct{ fn functionsOfUSM }

// CommandBuffer is one platform's cl_khr_command_buffer. Its methods have the parameters of version 0.9.0,
// and work on later versions too.
type CommandBuffer struct {
	fn functionsOfCommandBuffer
	// Version 0.9.5 gave each recording function one more parameter, in the middle and under the same name.
	takesProperties bool
}

// USM binds the extension for the objects of a platform. If the platform lacks it, the error matches
// [errors.ErrUnsupported]. Whether a device has it is among the device's extensions.
func (a *API) USM(platform Platform) (*USM, error) {
	usm := new(USM)
	if err := a.bindExtension(platform, usm.fn.symbols()); err != nil {
		return nil, err
	}
	return usm, nil
}

// CommandBuffer binds the extension for the objects of a platform. If no device of the platform has it,
// the error matches [errors.ErrUnsupported].
func (a *API) CommandBuffer(platform Platform) (*CommandBuffer, error) {
	const propertiesSince Version = 9<<VersionPatchBits | 5
	commands := new(CommandBuffer)
	if err := a.bindExtension(platform, commands.fn.symbols()); err != nil {
		return nil, err
	}
	devices, err := a.Devices(platform)
	if err != nil {
		return nil, err
	}
	for _, device := range devices {
		// A device older than OpenCL 3.0 fails the query, and its version of the extension cannot be known.
		extensions, _ := InfoSlice[NameVersion](a.GetDeviceInfo, device, DeviceExtensionsWithVersion)
		for _, e := range extensions {
			if cgo.GoString(&e.Name[0]) == KHRCommandBufferExtensionName {
				commands.takesProperties = e.Version >= propertiesSince
				return commands, nil
			}
		}
	}
	return nil, fmt.Errorf("no device of the platform has cl_khr_command_buffer: %w", errors.ErrUnsupported)
}

func (a *API) bindExtension(platform Platform, symbols []cgo.Symbol) error {
	for _, s := range symbols {
		name, err := cgo.CString(s.Name)
		if err != nil {
			return err
		}
		address, err := a.GetExtensionFunctionAddressForPlatform(platform, name)
		if err != nil {
			return err
		}
		if address == nil && !s.Optional {
			return fmt.Errorf("the platform lacks %s: %w", s.Name, errors.ErrUnsupported)
		}
		*s.Func = a.library.FuncAt(s.Name, uintptr(address))
	}
	return nil
}
