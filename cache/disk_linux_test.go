package cache

import (
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

const nobody = 65534

func mode(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info.Mode().Perm()
}

func TestFolderIsPrivate(t *testing.T) {
	d := NewDisk(DiskConfig{Dir: t.TempDir()})
	d.put(1, 2)
	require.EqualValues(t, 0o700, mode(t, d.dir))
	require.EqualValues(t, 0o600, mode(t, d.path(1)))

	for _, path := range []string{d.dir, d.path(1), filepath.Join(d.dir, tallyName)} {
		require.NoError(t, os.Chmod(path, 0o777))
	}
	require.False(t, d.has(1))
	require.True(t, d.has(2))
	require.EqualValues(t, 0o700, mode(t, d.dir))
	d.put(1)
	require.True(t, d.has(1))
}

func TestAnotherUsersFilesAreRefused(t *testing.T) {
	d := NewDisk(DiskConfig{Dir: t.TempDir()})
	d.put(1, 2)
	if err := os.Chown(d.path(1), nobody, nobody); err != nil || os.Geteuid() == nobody {
		t.Skip("needs the right to give a file away")
	}
	require.False(t, d.has(1))
	require.NoError(t, os.Chown(d.dir, nobody, nobody))
	require.False(t, d.has(2))
	d.put(3)
	require.NoFileExists(t, d.path(3))
	_, err := d.Clear(t.Context())
	require.ErrorContains(t, err, "another user")
}

func TestLinksAndPipesAreNotOpened(t *testing.T) {
	d := NewDisk(DiskConfig{Dir: t.TempDir()})
	d.put(1)
	notes, tally := filepath.Join(d.dir, "notes"), filepath.Join(d.dir, tallyName)
	require.NoError(t, os.Rename(d.path(1), notes))
	require.NoError(t, os.Remove(tally))
	require.NoError(t, os.Symlink("notes", d.path(1)))
	require.NoError(t, os.Symlink("notes", tally))
	require.NoError(t, syscall.Mkfifo(d.path(2), 0o600))
	require.False(t, d.has(1) || d.has(2))
	d.Store(keyOf(1), Entry{})
	d.put(2)
	require.True(t, d.has(1) && d.has(2))
	data, err := os.ReadFile(notes)
	require.NoError(t, err)
	require.Equal(t, encode(keyOf(1), entryOf(1)), data)
}

func TestReadOnlyFolderServes(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t)
		return
	}
	dir := t.TempDir()
	d := NewDisk(DiskConfig{Dir: dir})
	d.put(1)
	for _, path := range []string{filepath.Dir(dir), dir, d.dir, d.path(1)} {
		require.NoError(t, os.Chmod(path, 0o555))
		defer os.Chmod(path, 0o700) //nolint:errcheck // TempDir reports what it cannot remove
	}
	if os.Geteuid() == 0 { // whom modes do not stop
		require.NoError(t, syscall.Seteuid(nobody))
		defer func() { require.NoError(t, syscall.Seteuid(0)) }()
	}
	d.put(2)
	require.True(t, d.has(1))
	require.Equal(t, DiskStats{Hits: 1, Writes: 1, WriteErrors: 1}, d.Stats())
}

func TestWriteThatFailsHalfWayLeavesNothing(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t)
		return
	}
	d := NewDisk(DiskConfig{Dir: t.TempDir()})
	d.put(1)
	signal.Ignore(syscall.SIGXFSZ)
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: 1 << 20}))
	d.Store(keyOf(1), Entry{Parts: [][]byte{make([]byte, 2<<20)}})
	require.EqualValues(t, 1, d.Stats().WriteErrors)
	got, _ := d.Load(keyOf(1))
	require.Equal(t, entryOf(1), got)
	require.EqualValues(t, block, usage(t, d).Bytes)
}
