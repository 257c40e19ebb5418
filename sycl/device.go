package sycl

import (
	"fmt"
	"slices"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
)

// DeviceInfo holds the properties of a device: its ID, names, limits and features.
type DeviceInfo = backend.Info

// Device is an open device. What is made on one Device cannot be used with another, even if both are the
// same hardware.
type Device own.Ref[core.Device]

// Devices lists the devices that a selector matches, best first; see [Open]. With none, the error matches
// [ErrNoDevice].
func Devices(selector string) ([]DeviceInfo, error) {
	candidates, err := core.Select(selector)
	var infos []DeviceInfo
	for _, c := range candidates {
		infos = append(infos, cloneInfo(c.Info))
	}
	return infos, err
}

// Open opens the best device that a selector matches: a GPU with memory of its own, then any GPU, then the
// rest. A GPU that both back ends see is opened through Level Zero. The selector has the grammar of
// ONEAPI_DEVICE_SELECTOR, which filters the devices first:
//
//	""                   any device
//	"opencl:cpu"         a back end (opencl, level_zero, *) and a type (cpu, gpu, fpga, *)
//	"level_zero:0,2"     indices within a back end, which no filter changes
//	"level_zero:0.*"     sub-devices
//	"*:gpu;!opencl:*"    several terms; one with ! discards
func Open(selector string) (*Device, error) {
	candidates, err := core.Select(selector)
	if err != nil {
		return nil, err
	}
	d, err := candidates[0].Open()
	if err != nil {
		return nil, err
	}
	return (*Device)(own.NewRef(&d.Object, d)), nil
}

// Info returns the device's properties. It works after Close too.
func (d *Device) Info() DeviceInfo {
	if context := d.ref().Peek().Context; context != nil {
		return cloneInfo(context.Info)
	}
	return DeviceInfo{}
}

// Close releases the device. What was made on it keeps working until it is closed too.
func (d *Device) Close() error { return d.ref().Close() }

func (d *Device) ref() *own.Ref[core.Device] { return (*own.Ref[core.Device])(d) }

func cloneInfo(info DeviceInfo) DeviceInfo {
	info.Extensions = slices.Clone(info.Extensions)
	return info
}

// acquire returns what a handle stands for, with a reference that the caller drops.
func acquire[T any](what string, ref *own.Ref[T]) (*T, error) {
	value, err := ref.Acquire()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", what, err)
	}
	return value, nil
}
