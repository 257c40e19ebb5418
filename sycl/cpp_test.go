package sycl_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/worker"
	"github.com/gosycl/gosycl/sycl"
	"github.com/gosycl/gosycl/sycljit"
)

func needJIT(t testing.TB) {
	if _, err := sycljit.Find(); err != nil {
		testenv.Missing(t, "sycl-jit", err)
	}
}

// eachWithCPP is eachCold for the devices that can run SYCL C++.
func eachWithCPP(t *testing.T, f func(Rig)) {
	needJIT(t)
	eachCold(t, func(r Rig) {
		r.NeedSPIRV()
		f(r)
	})
}

func storingCPP(prologue, value string) sycl.Source {
	return sycl.CPP("#include <gosycl/kernel.hpp>\n" + prologue + "\nGOSYCL_KERNEL void f(int *out) { *out = " + value + "; }")
}

func TestCPP(t *testing.T) {
	source := sycl.CPP(`#include <gosycl/kernel.hpp>
		#include "offset.h"
		namespace blas {
		template <class T, int N> GOSYCL_KERNEL void scale(T *x, int unused, T add) {
			auto i = gosycl::global_id().x;
			x[i] = x[i] * N + add + OFFSET + FLAG + GOSYCL_CONSTANT(3, 0);
		}}`)
	eachWithCPP(t, func(r Rig) {
		const name = "blas::scale<float, 4>"
		for _, constant := range []float32{1000, 2000} {
			k := r.Kernel(source, name, sycl.Instances(name), sycl.Header("offset.h", "#define OFFSET 10"),
				sycl.Flags("-DFLAG=(50 + 50) -std=c++20 -cl-mad-enable"), sycl.SpecConstant(3, int32(constant)))
			x := Upload[float32](r, 1, 2)
			require.NoError(r, r.Queue.Launch(k, sycl.Range(2), x, int32(0), float32(0.5)))
			assert.Equal(r, []float32{114.5 + constant, 118.5 + constant}, Download(r, x))
			assert.ErrorContains(r, r.Queue.Launch(k, sycl.Range(2), x, int32(0), 0.5), "want float32")
		}
		assert.EqualValues(r, 1, r.Device.CacheStats().Disk.Hits, "another constant needs no second compile")

		var failure *sycl.BuildError
		require.ErrorAs(r, errorOf(r.Device.Build(r.Context(), storingCPP("", "nothing"))), &failure)
		assert.Contains(r, failure.Log, "kernel.cpp:3:")
		require.ErrorIs(r, errorOf(r.Device.Build(r.Context(), storingCPP("", "__builtin_readcyclecounter()"))), sycljit.ErrCrashed)
		assert.Equal(r, 1, run(r, storingCPP("", "1")))
	})
}

func TestCPPWithTheFullHeader(t *testing.T) {
	source := sycl.CPP(`#include <cmath>
		#include <sycl/sycl.hpp>
		namespace ex = sycl::ext::oneapi::experimental;
		extern "C" SYCL_EXTERNAL SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((ex::nd_range_kernel<1>)) void wave(float *x) {
			size_t i = sycl::ext::oneapi::this_work_item::get_nd_item<1>().get_global_id(0);
			x[i] = std::sin(x[i]) + sycl::sqrt(x[i]);
		}`)
	eachWithCPP(t, func(r Rig) {
		r.Kernel(source, "wave")
		starts, warm := worker.Starts(), reopen(r)
		x := Upload[float32](warm, 0, 4)
		require.NoError(r, warm.Queue.Launch(warm.Kernel(source, "wave"), sycl.Range(2), x))
		assert.InDeltaSlice(r, []float64{0, math.Sin(4) + 2}, Download(warm, x), 1e-5)
		assert.Zero(r, warm.Device.CacheStats().Disk.Misses)
		assert.Equal(r, starts, worker.Starts())
		// A look at any of the compiler's own headers would allocate.
		allocations := func(source sycl.Source) float64 {
			return testing.AllocsPerRun(10, func() { Must(warm.Device.Build(r.Context(), source))(r).Close() })
		}
		assert.Equal(r, allocations(constant(1)), allocations(source))
	})
}

