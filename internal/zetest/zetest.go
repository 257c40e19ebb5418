package zetest

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
)

// What the test driver reports.
const (
	DeviceName = "gosycl test driver"
	// TickNanoseconds is the period of the device's clock.
	TickNanoseconds = 80
	// Celsius, Watts and Utilization are Sysman's readings.
	Celsius     = 55
	Watts       = 40
	Utilization = 0.25
)

// Options describe the test driver. The zero value is a driver of version 1.3, like Debian 12's.
type Options struct {
	Loader Loader
	// NoValidation leaves the validation layer out, as for a benchmark.
	NoValidation bool
	// Later gives it version 1.11: zeInitDrivers, zeCommandListHostSynchronize, zesInit, the in-order
	// flags and the IP version.
	Later bool
	// NanosecondResolution makes it a driver of version 1.1, whose timerResolution is in nanoseconds
	// whatever the stype. Otherwise the stype of 1.2 gets cycles per second.
	NanosecondResolution bool
	// TimestampBits and KernelTimestampBits are the valid bits, up to 64. Zero means 36 and 32.
	TimestampBits, KernelTimestampBits int
	// ClockStart is the clock's value when the driver is loaded; see also [Driver.SetClock].
	ClockStart uint64
	// SubDevices is their number, up to 8.
	SubDevices int
	// LargeAllocations lets one allocation take all the memory, as on Ponte Vecchio. Otherwise the limit is 4 GB.
	LargeAllocations bool
	// Env is added to the environment.
	Env []string
}

//go:embed testdata/*.c testdata/*.h
var sources embed.FS

// Env builds the test driver and returns the environment in which it is the only Level Zero driver.
// The files last as long as t.
func Env(t *testing.T, o Options) []string {
	t.Helper()
	number := map[bool]int{true: 1}
	return append(append(o.Loader.env(t, !o.NoValidation),
		"ZETEST_OPENCL="+findFile(t, "intel-cpu", cgo.PrefixDirs(), "libintelocl.so", "intel-ocl-cpu/libintelocl.so"),
		"ZE_ENABLE_ALT_DRIVERS="+build(t),
		fmt.Sprint("ZETEST_LATER=", number[o.Later]),
		fmt.Sprint("ZETEST_NANOSECONDS=", number[o.NanosecondResolution]),
		fmt.Sprint("ZETEST_BITS=", o.TimestampBits),
		fmt.Sprint("ZETEST_KERNEL_BITS=", o.KernelTimestampBits),
		fmt.Sprint("ZETEST_CLOCK=", o.ClockStart),
		fmt.Sprint("ZETEST_SUB_DEVICES=", o.SubDevices),
		fmt.Sprint("ZETEST_LARGE=", number[o.LargeAllocations]),
	), o.Env...)
}

func build(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, sources))
	if out, err := exec.Command(testenv.Tool(t, "cc"), "-M", filepath.Join(dir, "testdata", "driver.h")).CombinedOutput(); err != nil {
		testenv.Missing(t, "headers", fmt.Errorf("%w: %s", err, out))
	}
	// As one translation unit, the large headers are read once.
	files, err := fs.Glob(sources, "testdata/*.c")
	require.NoError(t, err)
	all := filepath.Join(dir, "all.c")
	require.NoError(t, os.WriteFile(all, []byte("#include \""+strings.Join(files, "\"\n#include \"")+"\"\n"), 0o600))
	// The entry points have the loader's names, and must bind to themselves. The workers never end.
	return testenv.SharedLibrary(t, "libzetest.so", all, "-O0", "-g1", "-pthread", "-ldl", "-Wl,-Bsymbolic,-z,nodelete")
}

// Run runs the test t again in a child process with Env, and there calls body. Once body and its cleanups
// are done, the test fails if a handle is alive, a violation is unread, or the validation layer finds a leak.
// It can call Run or Capture only once, and its subtests share the process.
func Run(t *testing.T, o Options, body func(*Driver)) {
	t.Helper()
	inChild(t, func() []string { return Env(t, o) }, func() { body(watch(t)) })
}

// watch attaches to the driver, and checks it when the test ends.
func watch(t *testing.T) *Driver {
	d := Attach(t)
	t.Cleanup(func() {
		d.Hold(false)
		testenv.RequireLive(t, nil)
		assert.Empty(t, d.Violations(), "violations")
		assert.Empty(t, d.Live(), "live handles")
	})
	return d
}
