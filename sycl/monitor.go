package sycl

import "github.com/gosycl/gosycl/internal/backend"

// Monitor reads what a service reports about a GPU, for all the processes that use it. A reading that the
// device lacks gives [ErrNotSupported]. A Monitor needs no Close, and outlives its Device.
type Monitor struct{ native backend.Monitor }

// Monitor makes a monitor. It needs a whole device that was opened through Level Zero, and gives
// [ErrNotSupported] for any other. Drivers older than Level Zero 1.5 also need ZES_ENABLE_SYSMAN=1 in the
// environment when the process starts.
func (d *Device) Monitor() (*Monitor, error) {
	device, err := acquire("device", d.ref())
	if err != nil {
		return nil, err
	}
	defer device.Drop()
	native, err := device.Context.Monitor()
	if err != nil {
		return nil, err
	}
	return &Monitor{native}, nil
}

// Memory returns the bytes of the device's memory that are in use, and its size.
func (m *Monitor) Memory() (used, total int64, err error) { return m.native.Memory() }

// Temperature returns the degrees Celsius at the hottest sensor.
func (m *Monitor) Temperature() (float64, error) { return m.native.Temperature() }

// Power returns the mean watts since the previous call, or since the monitor was made. If the driver has
// counted nothing in so short a time, the error is [ErrNotReady].
func (m *Monitor) Power() (float64, error) { return m.native.Power() }

// Utilization returns the share of the time, from 0 to 1, that the device was busy, over the same kind of
// interval as [Monitor.Power].
func (m *Monitor) Utilization() (float64, error) { return m.native.Utilization() }
