package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func inspectText(t *testing.T, args ...string) string {
	t.Helper()
	out, err := runCompiler(t, inspectCommand(), args...)
	require.NoError(t, err)
	return out
}

func TestInspectJSON(t *testing.T) {
	inProject(t, map[string]string{"k.cl": "kernel void k(local int *l, float3 v) {} kernel void none() {}"})
	mustCompile(t, "k.cl", "--device", "tgllp")
	require.JSONEq(t, `{"version": 1, "format": "native", "spirv_version": "1.0", "constants": [], "kernels": [
		{"name": "k", "symbol": "k", "arguments": [
			{"name": "l", "type": "int*", "kind": "local"},
			{"name": "v", "type": "float3", "kind": "value", "size": 16}]},
		{"name": "none", "symbol": "none", "arguments": []}]}`, inspectText(t, "--json", "k.bin"))
}

func TestInspectConstants(t *testing.T) {
	inProject(t, map[string]string{"k.cpp": "#include <gosycl/kernel.hpp>\nGOSYCL_KERNEL void k(float *x) { *x = GOSYCL_CONSTANT(7, 1.0f); }"})
	mustCompile(t, "k.cpp")
	require.Contains(t, inspectText(t, "k.spv"), "specialisation constants\n  7  float32\n")
}

func TestInspectRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"":              "file: invalid SPIR-V: truncated",
		fillCL:          "instead of the magic number",
		"\x7fELF":       "reading an Intel GPU binary",
		"!<arch>\n64.1": "truncated",
	} {
		require.NoError(t, os.WriteFile("file", []byte(text), 0o600))
		_, err := runCompiler(t, inspectCommand(), "file")
		require.ErrorContains(t, err, want)
	}
}

func TestPrintable(t *testing.T) {
	require.Equal(t, `größe<"a">\x1b[2J\t`, printable("größe<\"a\">\x1b[2J\t"))
}
