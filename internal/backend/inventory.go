package backend

import (
	"errors"
	"sync"
)

// Inventory keeps a loader and its devices for the life of the process, as the loader keeps its drivers.
type Inventory[API interface{ Keep() }] struct {
	mu      sync.Mutex
	api     API
	known   map[uintptr]Device
	devices []Device
	// complete is set once every driver has answered. Until then each call asks again.
	complete bool
}

// Found reports a device by its handle. describe runs unless it has succeeded before, and may return nil to leave the device out.
type Found func(handle uintptr, describe func() (Device, error))

// Devices opens the loader if need be, and returns the devices that list finds. A driver or device that fails
// costs only itself: the others come back beside the error.
func (v *Inventory[API]) Devices(open func() (API, error), list func(API, Found) error) ([]Device, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.complete {
		return v.devices, nil
	}
	if v.known == nil {
		api, err := open()
		if err != nil {
			return nil, err
		}
		api.Keep()
		v.api, v.known = api, map[uintptr]Device{}
	}
	var failures []error
	v.devices = nil
	err := list(v.api, func(handle uintptr, describe func() (Device, error)) {
		if v.known[handle] == nil {
			d, err := describe()
			if failures = append(failures, err); err != nil || d == nil {
				return
			}
			v.known[handle] = d
		}
		v.devices = append(v.devices, v.known[handle])
	})
	err = errors.Join(err, errors.Join(failures...))
	v.complete = err == nil
	return v.devices, err
}
