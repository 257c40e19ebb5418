package ocl

import (
	"errors"
	"os"
	"slices"

	"github.com/gosycl/gosycl/cgo"
)

// Platforms returns the loader's platforms and, unless OCL_ICD_VENDORS chooses the drivers, those of
// drivers that are installed but not registered: in the folders of [cgo.Prefixes], and NVIDIA's. Having
// none is no error. Unlike [API.GetPlatformIDs], it keeps Go's signal handlers intact.
func (a *API) Platforms() ([]Platform, error) {
	platforms, err := list(a.GetPlatformIDs, ErrPlatformNotFoundKHR)
	if err != nil || os.Getenv("OCL_ICD_VENDORS") != "" {
		return platforms, err
	}
	// Two copies of a driver give two platforms of one name for the same devices.
	name := func(p Platform) string {
		text, _ := InfoString(a.GetPlatformInfo, p, PlatformName)
		return text
	}
	for _, p := range unregistered() {
		if !slices.ContainsFunc(platforms, func(known Platform) bool { return name(known) == name(p) }) {
			platforms = append(platforms, p)
		}
	}
	return platforms, nil
}

// Devices returns a platform's devices. Having none is no error. Unlike [API.GetDeviceIDs], it keeps Go's
// signal handlers intact.
func (a *API) Devices(platform Platform) ([]Device, error) {
	return list(func(n uint32, devices *Device, count *uint32) error {
		return a.GetDeviceIDs(platform, DeviceTypeAll, n, devices, count)
	}, ErrDeviceNotFound)
}

// list asks for a count and then for the items. Drivers initialise themselves in such calls.
func list[T any](get func(n uint32, items *T, count *uint32) error, none Code) (items []T, err error) {
	cgo.GuardSignals(func() {
		var n uint32
		if err = get(0, nil, &n); err == nil && n > 0 {
			items = make([]T, n)
			err = get(n, &items[0], nil)
		}
	})
	switch {
	case errors.Is(err, none):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return items, nil
}
