package ocltest

import (
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
)

// The codes with which a driver says that it has run out. Any other OpenCL error code can be injected too.
const (
	OutOfDeviceMemory = -4 // CL_MEM_OBJECT_ALLOCATION_FAILURE
	OutOfResources    = -5
	OutOfHostMemory   = -6
)

// Always is the number of failures that never runs out.
const Always = -1

const layersVariable = "OPENCL_LAYERS"

//go:embed testdata/layer.c testdata/functions.h
var sources embed.FS

// Env builds the layer, and returns the environment that loads it into a child process.
func Env(t testing.TB) []string {
	t.Helper()
	testenv.NativeOnly(t)
	probe := exec.Command(testenv.Tool(t, "cc"), "-E", "-include", "CL/cl_layer.h", "-xc", os.DevNull)
	if err := probe.Run(); err != nil {
		testenv.Missing(t, "headers", err)
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, sources))
	path := testenv.SharedLibrary(t, "libocltest.so", filepath.Join(dir, "testdata", "layer.c"), "-pthread")
	return []string{layersVariable + "=" + path}
}

// Functions returns the names of the functions that the layer knows.
func Functions() (names []string) {
	list, _ := sources.ReadFile("testdata/functions.h")
	for _, row := range regexp.MustCompile(`(?m)^[A-Z]+\((\w+)`).FindAllSubmatch(list, -1) {
		names = append(names, string(row[1]))
	}
	return names
}

// Layer controls the layer of this process. It is safe for concurrent use. A function's name that the layer does
// not know fails the test.
type Layer struct {
	t                                testing.TB
	fail, calls, live, earlyReleases cgo.Func
}

// Live counts the objects to which the process holds a reference. Memory includes SVM and USM allocations.
type Live struct{ Contexts, Queues, Memory, Programs, Kernels, Events int }

// Attach returns the layer of a process that was started with Env. The test fails if no call passes through it.
func Attach(t testing.TB) *Layer {
	t.Helper()
	path := os.Getenv(layersVariable)
	require.NotEmpty(t, path, "the process was not started with ocltest.Env")
	l := &Layer{t: t}
	library, err := cgo.Open(
		cgo.Spec{Sonames: []string{filepath.Base(path)}, Dirs: []string{filepath.Dir(path)}, Resident: true},
		cgo.Symbol{Name: "ocltest_fail", Func: &l.fail},
		cgo.Symbol{Name: "ocltest_calls", Func: &l.calls},
		cgo.Symbol{Name: "ocltest_live", Func: &l.live},
		cgo.Symbol{Name: "ocltest_early_releases", Func: &l.earlyReleases},
	)
	require.NoError(t, err)
	t.Cleanup(func() {
		if !t.Skipped() {
			assert.NotZero(t, l.Calls("clGetPlatformIDs"), "the OpenCL loader did not use the layer")
		}
		assert.NoError(t, library.Close())
	})
	return l
}

// Fail makes the next n calls of a function return code without reaching the driver. It replaces any earlier
// request for that function, so n = 0 ends the failures.
func (l *Layer) Fail(function string, code int32, n int) {
	l.t.Helper()
	l.FailAfter(function, 0, code, n)
}

// FailAfter is Fail, once skip more calls have gone through.
func (l *Layer) FailAfter(function string, skip int, code int32, n int) {
	l.t.Helper()
	l.byName(&l.fail, function, uintptr(code), uintptr(skip), uintptr(n))
}

// Calls returns how often a function has been called, failures included.
func (l *Layer) Calls(function string) int {
	l.t.Helper()
	return l.byName(&l.calls, function, 0, 0, 0)
}

// Live returns the counts of objects.
func (l *Layer) Live() Live {
	var live Live
	for i, count := range []*int{&live.Contexts, &live.Queues, &live.Memory, &live.Programs, &live.Kernels, &live.Events} {
		*count = l.result(l.live.Call(uintptr(i + 1)))
	}
	return live
}

// EarlyReleases returns how many programs lost their last reference while one of their kernels still had one.
func (l *Layer) EarlyReleases() int { return l.result(l.earlyReleases.Call()) }

func (l *Layer) byName(f *cgo.Func, function string, a, b, c uintptr) int {
	l.t.Helper()
	name, err := cgo.CString(function)
	if !assert.NoError(l.t, err) {
		return 0
	}
	n := l.result(f.Call(uintptr(unsafe.Pointer(name)), a, b, c))
	assert.GreaterOrEqual(l.t, n, 0, "the layer does not know %s", function)
	return n
}

func (l *Layer) result(n uintptr, err error) int {
	assert.NoError(l.t, err)
	return int(n)
}
