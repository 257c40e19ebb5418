package sycljit_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycljit"
)

// install makes GOSYCL_PREFIX hold a library that says it was built by compiler, and has no functions.
func install(t *testing.T, compiler string) (lib string) {
	t.Helper()
	prefix := t.TempDir()
	source := filepath.Join(prefix, "empty.c")
	require.NoError(t, os.WriteFile(source, []byte(`#ident "`+compiler+`"`+"\n"), 0o644))
	lib = filepath.Join(prefix, "lib")
	require.NoError(t, os.Symlink(filepath.Dir(testenv.SharedLibrary(t, "libsycl-jit.so", source)), lib))
	t.Setenv("GOSYCL_PREFIX", prefix)
	return lib
}

func TestUnknownReleasesAreRefused(t *testing.T) {
	c := sycljit.New(sycljit.Limits{})
	defer c.Close()
	for compiler, want := range map[string]string{
		"Intel(R) oneAPI DPC++/C++ Compiler 2026.0.0 (2026.0.0.20260301)": "is of release 2026.0.0, and gosycl knows the ABI of 2025.2 and 2025.3 only",
		"Intel(R) oneAPI DPC++/C++ Compiler 2025.20.1 (2025.20.1.1)":      "is of release 2025.20.1",
		"clang version 21.0.0": "does not name its oneAPI release",
	} {
		install(t, compiler)
		_, err := c.Compile(t.Context(), sycljit.Source{Text: trivial})
		require.ErrorIs(t, err, sycljit.ErrUnavailable)
		require.ErrorContains(t, err, want)
	}
}

func TestNothingInstalled(t *testing.T) {
	t.Setenv("GOSYCL_PREFIX", t.TempDir())
	_, err := sycljit.Find()
	require.ErrorIs(t, err, sycljit.ErrUnavailable)
}

func TestIdentity(t *testing.T) {
	lib := install(t, "Intel(R) oneAPI DPC++/C++ Compiler 2025.3.1 (2025.3.1.20251023)")
	seen := map[string]bool{}
	for _, change := range []func(){
		func() {},
		func() {
			require.NoError(t, os.Chtimes(filepath.Join(lib, "libsycl-jit.so"), time.Time{}, time.Unix(1, 0)))
		},
		func() { require.NoError(t, os.WriteFile(filepath.Join(lib, "libsycl-complex.bc"), nil, 0o644)) },
		func() { t.Setenv("CPATH", lib) },
	} {
		change()
		in, err := sycljit.Find()
		require.NoError(t, err)
		require.Equal(t, "2025.3.1", in.Version)
		require.NotContains(t, seen, in.ID)
		seen[in.ID] = true
		again, err := sycljit.Find()
		require.NoError(t, err)
		require.Equal(t, in, again)
	}
	require.NotContains(t, testenv.Mappings(t), "libsycl-jit")
}
