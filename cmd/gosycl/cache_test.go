package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cache"
)

func TestCacheCommand(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GOSYCL_CACHE_DIR", dir)
	execute := func(args string) (string, error) {
		var out strings.Builder
		cmd := cacheCommand()
		cmd.SetArgs(strings.Fields(args))
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		err := cmd.ExecuteContext(t.Context())
		return out.String(), err
	}
	prints := func(args, want string) {
		t.Helper()
		out, err := execute(args)
		require.NoError(t, err)
		require.Equal(t, want+"\n", out)
	}

	prints("clear", "Files removed: 0 (0 B)")
	for _, name := range []string{"a", "b", "c"} {
		cache.NewDisk(cache.DiskConfig{}).Store(cache.NewKey(name), cache.Entry{})
	}
	for _, args := range []string{"prune --max-size lots", "prune --max-size=-1", "prune --max-size=", "clear all", "purge"} {
		_, err := execute(args)
		require.Error(t, err, args)
	}
	folder := filepath.Join(dir, "programs")
	prints("", "Folder:  "+folder+"\nEntries: 3\nSize:    12 KiB of 1.0 GiB")
	prints("prune", "Files removed: 0 (0 B)")
	prints("prune --max-size 8KiB", "Files removed: 1 (4.0 KiB)")
	prints("show --json", fmt.Sprintf(`{"dir":%q,"entries":2,"bytes":8192,"max_bytes":1073741824}`, folder))
	prints("clear --json", `{"files":2,"bytes":8192}`)

	t.Setenv("GOSYCL_CACHE_DIR", cache.Off)
	_, err := execute("")
	require.ErrorIs(t, err, cache.ErrOff)
}
