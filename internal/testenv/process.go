package testenv

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const childVariable = "GOSYCL_TEST_CHILD"

// IsChild reports whether InChild started this process for t.
func IsChild(t testing.TB) bool { return os.Getenv(childVariable) == t.Name() }

// InChild runs the test t again in a process of its own, with env added, for what a process can do only
// once, such as loading a driver. It returns the output; the child's failure or skip becomes t's.
// The child's disk cache is empty, unless env names one.
func InChild(t *testing.T, env ...string) string {
	t.Helper()
	return InChildWith(t, nil, env...)
}

// InChildWith is InChild with flags for the child.
func InChildWith(t *testing.T, flags []string, env ...string) string {
	t.Helper()
	levels := strings.Split(t.Name(), "/")
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, append([]string{"-test.v", "-test.run=" + strings.Join(levels, "/")}, flags...)...)
	cmd.Env = append(append(os.Environ(), childVariable+"="+t.Name(), cacheVariable+"="+t.TempDir()), env...)
	raw, err := cmd.CombinedOutput()
	out := string(raw)
	require.NoError(t, err, "%s", out)
	if strings.Contains(out, "--- SKIP: "+t.Name()+" ") {
		t.Skip(out)
	}
	require.Contains(t, out, "--- PASS: "+t.Name()+" ")
	return out
}

// Mappings returns the text of /proc/self/maps.
func Mappings(t testing.TB) string { return procFile(t, "maps") }

// Descriptors returns the number of open files.
func Descriptors(t testing.TB) int { return procEntries(t, "fd") }

// Threads returns the number of OS threads.
func Threads(t testing.TB) int { return procEntries(t, "task") }

// Resident returns the resident size in bytes.
func Resident(t testing.TB) int {
	t.Helper()
	pages, err := strconv.Atoi(strings.Fields(procFile(t, "statm"))[1])
	require.NoError(t, err)
	return pages * os.Getpagesize()
}

func procFile(t testing.TB, name string) string {
	t.Helper()
	NativeOnly(t)
	text, err := os.ReadFile("/proc/self/" + name)
	require.NoError(t, err)
	return string(text)
}

func procEntries(t testing.TB, name string) int {
	t.Helper()
	NativeOnly(t)
	entries, err := os.ReadDir("/proc/self/" + name)
	require.NoError(t, err)
	return len(entries)
}
