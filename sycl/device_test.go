package sycl_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

func TestDriversShareOneProcess(t *testing.T) {
	for _, driver := range []string{"pocl", "intel-cpu", "gpu"} {
		t.Run(driver, func(t *testing.T) {
			info := Find(t, driver)
			assert.Equal(t, info, Open(t, info.ID).Info)
		})
	}
}

func TestProperties(t *testing.T) {
	Each(t, func(r Rig) {
		assert.NotEmpty(r, r.Info.Name)
		assert.NotEmpty(r, r.Info.DriverVersion)
		assert.True(r, strings.HasPrefix(r.Info.ID, r.Info.Backend+":"))
		assert.Positive(r, r.Info.ComputeUnits)
		assert.GreaterOrEqual(r, r.Info.MaxGroupSize, 64)
		assert.GreaterOrEqual(r, r.Info.LocalMemory, 16<<10)
		assert.GreaterOrEqual(r, r.Info.GlobalMemory, r.Info.MaxAllocation)
		assert.GreaterOrEqual(r, r.Info.MaxAllocation, int64(128<<20))
	})
}

func TestEnvironmentFiltersDevices(t *testing.T) {
	pocl := Find(t, "pocl")
	t.Setenv("ONEAPI_DEVICE_SELECTOR", pocl.ID)
	assert.Equal(t, []sycl.DeviceInfo{pocl}, Must(sycl.Devices(""))(t))

	_, err := sycl.Open("opencl:gpu")
	require.ErrorIs(t, err, sycl.ErrNoDevice)
	for _, want := range []string{`"opencl:gpu"`, "ONEAPI_DEVICE_SELECTOR=" + pocl.ID, pocl.Name, "intel-opencl-icd"} {
		assert.ErrorContains(t, err, want)
	}

	t.Setenv("ONEAPI_DEVICE_SELECTOR", "opencl")
	_, err = sycl.Open("")
	assert.ErrorContains(t, err, `ONEAPI_DEVICE_SELECTOR: device selector term "opencl"`)
}

func TestNoDriverSaysWhatToInstall(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t, "OCL_ICD_VENDORS="+t.TempDir(), "OCL_ICD_FILENAMES=")
		return
	}
	_, err := sycl.Open("opencl:*")
	require.ErrorIs(t, err, sycl.ErrNoDevice)
	assert.ErrorContains(t, err, "found none")
	assert.ErrorContains(t, err, "pocl-opencl-icd")
}

func TestSubDevicesOnIntelsDriver(t *testing.T) {
	if !testenv.IsChild(t) {
		// Intel's GPU driver in its capture mode lists two tiles, and executes nothing.
		testenv.InChild(t, "NEOReadDebugKeys=1", "SetCommandStreamReceiver=1", "ProductFamilyOverride=pvc",
			"HardwareInfoOverride=8x4x16", "CreateMultipleSubDevices=2", "AUBDumpCaptureFileName=/dev/null", "ONEAPI_DEVICE_SELECTOR=")
		return
	}
	whole, err := sycl.Devices("opencl:gpu")
	if err != nil || !strings.HasPrefix(whole[0].Platform, "Intel") {
		testenv.Missing(t, "intel-gpu-capture", err)
	}
	tiles := Must(sycl.Devices(whole[0].ID + ".*"))(t)
	require.Len(t, tiles, 2)
	assert.Equal(t, whole[0].ComputeUnits, 2*tiles[1].ComputeUnits)

	r := Open(t, whole[0].ID+".1")
	assert.Equal(t, tiles[1], r.Info)
	assert.Equal(t, 1200, r.Kernel(sycl.OpenCLC(valuesText), "values").Signature().Params[8].Size)
}

func TestMonitorReadsOrSaysThatItCannot(t *testing.T) {
	Each(t, func(r Rig) {
		m, err := r.Device.Monitor()
		if err != nil || r.Info.Backend == "opencl" {
			require.ErrorIs(r, err, sycl.ErrNotSupported)
			return
		}
		used, total, err := m.Memory()
		if err != nil {
			r.Skip(err) // it may take privileges
		}
		assert.Positive(r, total)
		assert.LessOrEqual(r, used, total)
	})
}
