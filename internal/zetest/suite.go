package zetest

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const suiteVariable = "ZETEST_SUITE"

// Suite runs some of the package's other tests with -short, in one child process for each kind of test driver,
// and then makes the checks of [Run]. The test t is at the top level.
func Suite(t *testing.T, tests func() []string, drivers map[string]Options) {
	t.Helper()
	if os.Getenv(suiteVariable) == t.Name() {
		t.Parallel() // which puts it after the others
		t.Cleanup(func() { reportLeaks(t) })
		watch(t)
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	run := "-test.run=^(" + strings.Join(append(tests(), t.Name()), "|") + ")$"
	for name, options := range drivers {
		env := append(Env(t, options), suiteVariable+"="+t.Name())
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.short", "-test.timeout=8m", run)
			cmd.Env = append(os.Environ(), env...)
			raw, err := cmd.CombinedOutput()
			out := string(raw)
			t.Log(out)
			require.NoError(t, err)
			require.Regexp(t, `--- PASS: \w+/level_zero:0`, out, "no test ran on the test driver")
			require.NotContains(t, out, leakReport, "the validation layer's leak checker")
		})
	}
}
