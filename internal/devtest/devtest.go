// Package devtest runs one test on every device of the machine, so that one suite serves every driver.
package devtest

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/sycl"
)

// Driver returns the name of a device's driver, as GOSYCL_REQUIRE spells it.
func Driver(info sycl.DeviceInfo) string {
	switch {
	case info.Name == zetest.DeviceName:
		return "test-driver"
	case info.Type == "gpu":
		return "gpu"
	case info.Platform == "Portable Computing Language":
		return "pocl"
	case strings.HasPrefix(info.Platform, "Intel") && info.Type == "cpu":
		return "intel-cpu"
	}
	return "other"
}

// Rig is an open device with an in-order queue. All that it makes is closed when the test ends.
type Rig struct {
	*testing.T
	Device *sycl.Device
	Queue  *sycl.Queue
	Info   sycl.DeviceInfo
}

// Each runs f as a subtest on each device that ONEAPI_DEVICE_SELECTOR lets through.
func Each(t *testing.T, f func(Rig)) {
	infos, err := sycl.Devices("")
	if errors.Is(err, sycl.ErrNoDevice) {
		testenv.Missing(t, "pocl", err)
	}
	require.NoError(t, err)
	for _, info := range infos {
		t.Run(info.ID+"-"+Driver(info), func(t *testing.T) { f(Open(t, info.ID)) })
	}
}

// Find returns the first device of a driver, and ends the test if there is none.
func Find(t testing.TB, driver string) sycl.DeviceInfo {
	t.Helper()
	infos, err := sycl.Devices("")
	for _, info := range infos {
		if Driver(info) == driver {
			return info
		}
	}
	testenv.Missing(t, driver, errors.Join(errors.New("no such device"), err))
	return sycl.DeviceInfo{}
}

// Open makes a Rig on the device that selector chooses.
func Open(t *testing.T, selector string) Rig {
	t.Helper()
	dev := Keep(sycl.Open(selector))(t)
	return Rig{t, dev, Keep(dev.NewQueue())(t), dev.Info()}
}

// Must turns a call's error into the test's failure: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// Keep is Must for what has to be closed when the test ends.
func Keep[T io.Closer](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, value.Close()) })
		return value
	}
}

// Kernel builds a source and returns one of its kernels.
func (r Rig) Kernel(source sycl.Source, name string, options ...sycl.BuildOption) *sycl.Kernel {
	r.Helper()
	return Keep(Keep(r.Device.Build(r.Context(), source, options...))(r).Kernel(name))(r)
}

// NeedSPIRV skips the test on a device that takes no SPIR-V.
func (r Rig) NeedSPIRV() {
	if !r.Info.SPIRV {
		r.Skip("the device takes no SPIR-V")
	}
}

// Upload returns a buffer that holds values.
func Upload[T any](r Rig, values ...T) *sycl.Buffer[T] {
	r.Helper()
	return Keep(sycl.Upload(r.Context(), r.Queue, values))(r)
}

// Zeros returns a new buffer.
func Zeros[T any](r Rig, n int) *sycl.Buffer[T] {
	r.Helper()
	return Keep(sycl.Alloc[T](r.Device, n))(r)
}

// Download returns what b holds after the work on the rig's queue.
func Download[T any](r Rig, b *sycl.Buffer[T]) []T {
	r.Helper()
	return Must(sycl.Download(r.Context(), r.Queue, b))(r)
}

// Uninitialised returns a new buffer in device memory that nothing has touched.
func Uninitialised[T any](r Rig, n int) *sycl.Buffer[T] {
	r.Helper()
	context := (*own.Ref[core.Device])(r.Device).Peek().Context
	v := Must(context.Alloc(backend.DeviceMemory, core.TypeOf(reflect.TypeFor[T]()), n))(r)
	return Keep((*sycl.Buffer[T])(own.NewRef(&v.Object, v)), nil)(r)
}
