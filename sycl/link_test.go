package sycl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

const caller = "int helper(int); __kernel void f(__global int *out) { *out = helper(10); }"

func compile(r Rig, text string, options ...sycl.BuildOption) sycl.Object {
	r.Helper()
	return Must(r.Device.Compile(r.Context(), sycl.OpenCLC(text), options...))(r)
}

func linkAndRun(r Rig, objects ...sycl.Object) int {
	r.Helper()
	return resultOf(r, Must(r.Device.Link(r.Context(), objects...))(r))
}

func TestLink(t *testing.T) {
	eachCold(t, func(r Rig) {
		header := filepath.Join(r.TempDir(), "b.h")
		require.NoError(r, os.WriteFile(header, []byte("#define B 3"), 0o600))
		main := compile(r, caller)
		helper := compile(r, "#include \"a.h\"\n#include <b.h>\nint helper(int x) { return x * A + B + C; }",
			sycl.Header("a.h", "#define A 2"), sycl.Flags("-DC=100", "-I"+filepath.Dir(header)))
		assert.Equal(r, 123, linkAndRun(r, main, helper))
		assert.Equal(r, 123, linkAndRun(r, main, helper))
		assert.EqualValues(r, 3, r.Device.CacheStats().Memory.Misses, "two compiles and one link")

		warm := reopen(r)
		assert.Equal(r, 123, linkAndRun(warm, main, helper))
		assert.Zero(r, warm.Device.CacheStats().Disk.Misses)

		assert.Equal(r, -10, linkAndRun(r, main, compile(r, "int helper(int x) { return -x; }")))
		require.NoError(r, os.WriteFile(header, []byte("#define B 4"), 0o600))
		assert.Equal(r, 124, linkAndRun(r, main, helper))
	})
}

func TestLinkErrors(t *testing.T) {
	eachCold(t, func(r Rig) {
		var failure *sycl.BuildError
		require.ErrorAs(r, errorOf(r.Device.Link(r.Context(), compile(r, caller))), &failure)
		require.ErrorAs(r, errorOf(r.Device.Compile(r.Context(), sycl.OpenCLC("int f() { return nothing; }"))), &failure)
		assert.Contains(r, failure.Log, "nothing")
		for _, text := range []string{"", "int helper(int x) { return x; }"} {
			assert.ErrorContains(r, errorOf(r.Device.Build(r.Context(), sycl.OpenCLC(text))), "no kernels")
		}
		assert.ErrorContains(r, errorOf(r.Device.Link(r.Context())), "nothing to link")
		assert.ErrorContains(r, errorOf(r.Device.Link(r.Context(), sycl.Object{})), "object 0")
	})
}

func TestLinkedKernelsAreChecked(t *testing.T) {
	eachCold(t, func(r Rig) {
		p := Keep(r.Device.Link(r.Context(),
			compile(r, "typedef struct { int a; } T; __kernel void small(__global int *out, T t) { *out = t.a; }"),
			compile(r, "typedef struct { int a, b; } T; __kernel void large(__global int *out, T t) { *out = t.b; }"),
		))(r)
		small, large, out := Keep(p.Kernel("small"))(r), Keep(p.Kernel("large"))(r), Zeros[int32](r, 1)
		type pair struct{ A, B int32 }
		require.Error(r, r.Queue.Launch(small, sycl.Range(1), out, pair{1, 2}))
		require.NoError(r, r.Queue.Launch(large, sycl.Range(1), out, pair{1, 2}))
		assert.Equal(r, []int32{2}, Download(r, out))
	})
}

func TestLinkSPIRV(t *testing.T) {
	const callee = "int helper(int x) { return x + 1; }"
	callerModule, calleeModule := moduleOf(t, caller), moduleOf(t, callee)
	eachCold(t, func(r Rig) {
		r.NeedSPIRV()
		main := Must(r.Device.Compile(r.Context(), sycl.SPIRV(callerModule)))(r)
		helper := Must(r.Device.Compile(r.Context(), sycl.SPIRV(calleeModule)))(r)
		assert.Equal(r, 11, linkAndRun(r, main, helper))
		assert.Equal(r, 11, linkAndRun(r, main, compile(r, callee)))
		assert.Equal(r, 11, linkAndRun(r, compile(r, caller), helper))
		assert.ErrorContains(r, errorOf(r.Device.Build(r.Context(), sycl.SPIRV(calleeModule))), "no kernels")
	})
}
