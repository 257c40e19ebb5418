//go:build unix

package ze_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/ze"
)

func TestIntelDriverInCaptureMode(t *testing.T) {
	compileKernels(t)
	for _, loader := range zetest.Loaders {
		for _, product := range zetest.Products {
			t.Run(loader.String()+"/"+product, func(t *testing.T) {
				zetest.Capture(t, product, loader, func() { acceptsCalls(newRig(t), loader) })
			})
		}
	}
}

func acceptsCalls(r *rig, loader zetest.Loader) {
	assert.Equal(r, loader == zetest.SystemLoader, strings.HasPrefix(must(filepath.EvalSymlinks(r.Path())), "/usr/lib"))
	p := r.properties(r.device, ze.StructureTypeDeviceProperties)
	assert.EqualValues(r, 0x8086, p.VendorID)
	assert.Contains(r, cgo.GoString(&p.Name[0]), "Intel")
	groups := must(ze.ListOf(r.DeviceGetCommandQueueGroupProperties, r.device,
		ze.CommandQueueGroupProperties{Stype: ze.StructureTypeCommandQueueGroupProperties}))
	assert.NotZero(r, groups[0].Flags&ze.CommandQueueGroupPropertyFlagCompute)

	module := r.module(moduleDesc(ze.ModuleFormatNative, r.native(r.module(spirvDesc()))))
	host, _ := r.hostMemory([4]int32{})
	list := r.immediate(0)
	r.scaleOnDevice(list, module, host)
	r.finish(list)

	err := r.KernelCreate(module, kernelDesc("absent"), new(ze.Kernel))
	require.EqualError(r, err, "zeKernelCreate: ZE_RESULT_ERROR_INVALID_KERNEL_NAME")
	var code ze.Code
	require.ErrorAs(r, r.MemAllocDevice(r.context, onDevice, uintptr(p.MaxMemAllocSize)+1, 0, r.device, new(unsafe.Pointer)), &code)
	assert.Equal(r, ze.ErrUnsupportedSize, code)

	var version ze.APIVersion
	r.ok(r.DriverGetApiVersion(r.driver, &version))
	if version < ze.APIVersion1_4 {
		require.ErrorIs(r, r.CommandListHostSynchronize(list, 0), errors.ErrUnsupported)
	}
	_, err = r.Monitor(r.device)
	require.ErrorIs(r, err, errors.ErrUnsupported, "there is no hardware to read")

	// Shared memory brings the driver's SIGSEGV handler into play.
	var shared unsafe.Pointer
	r.ok(r.MemAllocShared(r.context, onDevice, onHost, 16, 0, r.device, &shared))
	destroyLater(r, r.free, shared)
	r.scaleOnDevice(list, module, shared)
	r.finish(list)
	*(*int32)(shared) = 1
	testenv.RequireSignalsWork(r)
}

func TestNoDriver(t *testing.T) {
	for _, loader := range zetest.Loaders {
		t.Run(loader.String(), func(t *testing.T) {
			if !testenv.IsChild(t) {
				testenv.InChild(t, append(zetest.CaptureEnv(t, "tgllp", loader), "ZE_ENABLE_ALT_DRIVERS="+os.DevNull)...)
				return
			}
			api := must(ze.Open())
			assert.Empty(t, must(api.Drivers()))
			assert.Empty(t, must(api.Drivers()))
			require.NoError(t, api.Close())
			_, err := api.Drivers()
			require.ErrorIs(t, err, cgo.ErrClosed)
		})
	}
}
