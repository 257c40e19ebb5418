//go:build unix

package ze_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/ze"
)

func TestMonitor(t *testing.T) {
	for name, o := range map[string]zetest.Options{
		"zesInit":           {Later: true, SubDevices: 2},
		"ZES_ENABLE_SYSMAN": {Loader: zetest.SystemLoader, SubDevices: 2, Env: []string{"ZES_ENABLE_SYSMAN=1"}},
	} {
		t.Run(name, func(t *testing.T) {
			onTestDriver(t, o, map[string]func(*rig, *zetest.Driver){"readings": readings, "missing": missingReadings})
		})
	}
}

func readings(r *rig, _ *zetest.Driver) {
	monitor := must(r.Monitor(r.device))
	r.deviceMemory(12345)
	used, total, err := monitor.Memory()
	r.ok(err)
	assert.Equal(r, []uint64{12345, 16 << 30}, []uint64{used, total})
	assert.InDelta(r, zetest.Celsius, must(monitor.Temperature()), 0)
	time.Sleep(time.Millisecond)
	assert.InDelta(r, zetest.Watts, must(monitor.Power()), 0.01)
	assert.InDelta(r, zetest.Utilization, must(monitor.Utilization()), 0.01)
}

func missingReadings(r *rig, d *zetest.Driver) {
	defer d.Heal()
	_, err := r.Monitor(must(ze.ListOf(r.DeviceGetSubDevices, r.device, 0))[0])
	require.ErrorIs(r, err, errors.ErrUnsupported)

	d.Fail("zesPowerGetEnergyCounter", ze.ErrUnsupportedFeature)
	d.Fail("zesEngineGetActivity", ze.ErrInsufficientPermissions)
	d.FailNth("zesTemperatureGetState", 2, ze.ErrNotAvailable)
	monitor := must(r.Monitor(r.device))
	_, err = monitor.Power()
	require.ErrorIs(r, err, errors.ErrUnsupported)
	_, err = monitor.Utilization()
	require.ErrorIs(r, err, ze.ErrInsufficientPermissions)
	assert.InDelta(r, zetest.Celsius-10, must(monitor.Temperature()), 0, "the other sensor")

	d.Heal()
	_, err = monitor.Power()
	require.ErrorIs(r, err, ze.ErrNotReady, "one sample gives no rate")
}
