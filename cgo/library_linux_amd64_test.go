package cgo_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture builds testdata/fixture.c under the given name.
func fixture(t testing.TB, soname string) (spec cgo.Spec, path string) {
	path = testenv.SharedLibrary(t, soname, "testdata/fixture.c")
	return cgo.Spec{Sonames: []string{soname}, Dirs: []string{"/nonexistent", filepath.Dir(path)}}, path
}

func bind(t testing.TB, spec cgo.Spec, name string) (*cgo.Library, *cgo.Func) {
	f := new(cgo.Func)
	lib, err := cgo.Open(spec, cgo.Symbol{Name: name, Func: f})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, lib.Close()) })
	return lib, f
}

func TestLastCloseUnloads(t *testing.T) {
	spec, path := fixture(t, "libfixture.so.1")
	first, closed := bind(t, spec, "misalignment")
	second, open := bind(t, spec, "misalignment")
	assert.Equal(t, path, first.Path())

	require.NoError(t, first.Close())
	require.NoError(t, first.Close())
	assert.Contains(t, testenv.Mappings(t), path)
	_, err := closed.Call()
	require.ErrorIs(t, err, cgo.ErrClosed)
	require.ErrorIs(t, first.Bind(), cgo.ErrClosed)
	misalignment, err := open.Call()
	require.NoError(t, err)
	assert.Zero(t, misalignment)

	require.NoError(t, second.Close())
	assert.NotContains(t, testenv.Mappings(t), path)
}

func TestResidentLibraryIsMappedOnce(t *testing.T) {
	spec, path := fixture(t, "libresident.so.1")
	spec.Resident = true
	var mappings [3]int
	for i := range mappings {
		lib, _ := bind(t, spec, "weigh")
		require.NoError(t, lib.Close())
		mappings[i] = strings.Count(testenv.Mappings(t), path)
	}
	assert.Positive(t, mappings[0])
	assert.Equal(t, mappings[0], mappings[2])
}

func TestKeptLibraryOutlivesClose(t *testing.T) {
	spec, _ := fixture(t, "libkept.so.1")
	spec.Resident = true
	lib, weigh := bind(t, spec, "weigh")
	lib.Keep()
	require.NoError(t, lib.Close())
	r, err := weigh.Call(1)
	require.NoError(t, err)
	assert.EqualValues(t, 1<<60, r)
}

func TestFailedBindingUnloads(t *testing.T) {
	spec, path := fixture(t, "libfixture.so.1")
	var present, absent cgo.Func
	_, err := cgo.Open(spec, cgo.Symbol{Name: "weigh", Func: &present}, cgo.Symbol{Name: "absent", Func: &absent})
	require.ErrorIs(t, err, cgo.ErrUnavailable)
	require.ErrorContains(t, err, "absent")
	assert.False(t, present.Available())
	assert.NotContains(t, testenv.Mappings(t), path)
}

func TestForgottenLibraryUnloads(t *testing.T) {
	spec, path := fixture(t, "libfixture.so.1")
	testenv.Forgets(t, 1, func() {
		_, err := cgo.Open(spec)
		require.NoError(t, err)
	})
	assert.NotContains(t, testenv.Mappings(t), path)
}

func TestOptionalSymbol(t *testing.T) {
	spec, _ := fixture(t, "libfixture.so.1")
	lib, _ := bind(t, spec, "weigh")
	var absent cgo.Func
	require.NoError(t, lib.Bind(cgo.Symbol{Name: "absent", Func: &absent, Optional: true}))
	assert.False(t, absent.Available())
	_, err := absent.Call()
	require.ErrorIs(t, err, errors.ErrUnsupported)
	assert.ErrorContains(t, err, "absent")
}

