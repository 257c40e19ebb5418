package sycljit_test

import (
	"errors"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/sycl"
	"github.com/gosycl/gosycl/sycljit"
)

func TestSYCLKernels(t *testing.T) {
	eachRelease(t, func(t *testing.T, c *sycljit.Compiler) {
		src := testdata(t, "full.cpp")
		src.Instances = []string{"maths::all<float>", "maths::all<double>"}
		p := compile(t, c, src)
		require.Empty(t, p.Log)
		require.True(t, slices.ContainsFunc(p.Includes.Files, func(path string) bool { return filepath.Base(path) == "sycl.hpp" }))
		buildsForGPU(t, p.SPIRV)
		b := build(t, p.SPIRV)

		y := make([]float32, 2)
		line := struct {
			Tag    int8
			Slope  float64
			Offset float32
		}{100, 2, 0.5}
		b.run("evaluate", sycl.Range(2), int32(9), buffer(b, []float32{1, 2}), buffer(b, []float32{0}), buffer(b, y), line)
		require.Equal(t, []float32{102.5, 104.5}, y)

		data := []int32{1, 2, 3, 4, 8, 7, 6, 5, 0}
		b.run("groups", sycl.Range(8).Local(4), buffer(b, data), sycl.Local[int32](4))
		require.Equal(t, []int32{1004, 604, 304, 104, 2608, 2108, 1508, 808, 88}, data)

		bytes := []uint8{1, 2, 0, 0, 0, 0, 0}
		b.run("bytes", single, buffer(b, bytes), int32(2))
		require.Equal(t, []uint8{1, 2, 7, 7, 1, 2, 1}, bytes)
		b.run("bytes", single, buffer(b, bytes), int32(0)) // a failed assertion must not end the process

		checkMaths[float32](t, b, "maths::all<float>", 2e-6)
		checkMaths[float64](t, b, "maths::all<double>", 1e-14)
	})
}

func checkMaths[T float32 | float64](t *testing.T, b built, name string, tolerance float64) {
	t.Helper()
	const x, y = 0.375, 2.5
	lgamma, _ := math.Lgamma(x)
	common := []float64{
		math.Sin(x), math.Cos(x), math.Tan(x), math.Asin(x), math.Acos(x), math.Atan(x), math.Atan2(x, y), math.Sinh(x), math.Cosh(x),
		math.Tanh(x), math.Asinh(x), math.Acosh(y), math.Atanh(x), math.Exp(x), math.Exp2(x), math.Expm1(x), math.Log(x), math.Log2(x),
		math.Log10(x), math.Log1p(x), math.Sqrt(x), math.Cbrt(x), math.Pow(x, y), math.Hypot(x, y), math.Erf(x), math.Erfc(x),
		math.Gamma(x), lgamma, 2, 3, -2, 3, 2, x, x, y, math.Mod(y, x), math.Remainder(y, x), -x, x*y + y,
	}
	want := slices.Concat(common, common, common, []float64{0.625, 2, 0.5, 2, math.Remainder(y, x), 7, 3, 3, 1, 1, y - x, 2, 2, 2, 3, 2, 1.5})
	got := make([]T, len(want))
	b.run(name, single, buffer(b, got), T(x), T(y))
	for i := range want {
		require.InEpsilon(t, want[i], got[i], tolerance, "%s, expression %d", name, i)
	}
}

func TestDeviceLibraries(t *testing.T) {
	eachRelease(t, func(t *testing.T, c *sycljit.Compiler) {
		src := testdata(t, "libraries.cpp")
		in, err := sycljit.Find()
		require.NoError(t, err)
		if _, err := os.Stat(filepath.Join(filepath.Dir(in.Path), "libsycl-complex.bc")); errors.Is(err, os.ErrNotExist) {
			require.Regexp(t, "cexpf.*dpcpp_impl", rejected(t, c, src).Error())
			return
		}
		got := make([]float32, 4)
		b := build(t, compile(t, c, src).SPIRV)
		b.run("libraries", single, buffer(b, got), float32(0.5), float32(2))
		want := cmplx.Exp(0.5+2i) / (0.5 + 2i)
		require.InEpsilonSlice(t, []float32{float32(real(want)), float32(imag(want)), float32(math.Erfinv(0.5)), 2.015625}, got, 1e-5)
	})
}

func TestDeviceGlobalsThatNeedARuntimeAreRefused(t *testing.T) {
	failure := rejected(t, newCompiler(t, sycljit.Limits{}), sycljit.Source{Text: `
		#include <sycl/ext/oneapi/device_global/device_global.hpp>
		namespace ex = sycl::ext::oneapi::experimental;
		ex::device_global<int, decltype(ex::properties(ex::device_image_scope))> in_module;
		ex::device_global<int> outside;` + kernel + "void f(int *x) { *x = in_module + outside; }"})
	require.ErrorContains(t, failure, "outside needs the property device_image_scope")
}
