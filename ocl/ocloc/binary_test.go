package ocloc_test

import (
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ocl"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/spirv"
)

func TestBinariesEmbedTheirSPIRV(t *testing.T) {
	module := toSPIRV(t, ocloc.Source{Text: saxpy}).Code
	require.False(t, ocloc.IsNative(module))
	for _, devices := range [][]string{{"0x9a49"}, {"12.0.0", "pvc", "PVC"}} {
		result, err := installed(t).NativeFromSPIRV(t.Context(), module, ocloc.Target{Devices: devices})
		require.NoError(t, err)
		require.True(t, ocloc.IsNative(result.Code))
		embedded, err := ocloc.EmbeddedSPIRV(result.Code)
		require.NoError(t, err)
		require.Equal(t, module, embedded)

		for _, n := range []int{0, 3, 8, 50, 300, len(result.Code) * 3 / 4, len(result.Code) - 16} {
			_, err := ocloc.EmbeddedSPIRV(result.Code[:n])
			require.Error(t, err, "the first %d bytes", n)
		}
		for i := range result.Code { // whatever the answer, it must come without a panic
			result.Code[i] ^= 0x80
			_, _ = ocloc.EmbeddedSPIRV(result.Code)
			result.Code[i] ^= 0x80
		}
	}
}

func TestSignaturesMustAgreeAcrossDevices(t *testing.T) {
	source := ocloc.Source{Text: "#ifdef cl_khr_fp64\n#define float double\n#endif\n" + saxpy}
	result, err := installed(t).Native(t.Context(), source, ocloc.Target{Devices: []string{"tgllp", "pvc"}})
	require.NoError(t, err)
	_, err = ocloc.EmbeddedSPIRV(result.Code)
	require.ErrorContains(t, err, "kernels differ")
}

func objects(t *testing.T) (caller, callee []byte) {
	return toSPIRV(t, ocloc.Source{Text: "int twice(int); kernel void linked(global int *x) { *x = twice(*x); }"}).Code,
		toSPIRV(t, ocloc.Source{Text: "int twice(int x) { return 2 * x; }"}).Code
}

func TestLinkRefuses(t *testing.T) {
	caller, callee := objects(t)
	_, err := installed(t).Link(t.Context(), [][]byte{caller, callee[:len(callee)-4]}, tgllp)
	require.ErrorIs(t, err, spirv.ErrInvalid)
	_, err = installed(t).Link(t.Context(), [][]byte{caller, callee, callee}, tgllp)
	require.ErrorAs(t, err, new(*ocloc.BuildError))
}

// Intel's driver, in the mode in which it captures commands and needs no GPU, loads binaries as it would
// on the device that it is told to be.
func TestIntelDriverLoadsBinaries(t *testing.T) {
	installed(t)
	for name, env := range map[string][]string{
		"tgllp":   nil,
		"dg2-g10": {"HardwareInfoOverride=8x4x16"},
		"pvc":     {"HardwareInfoOverride=8x4x16"},
	} {
		t.Run(name, func(t *testing.T) {
			if !testenv.IsChild(t) {
				testenv.InChild(t, append(env, "OCL_ICD_VENDORS="+intelDriverOnly(t), "NEOReadDebugKeys=1",
					"SetCommandStreamReceiver=1", "AUBDumpCaptureFileName=/dev/null", "ProductFamilyOverride="+name)...)
				return
			}
			c, target := ocloc.Default(), ocloc.Target{Devices: []string{"tgllp", "dg2", "pvc"}}
			result, err := c.Native(t.Context(), ocloc.Source{Text: saxpy}, target)
			require.NoError(t, err)
			require.NoError(t, loadKernel(t, result.Code, "saxpy"))

			caller, callee := objects(t)
			target.Devices = []string{name}
			result, err = c.Link(t.Context(), [][]byte{caller, callee}, target)
			require.NoError(t, err)
			require.NoError(t, loadKernel(t, result.Code, "linked"))
			result, err = c.Link(t.Context(), [][]byte{caller}, target)
			require.NoError(t, err)
			require.Error(t, loadKernel(t, result.Code, "linked"))
		})
	}
}

func intelDriverOnly(t *testing.T) string {
	icd, err := os.ReadFile("/etc/OpenCL/vendors/intel.icd")
	if err != nil {
		testenv.Missing(t, "intel-gpu-capture", err)
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "intel.icd"), icd, 0o600))
	return dir
}

func loadKernel(t *testing.T, binary []byte, name string) error {
	api, err := ocl.Open()
	if err != nil {
		testenv.Missing(t, "intel-gpu-capture", err)
	}
	defer api.Close()
	platforms, err := api.Platforms()
	require.NoError(t, err)
	require.Len(t, platforms, 1)
	devices, err := api.Devices(platforms[0])
	require.NoError(t, err)
	context, err := api.CreateContext(nil, 1, &devices[0], 0, nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, api.ReleaseContext(context)) }()
	program, err := api.CreateProgramWithBinary(context, 1, &devices[0], new(uintptr(len(binary))), new(unsafe.SliceData(binary)), nil)
	if err != nil {
		return err
	}
	defer func() { require.NoError(t, api.ReleaseProgram(program)) }()
	if err := api.BuildProgram(program, 0, nil, nil, 0, nil); err != nil {
		return err
	}
	symbol, err := cgo.CString(name)
	require.NoError(t, err)
	kernel, err := api.CreateKernel(program, symbol)
	if err != nil {
		return err
	}
	return api.ReleaseKernel(kernel)
}
