package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// MaxFileBytes is the size of the largest file that [Files] can record.
const MaxFileBytes = 256 << 20

// coarsest is the coarsest step of a file system's timestamps (FAT's). A file changed more recently than that
// could change again and keep its signature.
const coarsest = 2 * time.Second

// ErrUnknown reports a build whose files cannot be known, and which is therefore not cached.
var ErrUnknown = errors.New("the files that the build depends on are unknown")

// Files records the contents of the files that a build read, and the places where it found nothing, since a new
// file there would shadow an old one. A [Watch] makes it. Nil stands for a build that depends on no file.
//
// A relative path stays relative: it is checked against the working directory of the moment.
type Files struct {
	err   error
	state atomic.Pointer[snapshot]
}

// snapshot is immutable.
type snapshot struct {
	files []file
	gaps  []gap
}

type digest = [sha256.Size]byte

// file is a path that exists. A directory, which a compiler passes over, has the zero digest.
type file struct {
	path      string
	signature signature
	digest    digest
}

// gap is a set of names that do not exist in dir, which ends in a separator. One look at the directory's
// signature vouches for them all. With an empty dir, the names are whole paths and nothing vouches for them.
type gap struct {
	dir       string
	signature signature
	names     []string
}

// signature changes whenever a file does. The zero signature matches nothing.
type signature struct{ size, modified, changed, inode uint64 }

func newFiles(s *snapshot) *Files {
	if len(s.files)+len(s.gaps) == 0 {
		return nil
	}
	f := new(Files)
	f.state.Store(s)
	return f
}

// Unknown returns the Files of a build whose dependencies cannot be known. No cache keeps such a build.
func Unknown(why error) *Files { return &Files{err: fmt.Errorf("%w: %w", ErrUnknown, why)} }

// Err says why the files are unknown, with an error that matches ErrUnknown. It is nil if they are known.
func (f *Files) Err() error {
	if f == nil {
		return nil
	}
	return f.err
}

// Unchanged reports whether the build would find the same contents in the same places now. It costs one stat
// for each file and directory, and reads a file only if its signature differs or was too recent to trust.
func (f *Files) Unchanged() bool {
	if f == nil {
		return true
	}
	if f.err != nil {
		return false
	}
	old := f.state.Load()
	files, ok := recheck(old.files, file.check)
	if !ok {
		return false
	}
	gaps, ok := recheck(old.gaps, gap.check)
	if ok && (files != nil || gaps != nil) {
		next := *old
		if files != nil {
			next.files = files
		}
		if gaps != nil {
			next.gaps = gaps
		}
		f.state.Store(&next)
	}
	return ok
}

// Outside returns the record without what lies under dirs. It lets a hit in memory skip the hundreds of headers
// that belong to a compiler, where those count as fixed for the life of the process.
func (f *Files) Outside(dirs ...string) *Files {
	if f == nil || f.err != nil {
		return f
	}
	inside := func(path string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool {
			return dir != "" && strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
		})
	}
	s := f.state.Load()
	outside := &snapshot{files: slices.DeleteFunc(slices.Clone(s.files), func(f file) bool { return inside(f.path) })}
	for _, g := range s.gaps {
		if inside(g.dir) {
			continue
		}
		// One of dirs that does not exist shows as a gap in the folder above.
		if g.names = slices.DeleteFunc(slices.Clone(g.names), func(name string) bool { return inside(g.dir + name + "/") }); len(g.names) > 0 {
			outside.gaps = append(outside.gaps, g)
		}
	}
	return newFiles(outside)
}

// snapshot returns the empty one for nil.
func (f *Files) snapshot() *snapshot {
	if f == nil {
		return &noFiles
	}
	return f.state.Load()
}

var noFiles snapshot

// recheck reports whether all items hold. If any has a new signature, it returns a copy with the new ones.
func recheck[T any](items []T, check func(T) (now T, renewed, ok bool)) (fresh []T, ok bool) {
	for i, item := range items {
		now, renewed, ok := check(item)
		if !ok {
			return nil, false
		}
		if renewed {
			if fresh == nil {
				fresh = slices.Clone(items)
			}
			fresh[i] = now
		}
	}
	return fresh, true
}

func (f file) check() (now file, renewed, ok bool) {
	if f.signature.matches(f.path) {
		return f, false, true
	}
	now, err := readFile(f.path)
	return now, now.signature != f.signature, err == nil && now.digest == f.digest
}

func (g gap) check() (now gap, renewed, ok bool) {
	if g.signature.matches(g.dir) {
		return g, false, true
	}
	now = gap{dir: g.dir, names: g.names}
	if info, err := os.Stat(g.dir); err == nil {
		now.signature = trustedSignature(info)
	}
	for _, name := range g.names {
		if _, err := os.Lstat(g.dir + name); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if _, err := os.Stat(g.dir + name); err == nil {
			return g, false, false
		}
		// A dangling link, say, can come to life while the directory stays as it is.
		now.signature = signature{}
	}
	return now, now.signature != g.signature, true
}

func (s signature) matches(path string) bool {
	if s == (signature{}) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && signatureOf(info) == s
}

// trustedSignature must be taken before the contents that it vouches for are read.
func trustedSignature(info fs.FileInfo) signature {
	// The files of /proc have no size, and change without a trace.
	if clock().Sub(changeTime(info)) < coarsest || info.Mode().IsRegular() && info.Size() == 0 {
		return signature{}
	}
	return signatureOf(info)
}

// clock is replaced by tests, which cannot set a file's change time.
var clock = time.Now

func readFile(path string) (file, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return file{}, err
	case info.IsDir():
		return file{path: path}, nil
	case !info.Mode().IsRegular():
		return file{}, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > MaxFileBytes:
		return file{}, fmt.Errorf("%s is larger than %d bytes", path, MaxFileBytes)
	}
	f := file{path: path, signature: trustedSignature(info)}
	r, err := os.Open(path)
	if err != nil {
		return file{}, err
	}
	defer r.Close()
	h := sha256.New()
	_, err = io.Copy(h, io.LimitReader(r, MaxFileBytes+1))
	h.Sum(f.digest[:0])
	return f, err
}
