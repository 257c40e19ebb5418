package ocloc_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/worker"
	"github.com/gosycl/gosycl/ocl/ocloc"
)

func TestQueries(t *testing.T) {
	c := installed(t)
	version, err := c.Version(t.Context())
	require.NoError(t, err)
	require.Regexp(t, `^\d+\.\d+\.\d+$`, version)
	answer, err := c.Query(t.Context(), "NO_SUCH_QUERY", "")
	require.NoError(t, err)
	require.Equal(t, ocloc.Unknown, answer)
	support, err := c.Supports(t.Context(), "pvc", "cl_khr_fp64")
	require.NoError(t, err)
	require.Contains(t, []ocloc.Support{ocloc.Yes, ocloc.Unknown}, support)
	devices, err := c.Devices(t.Context())
	require.NoError(t, err)
	require.Subset(t, devices, []string{"pvc", "xe-hpg"})
	_, err = c.Query(t.Context(), "--help", "")
	require.ErrorContains(t, err, "not the name of a query")
}

func laterRelease(t *testing.T) string {
	path := testenv.SharedLibrary(t, "libocloc.so", "testdata/later.c")
	t.Setenv("LD_LIBRARY_PATH", filepath.Dir(path))
	return path
}

func TestLaterRelease(t *testing.T) {
	laterRelease(t)
	c := ocloc.Default()
	for extension, want := range map[string]ocloc.Support{"cl_khr_fp16": ocloc.Yes, "cl_khr_fp64": ocloc.No} {
		got, err := c.Supports(t.Context(), "dg2", extension)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err := c.Supports(t.Context(), "skl", "cl_khr_fp16")
	require.ErrorIs(t, err, ocloc.ErrUnknownDevice)
	require.Equal(t, "pvc", string(toSPIRV(t, ocloc.Source{Text: saxpy}).Code))
}

func TestIdentity(t *testing.T) {
	library, starts := laterRelease(t), worker.Starts()
	identity := func() string {
		id, err := ocloc.Identity()
		require.NoError(t, err)
		return id
	}
	last := identity()
	for _, change := range []func(){
		func() { require.NoError(t, os.Chtimes(library, time.Time{}, time.Unix(1, 0))) },
		func() {
			require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(library), "libigc.so.2"), nil, 0o600))
		},
		func() { t.Setenv("IGC_ForceOCLSIMDWidth", "16") },
	} {
		require.Equal(t, last, identity())
		change()
		require.NotEqual(t, last, identity())
		last = identity()
	}
	require.Equal(t, starts, worker.Starts())
}
