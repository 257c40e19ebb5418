package sycl_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

// evaluate returns the value of a C expression, after a prologue.
func evaluate(r Rig, prologue, expression string, options ...sycl.BuildOption) int32 {
	r.Helper()
	k := r.Kernel(sycl.OpenCLC(prologue+"\n__kernel void f(__global int *out) { *out = "+expression+"; }"), "f", options...)
	out := Zeros[int32](r, 1)
	require.NoError(r, r.Queue.Launch(k, sycl.Range(1), out))
	return Download(r, out)[0]
}

func TestFlags(t *testing.T) {
	Each(t, func(r Rig) {
		assert.EqualValues(r, 4321, evaluate(r, "", "A + 10 * B + 100 * C + 1000 * (D)",
			sycl.Flags("-DA -DB=2  -cl-mad-enable", "-D", "C=3"), sycl.Flags("-D D=9 - 5")))
		assert.EqualValues(r, len(`a -b "c"`)+1, evaluate(r, "", "sizeof(TEXT)", sycl.Flags(`-DTEXT="a -b \"c\""`)))

		for flag, want := range map[string]string{"-DA=1\n#error": "line break", "-I": "lacks its value"} {
			assert.ErrorContains(r, errorOf(r.Device.Build(r.Context(), kernels, sycl.Flags(flag))), want)
		}
	})
}

func TestHeaders(t *testing.T) {
	Each(t, func(r Rig) {
		outer := sycl.Header("lib/outer.h", "#include \"größe.h\"\n#define OUTER (INNER + N)")
		for _, inner := range []string{"10", "20"} {
			got := evaluate(r, `#include "lib/outer.h"`, "OUTER", outer, sycl.Header("größe.h", "#define INNER "+inner), sycl.Flags("-DN=1"))
			assert.EqualValues(r, 10*(inner[0]-'0')+1, got)
		}

		dir := filepath.Join(r.TempDir(), "my headers")
		require.NoError(r, os.Mkdir(dir, 0o700))
		require.NoError(r, os.WriteFile(filepath.Join(dir, "disk.h"), []byte("#define DISK 5\n"), 0o600))
		assert.EqualValues(r, 5, evaluate(r, `#include "disk.h"`, "DISK", sycl.Flags("-I"+dir)))
	})
}

func TestSourceAsWindowsSavesIt(t *testing.T) {
	Each(t, func(r Rig) {
		assert.EqualValues(r, 9, evaluate(r, "\ufeff// größe\r\n#include \"a.h\"\r\n#define B \\\r\n 4\r", "A + B + C",
			sycl.Header("a.h", "\ufeff#define A 3\r\n"), sycl.Flags("-DC=2")))
	})
}

func TestBuildErrorCarriesTheLog(t *testing.T) {
	Each(t, func(r Rig) {
		broken := sycl.OpenCLC("__kernel void f(__global int *x) {\n\n\tx[0] = no_such_name;\n}")
		for _, options := range [][]sycl.BuildOption{nil, {sycl.Flags("-DA=1"), sycl.Header("a.h", "")}} {
			_, err := r.Device.Build(r.Context(), broken, options...)
			var failure *sycl.BuildError
			require.ErrorAs(r, err, &failure)
			assert.Contains(r, failure.Log, ":3:9")
			assert.ErrorContains(r, err, "no_such_name")
		}
		assert.ErrorContains(r, errorOf(r.Device.Build(r.Context(), sycl.OpenCLC("int a;\x00"))), "NUL")
	})
}

func TestKernelNames(t *testing.T) {
	Each(t, func(r Rig) {
		program := Keep(r.Device.Build(r.Context(), kernels))(r)
		assert.Equal(r, strings.Fields("in_fours is_null reverse_groups saxpy slow step_on where"), program.Kernels())
		_, err := program.Kernel("saxby")
		assert.ErrorContains(r, err, `no kernel "saxby"`)
		assert.ErrorContains(r, err, `"saxpy"`)
	})
}

func TestCancelledBuild(t *testing.T) {
	Each(t, func(r Rig) {
		ctx, cancel := context.WithCancel(r.Context())
		cancel()
		require.ErrorIs(r, errorOf(r.Device.Build(ctx, kernels)), context.Canceled)
	})
}

func TestSPIRV(t *testing.T) {
	module := Must(os.ReadFile("testdata/scale.spv"))(t)
	Each(t, func(r Rig) {
		build := func(module []byte, options ...sycl.BuildOption) error {
			return errorOf(r.Device.Build(r.Context(), sycl.SPIRV(module), options...))
		}
		if !r.Info.SPIRV {
			require.ErrorIs(r, build(module), sycl.ErrNotSupported)
			require.ErrorContains(r, build(module), "SPIR-V")
			return
		}
		x := Upload[int32](r, 5)
		plain := r.Kernel(sycl.SPIRV(module), "scale")
		require.NoError(r, r.Queue.Launch(plain, sycl.Range(1), x, int32(1)))
		require.NoError(r, r.Queue.Launch(r.Kernel(sycl.SPIRV(module), "scale", sycl.SpecConstant(7, int32(100))), sycl.Range(1), x, int32(3)))
		assert.Equal(r, []int32{(5*2+1)*100 + 3}, Download(r, x))

		assert.ErrorContains(r, r.Queue.Launch(plain, sycl.Range(1), x, float32(1)), "want int32, got float32")
		assert.ErrorContains(r, build(module, sycl.SpecConstant(8, int32(1))), "8")
		assert.ErrorContains(r, build(module, sycl.SpecConstant(7, int64(1))), "bytes")
		assert.ErrorContains(r, build(module[:len(module)-8]), "invalid SPIR-V")
		assert.ErrorContains(r, build(nil), "invalid SPIR-V")
	})
}
