package buildlog_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func ExampleError() {
	fmt.Println(&buildlog.Error{Compiler: "ocloc", Log: "a.cl:1:5: warning: unused\na.cl:2:9: error: no such name\n  error: x = y;\n        ^\n"})
	// Output: ocloc: build failed: a.cl:2:9: error: no such name
}

func TestSummary(t *testing.T) {
	for log, want := range map[string]string{
		"":                                    "build failed, with an empty log",
		"\nno luck\r\n\x00":                   "build failed: no luck",
		"note\nmy k.cl:1:1: fatal error: x\n": "build failed: my k.cl:1:1: fatal error: x",
		"note\nerror: /tmp/k.cl:1:1: x\n":     "build failed: error: /tmp/k.cl:1:1: x",
		"note\nLLVM ERROR: x\n":               "build failed: LLVM ERROR: x",
		strings.Repeat("error: x\n^\n", 7):    "build failed:" + strings.Repeat("\n\terror: x", 5) + "\n\tand 2 more in the log",
		"error: " + strings.Repeat("é", 1000): "build failed: error: " + strings.Repeat("é", 146) + "...",
	} {
		require.EqualError(t, &buildlog.Error{Log: log}, want)
	}
}

func TestStatusIsKept(t *testing.T) {
	status := errors.New("CL_BUILD_PROGRAM_FAILURE")
	err := &buildlog.Error{Log: "error: x", Err: status}
	require.ErrorIs(t, err, status)
	require.EqualError(t, err, "build failed (CL_BUILD_PROGRAM_FAILURE): error: x")
}
