package cache

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gosycl/gosycl/internal/cachedir"
)

// DefaultDiskBytes bounds a [Disk] whose configuration names no bound.
const DefaultDiskBytes = 1 << 30

// Off stands in place of a folder to turn a [Disk] off.
const Off = cachedir.Off

// ErrOff reports a [Disk] that is turned off.
var ErrOff = cachedir.ErrOff

// touchAfter is how closely an entry's modification time follows its last use.
const touchAfter = time.Minute

// DiskConfig configures a [Disk]. The zero value is the user's cache.
type DiskConfig struct {
	// Dir is the folder, or Off. The default is GOSYCL_CACHE_DIR, or else gosycl under os.UserCacheDir.
	Dir string
	// MaxBytes bounds the entries' size. Zero means the default.
	MaxBytes int64
}

// Entry is what a [Disk] keeps under a key.
type Entry struct {
	// Parts are the caller's, such as a binary and its build log.
	Parts [][]byte
	// Files is checked on every load. Nil stands for no files.
	Files *Files
}

// DiskStats counts what one [Disk] has done.
type DiskStats struct {
	Hits, Misses int64
	// Stale and Damaged count two of the causes of misses.
	Stale, Damaged      int64
	Writes, WriteErrors int64
}

// Disk is a cache in a folder that many processes may share. It holds nothing open and takes no lock, so there
// is nothing to close and nobody to wait for. Where the folder cannot be used, every load is a miss.
type Disk struct {
	dir      string
	maxBytes int64
	err      error // why there is no dir

	hits, misses, stale, damaged, writes, writeErrors atomic.Int64
}

// NewDisk returns the cache in the configured folder, which the first Store creates.
func NewDisk(config DiskConfig) *Disk {
	d := &Disk{maxBytes: cmp.Or(config.MaxBytes, DefaultDiskBytes)}
	d.dir, d.err = locate(config.Dir)
	return d
}

func locate(dir string) (string, error) {
	dir, err := cachedir.Find(dir)
	if err != nil {
		return "", err
	}
	// A folder of its own is private even where the configured one is shared, as a container's volume is.
	return filepath.Abs(filepath.Join(dir, "programs"))
}

// Enabled reports whether the cache has a folder. If not, making an entry is wasted work.
func (d *Disk) Enabled() bool { return d.err == nil }

// Load returns the entry under key, if it is intact and its files are unchanged.
func (d *Disk) Load(key Key) (Entry, bool) {
	entry, err := d.load(key)
	if err != nil {
		d.misses.Add(1)
		slog.Debug("gosycl: not in the disk cache", "key", key, "reason", err)
		return Entry{}, false
	}
	d.hits.Add(1)
	return entry, true
}

func (d *Disk) load(key Key) (Entry, error) {
	root, err := d.open()
	if err != nil {
		return Entry{}, err
	}
	defer root.Close()
	name := entryName(key)
	data, used, err := d.read(root, name)
	if err != nil {
		return Entry{}, err
	}
	entry, err := decode(key, data)
	if err != nil {
		d.damaged.Add(1)
		return Entry{}, err
	}
	stored := entry.Files.snapshot()
	if !entry.Files.Unchanged() {
		d.stale.Add(1)
		return Entry{}, errors.New("a file that the build depends on has changed")
	}
	// A read-only folder refuses both of these, and still serves.
	if entry.Files.snapshot() != stored {
		_ = d.write(root, key, entry) // with the new signatures, the next process need not read the files
	} else if time.Since(used) > touchAfter {
		_ = root.Chtimes(name, time.Time{}, time.Now())
	}
	return entry, nil
}

func (d *Disk) read(root *os.Root, name string) (data []byte, used time.Time, err error) {
	f, info, err := openPrivate(root, name, os.O_RDONLY)
	if err != nil {
		return nil, used, err
	}
	defer f.Close()
	if info.Size() > d.maxBytes {
		return nil, used, errors.New("the entry is larger than the cache")
	}
	data = make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, info.ModTime(), err
}

// Store keeps entry under key, in place of any other. A failure costs only speed, so it is counted and logged
// rather than returned.
func (d *Disk) Store(key Key, entry Entry) {
	err := d.store(key, entry)
	if err == nil {
		d.writes.Add(1)
		return
	}
	level := slog.LevelDebug
	if !errors.Is(err, ErrOff) && !errors.Is(err, ErrUnknown) && d.writeErrors.Add(1) == 1 {
		level = slog.LevelInfo
	}
	slog.Log(context.Background(), level, "gosycl: not written to the disk cache", "key", key, "reason", err)
}

func (d *Disk) store(key Key, entry Entry) error {
	if err := cmp.Or(d.err, entry.Files.Err()); err != nil {
		return err
	}
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return err
	}
	root, err := d.open()
	if err != nil {
		return err
	}
	defer root.Close()
	return d.write(root, key, entry)
}

// write does not sync: after a crash, the checksum finds what did not reach the disk.
func (d *Disk) write(root *os.Root, key Key, entry Entry) error {
	data := encode(key, entry)
	size := footprint(int64(len(data)))
	if size > d.pruneTarget() {
		return fmt.Errorf("an entry of %d bytes is too large for a cache of %d", size, d.maxBytes)
	}
	name := entryName(key)
	temporary := name + "." + rand.Text() + temporarySuffix
	err := root.WriteFile(temporary, data, 0o600)
	if err == nil {
		err = d.charge(root, size)
	}
	if err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary) // or else pruning will
	}
	return err
}

// Remove deletes the entry under key if it can, as when a driver has rejected it.
func (d *Disk) Remove(key Key) {
	if root, err := d.open(); err == nil {
		defer root.Close()
		_ = root.Remove(entryName(key))
	}
}

// Stats returns the counters.
func (d *Disk) Stats() DiskStats {
	return DiskStats{
		Hits: d.hits.Load(), Misses: d.misses.Load(), Stale: d.stale.Load(), Damaged: d.damaged.Load(),
		Writes: d.writes.Load(), WriteErrors: d.writeErrors.Load(),
	}
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
