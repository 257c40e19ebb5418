package ze

import (
	"errors"
	"fmt"
	"os"
)

// sysmanDevice finds Sysman's handle for a device.
func (a *API) sysmanDevice(device Device) (SysmanDevice, error) {
	core := DeviceProperties{Stype: StructureTypeDeviceProperties}
	if err := a.DeviceGetProperties(device, &core); err != nil {
		return 0, err
	}
	if core.Flags&DevicePropertyFlagSubdevice != 0 {
		return 0, fmt.Errorf("readings are of whole devices, and this is a sub-device: %w", errors.ErrUnsupported)
	}
	matches := func(candidate SysmanDevice) bool {
		p := SysmanDeviceProperties{Stype: SysmanStructureTypeDeviceProperties}
		p.Core.Stype = StructureTypeDeviceProperties
		return a.SysmanDeviceGetProperties(candidate, &p) == nil && p.Core.UUID == core.UUID
	}
	// With this variable the two handles are one, and Intel's driver refuses zesInit.
	if os.Getenv("ZES_ENABLE_SYSMAN") == "1" && matches(SysmanDevice(device)) {
		return SysmanDevice(device), nil
	}
	candidates, err := a.sysmanDevices()
	for _, candidate := range candidates {
		if matches(candidate) {
			return candidate, nil
		}
	}
	if err == nil || errors.Is(err, ErrUninitialized) || errors.Is(err, errors.ErrUnsupported) {
		err = fmt.Errorf("no Sysman for the device (a loader or driver older than zesInit needs ZES_ENABLE_SYSMAN=1 "+
			"when the process starts): %w", errors.ErrUnsupported)
	}
	return 0, err
}

func (a *API) sysmanDevices() (all []SysmanDevice, err error) {
	var drivers []SysmanDriver
	initialise(func() {
		if err = a.SysmanInit(0); err == nil {
			drivers, err = List(a.SysmanDriverGet, 0)
		}
	})
	for _, driver := range drivers {
		devices, failure := ListOf(a.SysmanDeviceGet, driver, 0)
		all, err = append(all, devices...), errors.Join(err, failure)
	}
	return all, err
}
