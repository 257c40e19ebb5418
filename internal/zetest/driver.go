package zetest

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/ze"
)

// Driver controls the test driver in this process. It is safe for concurrent use.
type Driver struct {
	t                                                       testing.TB
	fail, heal, hold, hang, setClock, calls, live, breaches cgo.Func
}

// Attach returns the test driver of a process that was started with Env.
func Attach(t testing.TB) *Driver {
	t.Helper()
	d := &Driver{t: t}
	library, err := cgo.Open(cgo.Spec{Sonames: []string{os.Getenv("ZE_ENABLE_ALT_DRIVERS")}, Resident: true},
		cgo.Symbol{Name: "zetest_fail", Func: &d.fail}, cgo.Symbol{Name: "zetest_heal", Func: &d.heal},
		cgo.Symbol{Name: "zetest_hold", Func: &d.hold}, cgo.Symbol{Name: "zetest_set_clock", Func: &d.setClock},
		cgo.Symbol{Name: "zetest_calls", Func: &d.calls}, cgo.Symbol{Name: "zetest_live", Func: &d.live},
		cgo.Symbol{Name: "zetest_hang", Func: &d.hang}, cgo.Symbol{Name: "zetest_violations", Func: &d.breaches})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, library.Close()) })
	return d
}

//go:uintptrescapes
func (d *Driver) call(f *cgo.Func, a1, a2, a3 uintptr) uintptr {
	result, err := f.Call6(a1, a2, a3, 0, 0, 0)
	require.NoError(d.t, err)
	return result
}

// entryPoint returns the name for C. A misspelt one would silently never fail and never count.
func (d *Driver) entryPoint(function string) *byte {
	require.True(d.t, implemented()[function], "the test driver has no %s", function)
	name, err := cgo.CString(function)
	require.NoError(d.t, err)
	return name
}

func (d *Driver) lines(f *cgo.Func) []string {
	text := make([]byte, 1<<16)
	d.call(f, uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)), 0)
	return strings.FieldsFunc(cgo.GoString(&text[0]), func(r rune) bool { return r == '\n' })
}

// FailNth makes one call of a function, such as "zeMemAllocDevice", return code and do nothing: the nth
// from now, counting from 1. It replaces the function's earlier failure.
//
// [ze.ErrDeviceLost] lasts: work that has not started is dropped, its events are never signalled, and all
// calls return the code, except those that destroy, free or evict.
func (d *Driver) FailNth(function string, n int, code ze.Code) {
	d.call(&d.fail, uintptr(unsafe.Pointer(d.entryPoint(function))), uintptr(n), uintptr(code))
}

// Fail is FailNth for every call from now.
func (d *Driver) Fail(function string, code ze.Code) { d.FailNth(function, 0, code) }

// Heal ends all injected failures, and brings a lost device back.
func (d *Driver) Heal() { d.call(&d.heal, 0, 0, 0) }

// Hold keeps commands from starting, until it is called with false.
func (d *Driver) Hold(hold bool) { d.call(&d.hold, map[bool]uintptr{true: 1}[hold], 0, 0) }

// Hang keeps commands from starting. As with Intel's driver, only a wait of 500 ms finds the device lost.
func (d *Driver) Hang() { d.call(&d.hang, 0, 0, 0) }

// SetClock sets the device's clock, which runs on from there.
func (d *Driver) SetClock(ticks uint64) { d.call(&d.setClock, uintptr(ticks), 0, 0) }

// Calls returns how many calls of a function have reached the driver.
func (d *Driver) Calls(function string) int {
	return int(d.call(&d.calls, uintptr(unsafe.Pointer(d.entryPoint(function))), 0, 0))
}

// Live counts the live handles by kind: "context", "command queue", "command list", "fence", "event pool",
// "event", "memory", "module", "build log" and "kernel". Kinds with none are left out.
func (d *Driver) Live() map[string]int {
	live := map[string]int{}
	for _, line := range d.lines(&d.live) {
		count, kind, _ := strings.Cut(line, " ")
		if n, _ := strconv.Atoi(count); n != 0 {
			live[kind] = n
		}
	}
	return live
}

// Violations returns and forgets the breaches of the specification so far, each as "function: what".
func (d *Driver) Violations() []string { return d.lines(&d.breaches) }

// Functions returns the names of the entry points that the test driver has, sorted.
func Functions() []string { return slices.Sorted(maps.Keys(implemented())) }

var implemented = sync.OnceValue(func() map[string]bool {
	tables, _ := sources.ReadFile("testdata/tables.c")
	names := map[string]bool{}
	for _, name := range regexp.MustCompile(`zes?[A-Z]\w+`).FindAll(tables, -1) {
		names[string(name)] = true
	}
	return names
})
