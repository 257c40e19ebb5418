package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

func keyOf(n int) Key { return NewKey("test").Uint(uint64(n)) }

func entryOf(n int) Entry { return Entry{Parts: [][]byte{bytes.Repeat([]byte{byte(n)}, 100), {}}} }

func (d *Disk) path(n int) string { return filepath.Join(d.dir, entryName(keyOf(n))) }

func (d *Disk) has(n int) bool {
	_, ok := d.Load(keyOf(n))
	return ok
}

func (d *Disk) put(numbers ...int) {
	for _, n := range numbers {
		d.Store(keyOf(n), entryOf(n))
	}
}

func usage(t *testing.T, d *Disk) Usage {
	t.Helper()
	u, err := d.Usage(t.Context())
	require.NoError(t, err)
	return u
}

func backdate(t *testing.T, path string, by time.Duration) {
	t.Helper()
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func TestKeyFieldsStayApart(t *testing.T) {
	k := NewKey("k")
	keys := []Key{
		k, NewKey("kab"), k.Text(""), k.Text("ab"), k.Text("a").Text("b"), k.Text("ab").Text(""), k.Text("b").Text("a"),
		k.Bytes([]byte("ab")), k.Uint(0), k.Bytes(make([]byte, 8)), k.List(nil), k.List([]string{""}), k.List([]string{"ab"}),
		k.List([]string{"a", "b"}), k.List([]string{"a"}).List([]string{"b"}), k.Map(nil),
		k.Map(map[string]string{"a": "b"}), k.Map(map[string]string{"ab": ""}),
	}
	for i, key := range keys {
		require.Equal(t, i, slices.Index(keys, key))
	}
	m := map[string]string{"a": "1", "b": "2", "c": "3", "d": "4"}
	for range 20 {
		require.Equal(t, k.Map(m), NewKey("k").Map(m))
	}
}

// A change to this layout needs a new FormatVersion, and a change to docs/cache.md.
func TestFormat(t *testing.T) {
	key := Key{sum: digest{0xaa}}
	entry := Entry{Parts: [][]byte{[]byte("P")}, Files: newFiles(&snapshot{
		files: []file{{path: "f", signature: signature{1, 2, 3, 300}, digest: digest{0xbb}}},
		gaps:  []gap{{dir: "/", names: []string{"n"}}},
	})}
	zeros := strings.Repeat("00", 31)
	want, err := hex.DecodeString("676f7379636c000a" + "01" + "aa" + zeros +
		"01" + "0166" + "010203ac02" + "bb" + zeros + "01" + "012f" + "00000000" + "01016e" + "010150")
	require.NoError(t, err)
	seal := func(body []byte) []byte { sum := sha256.Sum256(body); return append(slices.Clone(body), sum[:]...) }
	require.Equal(t, seal(want), encode(key, entry))
	got, err := decode(key, seal(want))
	require.NoError(t, err)
	require.Equal(t, entry.Parts, got.Parts)
	require.Equal(t, entry.Files.snapshot(), got.Files.snapshot())

	for n := range want {
		_, err := decode(key, seal(want[:n]))
		require.ErrorIs(t, err, errDamaged)
	}
	want[len(magic)]++
	_, err = decode(key, seal(want))
	require.ErrorIs(t, err, errDamaged, "a later version")
}

func TestDamagedEntryIsAMiss(t *testing.T) {
	d := NewDisk(DiskConfig{Dir: t.TempDir()})
	d.put(1, 2)
	got, ok := d.Load(keyOf(1))
	require.True(t, ok)
	require.Equal(t, entryOf(1), got)
	intact := encode(keyOf(1), got)
	damaged := [][]byte{append(slices.Clone(intact), 0), encode(keyOf(2), got)}
	for i := range intact {
		flipped := slices.Clone(intact)
		flipped[i] ^= 1 << (i % 8)
		damaged = append(damaged, flipped, intact[:i])
	}
	for _, data := range damaged {
		write(t, d.path(1), string(data))
		require.False(t, d.has(1))
	}
	require.EqualValues(t, len(damaged), d.Stats().Damaged)
	d.put(1)
	d.Remove(keyOf(2))
	require.True(t, d.has(1))
	require.False(t, d.has(2))
}

func TestEntryFollowsItsFiles(t *testing.T) {
	age(t)
	d := NewDisk(DiskConfig{Dir: t.TempDir()})
	read, tried := tree(t)
	d.Store(keyOf(1), Entry{Files: StartWatch().Files(read, tried)})
	d.Store(keyOf(2), Entry{Files: Unknown(errors.New("computed include"))})
	before, err := os.ReadFile(d.path(1))
	require.NoError(t, err)

	tree(t) // the same contents under other inodes, as in a container
	require.True(t, d.has(1))
	after, err := os.ReadFile(d.path(1))
	require.NoError(t, err)
	require.NotEqual(t, before, after, "the new signatures are kept")

	write(t, "first/a.h", "")
	require.False(t, d.has(1))
	require.False(t, d.has(2))
	require.Equal(t, DiskStats{Hits: 1, Misses: 2, Stale: 1, Writes: 1}, d.Stats())
}

func TestLocation(t *testing.T) {
	testenv.NativeOnly(t)
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("XDG_CACHE_HOME", dir)
	for value, want := range map[string]string{"": dir + "/gosycl/programs", "relatif é": dir + "/relatif é/programs"} {
		t.Setenv("GOSYCL_CACHE_DIR", value)
		require.Equal(t, Usage{Dir: want, MaxBytes: DefaultDiskBytes}, usage(t, NewDisk(DiskConfig{})))
		require.NoDirExists(t, want)
	}
}

func TestUnusableFolderCostsOnlySpeed(t *testing.T) {
	testenv.NativeOnly(t)
	for _, name := range []string{"GOSYCL_CACHE_DIR", "XDG_CACHE_HOME", "HOME"} {
		t.Setenv(name, "")
	}
	file, linked, target := filepath.Join(t.TempDir(), "file"), t.TempDir(), t.TempDir()
	write(t, file, "")
	require.NoError(t, os.Symlink(target, linked+"/programs"))
	for dir, why := range map[string]string{"": "GOSYCL_CACHE_DIR", Off: "turned off", file: "not a directory", linked: "link"} {
		d := NewDisk(DiskConfig{Dir: dir})
		d.put(1)
		require.False(t, d.has(1))
		_, err := d.Clear(t.Context())
		require.ErrorContains(t, err, why)
	}
	require.NoError(t, os.Remove(target), "nothing was written through the link")
}

func TestPruningKeepsTheBoundAndTheRecentlyUsed(t *testing.T) {
	d := NewDisk(DiskConfig{Dir: t.TempDir(), MaxBytes: 20 * block})
	prunings, previous := 0, 0
	for n := range 100 {
		d.put(n)
		backdate(t, d.path(n), time.Duration(200-n)*time.Hour)
		require.True(t, d.has(0))
		u := usage(t, d)
		require.LessOrEqual(t, u.Bytes, u.MaxBytes)
		if u.Entries <= previous {
			prunings++
		}
		previous = u.Entries
	}
	require.Equal(t, 16, prunings, "one for every five writes once it is full")
	require.True(t, d.has(99))
	require.False(t, d.has(1))

	d.Store(keyOf(100), Entry{Parts: [][]byte{make([]byte, 20*block)}})
	require.Equal(t, previous, usage(t, d).Entries, "an entry that cannot fit displaces nothing")
	require.NoError(t, os.Remove(filepath.Join(d.dir, tallyName)))
	for n := range 10 {
		d.put(200 + n)
		require.LessOrEqual(t, usage(t, d).Entries, 20, "a lost tally is counted anew")
	}
}

func TestOnlyOwnFilesAreRemoved(t *testing.T) {
	testenv.NativeOnly(t)
	dir := t.TempDir()
	d := NewDisk(DiskConfig{Dir: dir})
	d.put(1)
	foreign := []string{dir + "/notes", d.dir + "/notes.tmp", d.dir + "/" + keyOf(1).String(), d.path(1) + ".bak", d.path(2) + "/inside"}
	abandoned, active, later := d.path(3)+".AAAA.tmp", d.path(3)+".BBBB.tmp", strings.Replace(d.path(1), ".v1.", ".v2.", 1)
	for _, path := range append([]string{abandoned, active, later}, foreign...) {
		write(t, path, "x")
		if path != active {
			backdate(t, path, time.Hour)
		}
	}
	require.NoError(t, os.Symlink(foreign[0], d.path(4)))
	require.Equal(t, Usage{Dir: d.dir, Entries: 2, Bytes: 4 * block, MaxBytes: DefaultDiskBytes}, usage(t, d))

	removed, err := d.Prune(t.Context(), DefaultDiskBytes)
	require.NoError(t, err)
	require.Equal(t, Removed{Files: 1, Bytes: block}, removed)
	require.NoFileExists(t, abandoned)
	removed, err = d.Clear(t.Context())
	require.NoError(t, err)
	require.Equal(t, Removed{Files: 3, Bytes: 3 * block}, removed)
	for _, path := range append(foreign, d.path(4)) {
		require.FileExists(t, path)
	}
}

func TestProcessesShareTheFolder(t *testing.T) {
	const variable = "GOSYCL_CACHE_DIR"
	dir, maxBytes := t.TempDir(), int64(30*block)
	t.Run("racing", func(t *testing.T) {
		for i := range 4 {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				if !testenv.IsChild(t) {
					t.Parallel()
					testenv.InChild(t, variable+"="+dir)
					return
				}
				d := NewDisk(DiskConfig{MaxBytes: maxBytes})
				for n := range 500 {
					d.put(n % 50)
					if got, ok := d.Load(keyOf(n % 47)); ok {
						require.Equal(t, entryOf(n%47), got)
					}
				}
				stats := d.Stats()
				require.NotZero(t, stats.Hits)
				require.Zero(t, stats.Damaged+stats.WriteErrors)
			})
		}
	})
	require.LessOrEqual(t, usage(t, NewDisk(DiskConfig{Dir: dir})).Bytes, maxBytes+4*block)
}
