package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

func write(t testing.TB, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// age makes every file old enough for its signature to be trusted.
func age(t testing.TB) {
	clock = func() time.Time { return time.Now().Add(time.Hour) }
	t.Cleanup(func() { clock = time.Now })
}

// tree makes a project in a new working directory. The link "current" leads to v1.
func tree(t *testing.T) (read, tried []string) {
	testenv.NativeOnly(t)
	t.Chdir(t.TempDir())
	for path, text := range map[string]string{"inc/a.h": "1", "v1/b.h": "1", "v2/b.h": "2", "first/x": "", "file": "", "folder.h/x": ""} {
		write(t, path, text)
	}
	require.NoError(t, os.Symlink("v1", "current"))
	require.NoError(t, os.Symlink("../current/b.h", "inc/b.h"))
	require.NoError(t, os.Symlink("../v2/later.h", "inc/dangling.h"))
	return []string{"inc/a.h", "inc/b.h"},
		[]string{"a.h", "first/a.h", "none/deep/a.h", "file/a.h", "folder.h", "inc/dangling.h", "inc/a.h"}
}

// edits change what a build in tree would read.
var edits = map[string]func(t *testing.T){
	"same size and time": func(t *testing.T) {
		info, err := os.Stat("inc/a.h")
		require.NoError(t, err)
		write(t, "inc/a.h", "2")
		require.NoError(t, os.Chtimes("inc/a.h", info.ModTime(), info.ModTime()))
	},
	"removed":           func(t *testing.T) { require.NoError(t, os.Remove("inc/a.h")) },
	"old file moved in": func(t *testing.T) { require.NoError(t, os.Rename("v2/b.h", "inc/a.h")) },
	"link's target":     func(t *testing.T) { write(t, "v1/b.h", "3") },
	"other working dir": func(t *testing.T) { t.Chdir("first") },
	"link on the way": func(t *testing.T) {
		require.NoError(t, os.Symlink("v2", "next"))
		require.NoError(t, os.Rename("next", "current"))
	},
	"folder swapped": func(t *testing.T) {
		require.NoError(t, os.Rename("v1", "v0"))
		require.NoError(t, os.Rename("v2", "v1"))
	},
	"shadow":                  func(t *testing.T) { write(t, "first/a.h", "") },
	"shadow in working dir":   func(t *testing.T) { write(t, "a.h", "") },
	"shadow in new folder":    func(t *testing.T) { write(t, "none/deep/a.h", "") },
	"dangling link now leads": func(t *testing.T) { write(t, "v2/later.h", "") },
	"file becomes folder": func(t *testing.T) {
		require.NoError(t, os.Remove("file"))
		write(t, "file/a.h", "")
	},
	"folder becomes file": func(t *testing.T) {
		require.NoError(t, os.RemoveAll("folder.h"))
		write(t, "folder.h", "")
	},
}

func TestChangeAfterTheBuildIsSeen(t *testing.T) {
	for name, edit := range edits {
		for _, trusted := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/", trusted), func(t *testing.T) {
				if trusted {
					age(t)
				}
				read, tried := tree(t)
				files := StartWatch().Files(read, tried)
				require.NoError(t, files.Err())
				require.True(t, files.Unchanged())
				require.Equal(t, trusted, files.snapshot().files[1].signature != signature{})
				edit(t)
				require.False(t, files.Unchanged())
			})
		}
	}
}

func TestChangeDuringTheBuildIsNotRecorded(t *testing.T) {
	for name, edit := range edits {
		t.Run(name, func(t *testing.T) {
			read, tried := tree(t)
			watch := StartWatch()
			edit(t)
			files := watch.Files(read, tried)
			require.ErrorIs(t, files.Err(), ErrUnknown)
			require.False(t, files.Unchanged())
		})
	}
}

func TestHarmlessChanges(t *testing.T) {
	age(t)
	read, tried := tree(t)
	watch := StartWatch()
	write(t, "inc/log.txt", "")
	files := watch.Files(read, tried)
	require.NoError(t, files.Err())
	write(t, "first/log.txt", "")
	write(t, "inc/a.h", "1")
	require.True(t, files.Unchanged())
	renewed := files.snapshot()
	require.True(t, files.Unchanged())
	require.Same(t, renewed, files.snapshot())
}

func TestTrustedSignatureSparesTheRead(t *testing.T) {
	age(t)
	read, _ := tree(t)
	files := StartWatch().Files(read, nil)
	files.snapshot().files[0].digest[0]++
	require.True(t, files.Unchanged())
	files.snapshot().files[0].signature.inode++
	require.False(t, files.Unchanged())
}

func TestUnrecordableFiles(t *testing.T) {
	testenv.NativeOnly(t)
	huge := filepath.Join(t.TempDir(), "huge.h")
	write(t, huge, "")
	require.NoError(t, os.Truncate(huge, MaxFileBytes+1))
	require.ErrorContains(t, StartWatch().Files([]string{huge}, nil).Err(), "larger than")
	require.ErrorContains(t, StartWatch().Files(nil, []string{os.DevNull}).Err(), "not a regular file")
}

func TestOutside(t *testing.T) {
	dir := t.TempDir()
	system, user := dir+"/inc/a.h", dir+"/include/a.h"
	write(t, system, "1")
	write(t, user, "1")
	all := StartWatch().Files([]string{system, user}, []string{dir + "/inc/b.h"})
	require.Nil(t, all.Outside(dir))
	users := all.Outside(dir+"/inc", "")
	write(t, system, "2")
	write(t, dir+"/inc/b.h", "")
	require.True(t, users.Unchanged())
	write(t, user, "2")
	require.False(t, users.Unchanged())
}

// BenchmarkWarmLoad loads an entry that depends on as many headers as <sycl/sycl.hpp> reads.
func BenchmarkWarmLoad(b *testing.B) {
	age(b)
	dir := b.TempDir()
	var read, tried []string
	for i := range 700 {
		read = append(read, fmt.Sprintf("%s/include/%d/%d.hpp", dir, i%20, i))
		tried = append(tried, fmt.Sprintf("%s/include/%d.hpp", dir, i))
		write(b, read[i], strings.Repeat("x", 10_000))
	}
	d := NewDisk(DiskConfig{Dir: b.TempDir()})
	d.Store(keyOf(0), Entry{Parts: [][]byte{make([]byte, 20_000)}, Files: StartWatch().Files(read, tried)})
	for b.Loop() {
		_, ok := d.Load(keyOf(0))
		require.True(b, ok)
	}
}
