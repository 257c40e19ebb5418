package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestNames(t *testing.T) {
	assert.Equal(t, "DeviceVendorID", exported("_DEVICE_VENDOR_ID"))
	assert.Equal(t, "EnqueueNDRangeKernel", exported("EnqueueNDRangeKernel"))
	assert.Equal(t, "numEventsInWaitList", unexported("num_events_in_wait_list"))
	assert.Equal(t, "hContext", unexported("hContext"))
	assert.Equal(t, "APIVersion1_4", levelZeroName("ZE_API_VERSION_1_4"))
	assert.Equal(t, "SysmanMem", levelZeroName("zes_mem_handle_t"))
	assert.Equal(t, "typeArg", unexported("type"))
}

func TestCommittedOutputIsCurrent(t *testing.T) {
	testenv.NativeOnly(t)
	testenv.Tool(t, "cc")
	const root = "../.."
	for name, d := range dialects {
		t.Run(name, func(t *testing.T) {
			h, err := parse(d.source, ".")
			if err != nil {
				testenv.Missing(t, "headers", err)
			}
			if err := d.checkRelease(h); err != nil {
				t.Skip(err)
			}
			files, err := generate(d, h)
			require.NoError(t, err)
			for file, want := range files {
				got, err := os.ReadFile(filepath.Join(root, file))
				require.NoError(t, err)
				assert.True(t, string(want) == string(got), "%s is stale: run go generate ./%s", file, name)
			}
		})
	}
}
