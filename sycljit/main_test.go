package sycljit_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/spirv"
	"github.com/gosycl/gosycl/sycljit"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// kernel declares a kernel without any header.
const kernel = `[[__sycl_detail__::add_ir_attributes_function("sycl-nd-range-kernel", 1)]] __attribute__((sycl_device)) `

const trivial = kernel + "void one(int *x) { *x = 1; }"

func newCompiler(t testing.TB, limits sycljit.Limits) *sycljit.Compiler {
	t.Helper()
	if _, err := sycljit.Find(); err != nil {
		testenv.Missing(t, "sycl-jit", err)
	}
	c := sycljit.New(limits)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

// eachRelease runs test with the default installation, and with that of 2025.2.
func eachRelease(t *testing.T, test func(*testing.T, *sycljit.Compiler)) {
	t.Run("default", func(t *testing.T) { test(t, newCompiler(t, sycljit.Limits{})) })
	t.Run("2025.2", func(t *testing.T) {
		useRelease20252(t)
		test(t, newCompiler(t, sycljit.Limits{}))
	})
}

func useRelease20252(t *testing.T) {
	t.Helper()
	t.Setenv("GOSYCL_PREFIX", filepath.Join(cgo.SetupDir(), "oneapi-2025.2"))
	in, err := sycljit.Find()
	if err != nil {
		testenv.Missing(t, "sycl-jit-2025.2", err)
	}
	require.True(t, strings.HasPrefix(in.Version, "2025.2."), in.Version)
}

// compile returns a program whose module is valid, and describes itself.
func compile(t *testing.T, c *sycljit.Compiler, src sycljit.Source) *sycljit.Program {
	t.Helper()
	p, err := c.Compile(t.Context(), src)
	require.NoError(t, err)
	m, err := spirv.Parse(p.SPIRV)
	require.NoError(t, err)
	require.Equal(t, p.Kernels, m.Kernels)
	require.Empty(t, m.Imports)

	validate := exec.CommandContext(t.Context(), testenv.Tool(t, "spirv-val"), "-")
	validate.Stdin = bytes.NewReader(p.SPIRV)
	out, err := validate.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return p
}

// buildsForGPU has Intel's GPU compiler build a module. Nothing is run.
func buildsForGPU(t *testing.T, module []byte) {
	t.Helper()
	t.Run("ocloc", func(t *testing.T) {
		ocloc := exec.CommandContext(t.Context(), testenv.Tool(t, "ocloc"), "compile", "-spirv_input", "-file", "module.spv", "-device", "pvc")
		ocloc.Dir = t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(ocloc.Dir, "module.spv"), module, 0o644))
		out, err := ocloc.CombinedOutput()
		require.NoError(t, err, "%s", out)
	})
}

func testdata(t *testing.T, name string) sycljit.Source {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return sycljit.Source{Name: name, Text: string(text)}
}

// rejected returns the error for a source that must not compile.
func rejected(t *testing.T, c *sycljit.Compiler, src sycljit.Source) *sycljit.BuildError {
	t.Helper()
	_, err := c.Compile(t.Context(), src)
	var failure *sycljit.BuildError
	require.ErrorAs(t, err, &failure)
	return failure
}