func TestErrorListsThePlacesTried(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "libnone.so.2"), []byte("text"), 0o600))
	_, err := cgo.Open(cgo.Spec{Sonames: []string{"libnone.so.2"}, Dirs: []string{"/nonexistent", dir, "lib", cgo.System}, Hint: "Install none."})
	require.ErrorIs(t, err, cgo.ErrUnavailable)
	for _, want := range []string{
		"/nonexistent/libnone.so.2: no such file", dir + "/libnone.so.2: file too short",
		"lib/libnone.so.2: a relative path", "system's library paths", "Install none.",
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestCloseWaitsForCallsInFlight(t *testing.T) {
	spec, path := fixture(t, "libfixture.so.1")
	lib, hold := bind(t, spec, "hold")
	var state atomic.Int32
	result, closed := make(chan uintptr, 1), make(chan error, 1)
	go func() {
		r, _ := hold.Call(uintptr(unsafe.Pointer(&state)))
		result <- r
	}()
	require.Eventually(t, func() bool { return state.Load() == 1 }, time.Minute, time.Millisecond)
	go func() { closed <- lib.Close() }()
	require.Eventually(t, func() bool { return lib.Bind() != nil }, time.Minute, time.Millisecond)
	assert.Never(t, func() bool { return len(closed) > 0 }, 20*time.Millisecond, time.Millisecond)

	state.Store(2)
	require.NoError(t, <-closed)
	assert.NotContains(t, testenv.Mappings(t), path)
	assert.EqualValues(t, 7, int32(<-result))
}

func TestArgumentsArriveInOrderWithoutAllocation(t *testing.T) {
	spec, _ := fixture(t, "libfixture.so.1")
	_, weigh := bind(t, spec, "weigh")
	var short, long uintptr
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		short, _ = weigh.Call6(1, 2, 3, 4, 5, 6)
		long, _ = weigh.Call16(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 3)
	}))
	assert.EqualValues(t, 0x1234560000000000, short)
	assert.EqualValues(t, 0x123456789abcdef3, long)
	_, err := weigh.Call(make([]uintptr, 17)...)
	assert.ErrorContains(t, err, "at most 16")
}

func deepen(n int) uintptr {
	var pad [128]uintptr
	if n > 0 {
		pad[n%128] = deepen(n-1) + 1
	}
	return pad[n%128]
}

func TestResultSurvivesACallbackThatMovesTheStack(t *testing.T) {
	spec, _ := fixture(t, "libfixture.so.1")
	_, callBack := bind(t, spec, "call_back")
	r, err := callBack.Call(purego.NewCallback(func() uintptr { return deepen(4000) }))
	require.NoError(t, err)
	assert.EqualValues(t, 4001, r)
}

func TestGuardRestoresGoHandlers(t *testing.T) {
	spec, _ := fixture(t, "libfixture.so.1")
	_, hijack := bind(t, spec, "hijack")
	cgo.GuardSignals(func() {
		_, err := hijack.Call()
		require.NoError(t, err)
		cgo.GuardSignals(func() {}) // must not take the driver's handlers for Go's
		_, err = hijack.Call()
		require.NoError(t, err)
	})
	testenv.RequireSignalsWork(t)
}

func TestGuardKeepsIntelsFaultHandler(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t)
		return
	}
	spec, _ := fixture(t, "libze_intel_gpu.so.1")
	spec.Resident = true
	_, chain := bind(t, spec, "chain")
	_, chained := bind(t, spec, "chained")
	cgo.GuardSignals(func() { _, _ = chain.Call() })
	r, err := chained.Call()
	require.NoError(t, err)
	assert.EqualValues(t, 1, int32(r))
	testenv.RequireSignalsWork(t)
}

func TestPrefixes(t *testing.T) {
	oneAPI := t.TempDir()
	compiler := filepath.Join(oneAPI, "compiler", "latest")
	require.NoError(t, os.MkdirAll(compiler, 0o700))
	t.Setenv("GOSYCL_PREFIX", "")
	t.Setenv("XDG_DATA_HOME", "/données")
	t.Setenv("ONEAPI_ROOT", oneAPI)
	t.Setenv("CONDA_PREFIX", ".")
	got := cgo.Prefixes()
	require.Len(t, got, 3)
	assert.Equal(t, []string{"/données/gosycl/oneapi", compiler}, got[:2])

	t.Setenv("GOSYCL_PREFIX", "/chosen/")
	assert.Equal(t, []string{"/chosen/lib"}, cgo.PrefixDirs())
}

func TestStrings(t *testing.T) {
	p, err := cgo.CString("größe")
	require.NoError(t, err)
	assert.Equal(t, "größe", cgo.GoString(p))
	_, err = cgo.CString("a\x00b")
	assert.ErrorContains(t, err, "offset 1")
}

func BenchmarkCall(b *testing.B) {
	spec, _ := fixture(b, "libfixture.so.1")
	_, f := bind(b, spec, "misalignment")
	for b.Loop() {
		_, _ = f.Call6(0, 0, 0, 0, 0, 0)
	}
}
