package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Missing ends a test that lacks a driver or tool: with a failure if GOSYCL_REQUIRE, a comma-separated
// list, names it, and with a skip otherwise.
func Missing(t testing.TB, name string, why error) {
	t.Helper()
	if slices.Contains(strings.Split(os.Getenv("GOSYCL_REQUIRE"), ","), name) {
		t.Fatalf("GOSYCL_REQUIRE names %s, which is missing: %v", name, why)
	}
	t.Skipf("%s is missing (`make setup` installs what it can; see docs/drivers.md): %v", name, why)
}

// Tool returns the path of a program, which counts as Missing under its own name.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name, err)
	}
	return path
}

// NativeOnly skips a test on the platforms where gosycl loads no libraries.
func NativeOnly(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("needs linux/amd64")
	}
}

// SharedLibrary compiles C source into a library with the given file name, in a folder of its own.
func SharedLibrary(t testing.TB, name, source string, flags ...string) string {
	t.Helper()
	NativeOnly(t)
	path := filepath.Join(t.TempDir(), name)
	args := append([]string{"-shared", "-fPIC", "-O1", "-Wall", "-Werror", "-o", path, source}, flags...)
	out, err := exec.Command(Tool(t, "cc"), args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return path
}
