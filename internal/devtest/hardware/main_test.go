package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestNoGPUIsAFailure(t *testing.T) {
	t.Setenv("ONEAPI_DEVICE_SELECTOR", "*:cpu")
	assert.ErrorIs(t, run(nil), sycl.ErrNoDevice)
}

func TestFindsTheConformanceSuite(t *testing.T) {
	tests, err := devtest.ConformanceTests("../../../sycl")
	require.NoError(t, err)
	assert.Contains(t, tests, "TestSaxpy")
	assert.NotContains(t, tests, "TestOnLevelZero")
	assert.NotContains(t, tests, "TestNoDriverSaysWhatToInstall")
}

func TestSummary(t *testing.T) {
	s := &summary{gpus: []sycl.DeviceInfo{{ID: "opencl:1", Name: "A", Version: "3.0", DriverVersion: "7"}}}
	assert.False(t, s.passed(), "nothing has run")
	require.NoError(t, s.add([]byte(`{"Action":"pass","Package":"m/sycl","Test":"TestA/opencl:1-gpu"}
		{"Action":"pass","Package":"m/sycl","Test":"TestA/opencl:10-gpu"} {"Action":"pass","Package":"m/sycl","Test":"TestA"}`)))
	assert.True(t, s.passed())

	require.NoError(t, s.add([]byte(`{"Action":"output","Package":"m/graph","Test":"TestB/opencl:1-gpu","Output":"want 1\n"}
		{"Action":"fail","Package":"m/graph","Test":"TestB/opencl:1-gpu"}
		{"Action":"run","Package":"m/graph","Test":"TestCrash/opencl:1-gpu"}`)))
	assert.False(t, s.passed())
	for _, want := range []string{"| opencl:1 | A | 3.0 | 7 | 1 | 2 | 0 |", "graph TestB/opencl:1-gpu\n\n```\nwant 1\n```", "graph TestCrash"} {
		assert.Contains(t, s.String(), want)
	}
}
