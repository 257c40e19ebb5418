package main

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// gosycl runs a command line and checks its exit code.
func gosycl(t *testing.T, want int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	require.Equal(t, want, runCommand(t.Context(), args, &out, &errs), "%q printed:\n%s%s", args, &out, &errs)
	return out.String(), errs.String()
}

func gosyclJSON[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	out, _ := gosycl(t, 0, append(args, "--json")...)
	require.NoError(t, json.Unmarshal([]byte(out), &value))
	return value
}

func TestWrongUsage(t *testing.T) {
	for line, want := range map[string]string{
		"devics":                       "devices",
		"--nonsense":                   "unknown flag",
		"devices a b":                  "at most 1",
		"devices nonsense":             "nonsense",
		"doctor now":                   "now",
		"cache nonsense":               "nonsense",
		"inspect":                      "arg",
		"bench":                        "gemm",
		"bench gem":                    "gem",
		"bench gemm 4x4":               "not a shape",
		"bench gemm 0x4x4":             "not a shape",
		"bench gemm 4x4x4:NX":          "not a shape",
		"bench gemm 999999x999999x1":   "more than",
		"bench gemm --time 0s":         "positive",
		"bench gemm --time soon 4x4x4": "soon",
	} {
		out, errs := gosycl(t, exitUsage, strings.Fields(line)...)
		require.Empty(t, out, line)
		require.Contains(t, errs, want, line)
		require.Contains(t, errs, "--help", line)
	}
}

func TestFailureIsNotWrongUsage(t *testing.T) {
	_, errs := gosycl(t, exitFailure, "inspect", "no such file.spv")
	require.Contains(t, errs, "no such file.spv")
	require.NotContains(t, errs, "--help")
}

func TestInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out strings.Builder
	require.Equal(t, exitInterrupted, runCommand(ctx, []string{"bench", "gemm"}, &out, &out))
	require.Empty(t, out.String())
}

func TestVersionAndHelp(t *testing.T) {
	out, _ := gosycl(t, 0, "--version")
	require.Regexp(t, `^gosycl version .*go1\.`, out)
	out, _ = gosycl(t, 0, "--help")
	for _, name := range []string{"bench", "cache", "compile", "devices", "doctor", "inspect"} {
		require.Contains(t, out, "\n  "+name+" ")
	}
}
