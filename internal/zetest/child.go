package zetest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ze"
)

// Loader is one of the installed Level Zero loaders.
type Loader int

const (
	// PrefixLoader is the one that `make setup` installs: version 1.33, with the leak checker.
	PrefixLoader Loader = iota
	// SystemLoader is the distribution's. Debian 12 has 1.8, which lacks the later entry points, and whose
	// validation layer refuses the in-order flags.
	SystemLoader
)

// Loaders lists them all.
var Loaders = []Loader{PrefixLoader, SystemLoader}

func (l Loader) String() string { return [...]string{"prefix", "system"}[l] }

// env chooses the loader, by a folder of links at the head of the library path, which leaves the choice of
// all other libraries alone.
func (l Loader) env(t *testing.T, validate bool) []string {
	testenv.NativeOnly(t)
	dirs := cgo.PrefixDirs()
	if l == SystemLoader {
		dirs = systemDirs
	}
	links := t.TempDir()
	link := func(component, file string) {
		require.NoError(t, os.Symlink(findFile(t, component, dirs, file), filepath.Join(links, file)))
	}
	link("level-zero", "libze_loader.so.1")
	// Loader 1.33 always loads this layer, and zeInit fails if it finds an older one.
	link("level-zero", "libze_tracing_layer.so.1")
	path := links
	if rest := os.Getenv("LD_LIBRARY_PATH"); rest != "" {
		path += ":" + rest
	}
	env := []string{"LD_LIBRARY_PATH=" + path}
	if validate {
		link("level-zero-validation", "libze_validation_layer.so.1")
		// ZE_ENABLE_HANDLE_LIFETIME stays off: in 1.33 it refuses appends to a new immediate list.
		env = append(env, "ZE_ENABLE_VALIDATION_LAYER=1", "ZE_ENABLE_PARAMETER_VALIDATION=1", "ZEL_ENABLE_BASIC_LEAK_CHECKER=1")
	}
	return env
}

var systemDirs = []string{"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"}

func findFile(t *testing.T, component string, dirs []string, names ...string) string {
	for _, dir := range dirs {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
	}
	testenv.Missing(t, component, errors.New("found no "+names[0]))
	return ""
}

const leakReport = "LEAK ="

// inChild runs body in a process with the environment that env returns, and has the leak checker report.
func inChild(t *testing.T, env func() []string, body func()) {
	t.Helper()
	if !testenv.IsChild(t) {
		require.NotContains(t, testenv.InChild(t, env()...), leakReport, "the validation layer's leak checker")
		return
	}
	t.Cleanup(func() { reportLeaks(t) })
	body()
}

// reportLeaks runs the C++ destructors, as C's exit would and Go's does not. The leak checker prints in its own.
// Nothing may call a driver afterwards.
func reportLeaks(t *testing.T) {
	if t.Failed() || t.Skipped() {
		return
	}
	testenv.RequireLive(t, nil)
	var finalize cgo.Func
	libc, err := cgo.Open(cgo.Spec{Sonames: []string{"libc.so.6"}}, cgo.Symbol{Name: "__cxa_finalize", Func: &finalize})
	require.NoError(t, err)
	_, err = finalize.Call(0)
	require.NoError(t, errors.Join(err, libc.Close()))
}

// Products are the GPUs that capture mode is tested as.
var Products = []string{"tgllp", "dg2", "pvc"}

// CaptureEnv returns the environment in which Intel's driver poses as one of Products, to Level Zero and OpenCL.
func CaptureEnv(t *testing.T, product string, loader Loader) []string {
	t.Helper()
	env := append(loader.env(t, true),
		"ZE_ENABLE_ALT_DRIVERS="+findFile(t, "intel-gpu-capture", systemDirs, "libze_intel_gpu.so.1"),
		"NEOReadDebugKeys=1", "SetCommandStreamReceiver=1", "AUBDumpCaptureFileName=/dev/null")
	if product != "tgllp" {
		env = append(env, "HardwareInfoOverride=8x4x16")
	}
	if product == "dg2" {
		product = "dg2-g10"
	}
	return append(env, "ProductFamilyOverride="+product)
}

// Capture runs the test t again in a child process with CaptureEnv and env, and there calls body. Work is
// accepted and never runs: waits return at once, while [ze.API.EventQueryStatus] stays not ready.
// Driver 22.43 answers [ze.API.ContextMakeMemoryResident] with [ze.ErrUninitialized] in this mode.
// The test fails if the validation layer finds a leak. It can call Capture or Run only once.
func Capture(t *testing.T, product string, loader Loader, body func(), env ...string) {
	t.Helper()
	inChild(t, func() []string { return append(CaptureEnv(t, product, loader), env...) }, func() {
		api, err := ze.Open()
		require.NoError(t, err)
		drivers, err := api.Drivers()
		require.NoError(t, errors.Join(err, api.Close()))
		if len(drivers) == 0 {
			testenv.Missing(t, "intel-gpu-capture", errors.New("the installed driver cannot pose as "+product))
		}
		body()
	})
}

// LoaderEnv returns the environment that chooses a loader, without its validation layer.
func LoaderEnv(t *testing.T, loader Loader) []string { return loader.env(t, false) }
