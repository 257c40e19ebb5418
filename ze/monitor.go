package ze

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Monitor reads a device's memory use, temperature, power and utilisation. A reading that the device lacks
// gives an error that matches [errors.ErrUnsupported]; one that needs more privileges may give
// [ErrInsufficientPermissions] instead. A Monitor is safe for concurrent use, and needs no closing.
type Monitor struct {
	api    *API
	device SysmanDevice
	energy meter
	busy   meter
}

// Monitor returns a monitor of a root device. If the driver has no Sysman for it, the error matches
// [errors.ErrUnsupported].
func (a *API) Monitor(device Device) (*Monitor, error) {
	handle, err := a.sysmanDevice(device)
	if err != nil {
		return nil, err
	}
	m := &Monitor{api: a, device: handle}
	// These start the first intervals. What fails here fails again when it is asked for.
	_, _ = m.Power()
	_, _ = m.Utilization()
	return m, nil
}

// Memory returns the bytes of the device's memory that all processes use, and its size.
func (m *Monitor) Memory() (used, total uint64, err error) {
	modules, err := parts(m.api.SysmanDeviceEnumMemoryModules, m.device, "memory modules")
	for _, module := range modules {
		state := SysmanMemState{Stype: SysmanStructureTypeMemState}
		if err := m.api.SysmanMemoryGetState(module, &state); err != nil {
			return 0, 0, err
		}
		used, total = used+state.Size-min(state.Free, state.Size), total+state.Size
	}
	return used, total, err
}

// Temperature returns the degrees Celsius at the hottest of the sensors that answer.
func (m *Monitor) Temperature() (float64, error) {
	sensors, err := parts(m.api.SysmanDeviceEnumTemperatureSensors, m.device, "temperature sensors")
	var readings []float64
	for _, sensor := range sensors {
		var celsius float64
		if err = m.api.SysmanTemperatureGetState(sensor, &celsius); err == nil {
			readings = append(readings, celsius)
		}
	}
	if readings == nil {
		return 0, err
	}
	return slices.Max(readings), nil
}

// Power returns the mean watts since the previous call, or since the monitor was made. Until the driver
// has counted over some time, the error is [ErrNotReady].
func (m *Monitor) Power() (float64, error) {
	watts, _, err := m.energy.rate(func() (tiles []sample, err error) {
		domains, err := parts(m.api.SysmanDeviceEnumPowerDomains, m.device, "power domains")
		for _, domain := range domains {
			p, counter := SysmanPowerProperties{Stype: SysmanStructureTypePowerProperties}, SysmanPowerEnergyCounter{}
			if err = m.api.SysmanPowerGetProperties(domain, &p); err == nil {
				err = m.api.SysmanPowerGetEnergyCounter(domain, &counter)
			}
			if err != nil {
				continue // another domain may be readable
			}
			s := sample{counter.Energy, counter.Timestamp}
			if p.OnSubdevice == 0 {
				return []sample{s}, nil // it includes the tiles
			}
			tiles = append(tiles, s)
		}
		return tiles, err
	})
	return watts, err
}

// Utilization returns the share of the time, from 0 to 1, that the device was busy since the previous
// call, or since the monitor was made. Until the driver has counted over some time, the error is [ErrNotReady].
func (m *Monitor) Utilization() (float64, error) {
	sum, n, err := m.busy.rate(func() (samples []sample, err error) {
		engines, err := m.engines()
		for _, engine := range engines {
			var stats SysmanEngineStats
			if err := m.api.SysmanEngineGetActivity(engine, &stats); err != nil {
				return nil, err
			}
			samples = append(samples, sample{stats.ActiveTime, stats.Timestamp})
		}
		return samples, err
	})
	if err != nil {
		return 0, err
	}
	return min(sum/float64(n), 1), nil
}

// engines returns those of the widest kind that runs kernels.
func (m *Monitor) engines() ([]SysmanEngine, error) {
	all, err := ListOf(m.api.SysmanDeviceEnumEngineGroups, m.device, 0)
	if err != nil {
		return nil, err
	}
	byKind := map[SysmanEngineGroup][]SysmanEngine{}
	for _, engine := range all {
		p := SysmanEngineProperties{Stype: SysmanStructureTypeEngineProperties}
		if err := m.api.SysmanEngineGetProperties(engine, &p); err != nil {
			return nil, err
		}
		byKind[p.Type] = append(byKind[p.Type], engine)
	}
	for _, kind := range []SysmanEngineGroup{
		SysmanEngineGroupAll, SysmanEngineGroupComputeAll, SysmanEngineGroupComputeSingle, SysmanEngineGroupRenderSingle,
	} {
		if engines := byKind[kind]; engines != nil {
			return engines, nil
		}
	}
	return nil, lacks("engine counters")
}

func parts[T ~uintptr](enumerate func(SysmanDevice, *uint32, *T) error, device SysmanDevice, what string) ([]T, error) {
	all, err := ListOf(enumerate, device, 0)
	if err == nil && len(all) == 0 {
		err = lacks(what)
	}
	return all, err
}

func lacks(what string) error {
	return fmt.Errorf("the device shows no %s: %w", what, errors.ErrUnsupported)
}

// sample is a counter, of microjoules or microseconds, at a time in microseconds.
type sample struct{ count, time uint64 }

// meter turns counters into their rates.
type meter struct {
	sync.Mutex
	last []sample
}

// rate returns the sum of the rates of n counters.
func (m *meter) rate(read func() ([]sample, error)) (sum float64, n int, err error) {
	m.Lock()
	defer m.Unlock()
	now, err := read()
	if err != nil {
		return 0, 0, err
	}
	last := m.last
	m.last = now
	if len(last) != len(now) {
		return 0, 0, ErrNotReady
	}
	for i, s := range now {
		// A counter that went back has wrapped, at a width that the driver does not tell.
		if s.time <= last[i].time || s.count < last[i].count {
			return 0, 0, ErrNotReady
		}
		sum += float64(s.count-last[i].count) / float64(s.time-last[i].time)
	}
	return sum, len(now), nil
}
