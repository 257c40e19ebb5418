package ocloc_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/sycl"
	"github.com/gosycl/gosycl/sycljit"
)

// onIntelCPU runs f in a process of its own, so that no driver stays among this one's mappings.
func onIntelCPU(t *testing.T, f func(devtest.Rig)) {
	installed(t)
	if testenv.IsChild(t) {
		f(devtest.Open(t, devtest.Find(t, "intel-cpu").ID))
	} else {
		testenv.InChild(t)
	}
}

func TestSPIRVRuns(t *testing.T) {
	onIntelCPU(t, func(r devtest.Rig) {
		k := r.Kernel(sycl.SPIRV(toSPIRV(t, ocloc.Source{Text: saxpy}).Code), "saxpy")
		x, y := devtest.Upload[float32](r, 1, 2, 3), devtest.Upload[float32](r, 10, 20, 30)
		require.Error(t, r.Queue.Launch(k, sycl.Range(3), x, y, float64(2)))
		require.NoError(t, r.Queue.Launch(k, sycl.Range(3), x, y, float32(2)))
		require.Equal(t, []float32{12, 24, 36}, devtest.Download(r, y))
	})
}

// A binary embeds the module as ocloc got it, with its loads of built-in vectors rewritten.
func TestRewrittenSYCLKeepsItsMeaning(t *testing.T) {
	onIntelCPU(t, func(r devtest.Rig) {
		if _, err := sycljit.Find(); err != nil {
			testenv.Missing(t, "sycl-jit", err)
		}
		compiler := sycljit.New(sycljit.Limits{})
		defer compiler.Close()
		program, err := compiler.Compile(t.Context(), sycljit.Source{Text: `#include <gosycl/kernel.hpp>
			GOSYCL_KERNEL void where(int *out) {
				auto id = gosycl::global_id();
				out[gosycl::global_linear_id()] = 100 * id.z + 10 * id.y + id.x;
			}`})
		require.NoError(t, err)
		binary, err := ocloc.Default().NativeFromSPIRV(t.Context(), program.SPIRV, ocloc.Target{Devices: []string{"dg2-g10"}})
		require.NoError(t, err)
		module, err := ocloc.EmbeddedSPIRV(binary.Code)
		require.NoError(t, err)

		out := devtest.Zeros[int32](r, 8)
		require.NoError(t, r.Queue.Launch(r.Kernel(sycl.SPIRV(module), "where"), sycl.Range(2, 2, 2), out))
		require.Equal(t, []int32{0, 1, 10, 11, 100, 101, 110, 111}, devtest.Download(r, out))
	})
}
