package devtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

// UnderOclgrind runs f in a process whose only device is Oclgrind's simulator, and has check look at all that
// Oclgrind reported. Its launcher preloads a library, which a program that loads the ICD loader itself never calls.
func UnderOclgrind(t *testing.T, f func(Rig), check func(report string)) {
	testenv.NativeOnly(t)
	if testenv.IsChild(t) {
		r := Open(t, "")
		require.Equal(t, "Oclgrind", r.Info.Platform)
		f(r)
		return
	}
	driver := filepath.Join(testenv.Tool(t, "oclgrind"), "..", "..", "lib", "oclgrind", "liboclgrind-rt-icd.so")
	if _, err := os.Stat(driver); err != nil {
		testenv.Missing(t, "oclgrind", err)
	}
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "oclgrind.icd"), []byte(driver+"\n"), 0o600))
	// Oclgrind 21.10's check of uninitialised values stays off: it crashes unless one thread makes all the calls.
	testenv.InChild(t, "OCL_ICD_VENDORS="+dir, "ONEAPI_DEVICE_SELECTOR=opencl:*", "GOSYCL_CACHE_DIR="+t.TempDir(),
		"OCLGRIND_LOG="+log, "OCLGRIND_DATA_RACES=1", "OCLGRIND_UNIFORM_WRITES=1")
	check(string(Must(os.ReadFile(log))(t)))
}
