package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
)

func findingsByPart(t *testing.T) map[string]finding {
	t.Helper()
	parts := map[string]finding{}
	for _, f := range gosyclJSON[[]finding](t, "doctor") {
		require.NotEmpty(t, f.Detail, f.Part)
		parts[f.Part] = f
	}
	return parts
}

func TestDoctorSaysWhere(t *testing.T) {
	pocl := devtest.Find(t, "pocl")
	dir := t.TempDir()
	t.Setenv("GOSYCL_CACHE_DIR", dir)
	parts := findingsByPart(t)
	require.FileExists(t, parts["OpenCL loader"].Detail)
	require.FileExists(t, parts["PoCL"].Detail)
	require.Contains(t, parts["Devices"].Detail, pocl.Name)
	require.Contains(t, parts["GEMM"].Detail, gemm.ISA())
	require.Contains(t, parts["Program cache"].Detail, dir)

	out, _ := gosycl(t, 0, "doctor")
	require.Regexp(t, `(?m)^ok +PoCL +/`, out)
}

func TestDoctorSaysHowToGetTheRest(t *testing.T) {
	testenv.NativeOnly(t)
	if !testenv.IsChild(t) {
		empty := t.TempDir()
		testenv.InChild(t, "GOSYCL_PREFIX="+empty, "OCL_ICD_VENDORS="+empty, "GOSYCL_CACHE_DIR="+empty, "ONEAPI_DEVICE_SELECTOR=opencl:*")
		return
	}
	parts := findingsByPart(t)
	for part, advice := range map[string]string{"Devices": "install", "PoCL": "pocl-opencl-icd", "Intel CPU driver": "intel-opencl-rt", "libsycl-jit": "make setup"} {
		require.False(t, parts[part].Found, part)
		require.Contains(t, parts[part].Detail, advice)
	}
	require.True(t, parts["GEMM"].Found)
}
