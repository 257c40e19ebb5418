package algo_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/kernelgen"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestCleanUnderOclgrind(t *testing.T) {
	testenv.NativeOnly(t)
	if !testenv.IsChild(t) {
		vendors, log := t.TempDir(), filepath.Join(t.TempDir(), "log")
		icd := filepath.Join(testenv.Tool(t, "oclgrind"), "../../lib/oclgrind/liboclgrind-rt-icd.so")
		require.NoError(t, os.WriteFile(filepath.Join(vendors, "oclgrind.icd"), []byte(icd), 0o600))
		testenv.InChild(t, "OCL_ICD_VENDORS="+vendors, "ONEAPI_DEVICE_SELECTOR=opencl:*", "OCLGRIND_LOG="+log, "OCLGRIND_DATA_RACES=1", "OCLGRIND_UNIFORM_WRITES=1")
		require.Empty(t, string(Must(os.ReadFile(log))(t)))
		return
	}
	r := Open(t, "")
	require.Equal(t, "Oclgrind", r.Info.Platform)
	check := func(n int) {
		checkMap(r, n, 0)
		checkMap(r, n, 35)
		checkReductions[float32](r, randoms[float32](n, -200, 200))
	}
	gpu, cpu := kernelgen.For("gpu", 1024), kernelgen.For("cpu", 1024)
	use(t, gpu)
	check(4500)
	use(t, cpu)
	check(1100)
	useSmall(t)
	for _, n := range []int{0, 1, 64, 333} {
		check(n)
	}
	checkChain(r, 333)
}