func TestCPPWithConstantsIsShared(t *testing.T) {
	eachWithCPP(t, func(r Rig) {
		require.Equal(r, 5, run(r, storingCPP("const int table[2] = {4, 5};", "table[1 - gosycl::global_id().x]")))
		assert.Equal(r, 1, r.Device.CacheStats().Memory.Entries)
	})
}

func TestCPPSeesChangedHeaders(t *testing.T) {
	eachWithCPP(t, func(r Rig) { testHeadersOnDisk(r, storingCPP) })
}

func TestAnotherCompilerCompilesAgain(t *testing.T) {
	eachWithCPP(t, func(r Rig) {
		require.Equal(r, 1, run(r, storingCPP("", "1")))
		r.Setenv("GOSYCL_PREFIX", filepath.Join(cgo.SetupDir(), "oneapi-2025.2"))
		if _, err := sycljit.Find(); err != nil {
			testenv.Missing(r, "sycl-jit-2025.2", err)
		}
		starts := worker.Starts()
		assert.Equal(r, 1, run(reopen(r), storingCPP("", "1")))
		assert.Greater(r, worker.Starts(), starts)
	})
}

func TestCPPNeedsSPIRV(t *testing.T) {
	r := Open(t, Find(t, "pocl").ID)
	if r.Info.SPIRV {
		t.Skip("this PoCL takes SPIR-V")
	}
	starts := worker.Starts()
	err := errorOf(r.Device.Build(t.Context(), storingCPP("", "1")))
	require.ErrorIs(t, err, sycl.ErrNotSupported)
	assert.ErrorContains(t, err, "does not take SPIR-V")
	assert.Equal(t, starts, worker.Starts())
}

func TestCancellingStopsTheCompiler(t *testing.T) {
	const endless = "constexpr int spin() { for (unsigned long i = 0;; i++) if (i == ~0ul) return 1; } constexpr int n = spin();"
	eachWithCPP(t, func(r Rig) {
		ctx, cancel := context.WithTimeout(r.Context(), 200*time.Millisecond)
		defer cancel()
		_, err := r.Device.Build(ctx, storingCPP(endless, "n"), sycl.Flags("-fconstexpr-steps=2147483647"))
		require.ErrorIs(r, err, context.DeadlineExceeded)
		testenv.RequireLive(r, map[string]int{"context": 1, "device": 1, "queue": 1})
	})
}

func children(t testing.TB) (pids []string) {
	for _, file := range Must(filepath.Glob("/proc/self/task/*/children"))(t) {
		text, _ := os.ReadFile(file) // the thread may have ended
		pids = append(pids, strings.Fields(string(text))...)
	}
	return pids
}

func TestCompilersLeaveNothingBehind(t *testing.T) {
	needJIT(t)
	id := Find(t, "intel-cpu").ID
	if !testenv.IsChild(t) {
		testenv.InChild(t)
		return
	}
	residentAfter := func(from, to int) int {
		r := Open(t, id)
		for n := from; n < to; n++ {
			require.Equal(t, n, run(r, storingCPP("", fmt.Sprint(n))))
		}
		require.EqualValues(t, to-from, r.Device.CacheStats().Memory.Misses)
		require.NoError(t, Open(t, id).Device.Close())
		require.NotEmpty(t, children(t), "a device is still open")
		require.NoError(t, errors.Join(r.Queue.Close(), r.Device.Close()))
		require.Empty(t, children(t))
		runtime.GC()
		debug.FreeOSMemory()
		return testenv.Resident(t)
	}
	before := residentAfter(0, 3) // the driver maps its own compiler on first use
	after := residentAfter(3, 203)
	t.Logf("resident: %d KiB, then %d KiB", before>>10, after>>10)
	if info, _ := debug.ReadBuildInfo(); !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		assert.Less(t, after-before, 10_000_000) // the race detector's own memory never shrinks
	}
	assert.NotContains(t, testenv.Mappings(t), "libsycl-jit")
	assert.NotContains(t, testenv.Mappings(t), "libocloc")
}
