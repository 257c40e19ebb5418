package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// tick exceeds the time by which Linux's file timestamps lag its clock: one timer interrupt, 10 ms at most.
const tick = 15 * time.Millisecond

// Watch spans one build, so that a file that changes meanwhile is not recorded as what was built.
type Watch struct {
	start time.Time
	dir   string
}

// StartWatch must return before the build reads its first file. It takes 15 ms, after which any change gets a
// later timestamp than all earlier ones: a header that was written just now can still be recorded.
func StartWatch() Watch {
	w := Watch{start: time.Now(), dir: workingDir()}
	time.Sleep(tick)
	return w
}

// Files records, after the build, the files that it read and the other paths that it may have tried, whether
// they exist or not. The result is [Unknown] if any of them changed since StartWatch, or cannot be read.
func (w Watch) Files(read, tried []string) *Files {
	r := recorder{Watch: w, steady: map[string]bool{}, dirs: map[string]bool{}, gaps: map[string][]string{}}
	s, err := r.record(read, tried)
	if err != nil {
		return Unknown(err)
	}
	return newFiles(s)
}

type recorder struct {
	Watch
	steady map[string]bool     // the paths that checkSteady has seen
	dirs   map[string]bool     // whether a path is a directory
	gaps   map[string][]string // the missing names, by directory
}

func (r *recorder) record(read, tried []string) (*snapshot, error) {
	present := slices.Clone(read)
	for _, path := range tried {
		if !r.noteMissing(path) {
			present = append(present, path)
		}
	}
	present = sortedSet(present)
	s := &snapshot{files: make([]file, len(present))}
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for i, path := range present {
		readers.Go(func() (err error) {
			s.files[i], err = readFile(path)
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	// Only now, so that it vouches for what was just read as well.
	for _, f := range s.files {
		if err := r.checkSteady(f.path); err != nil {
			return nil, err
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(r.gaps)) {
		g, _, ok := gap{dir: dir, names: sortedSet(r.gaps[dir])}.check()
		if !ok {
			return nil, fmt.Errorf("a file appeared in %s during the build", dir)
		}
		s.gaps = append(s.gaps, g)
	}
	if workingDir() != r.dir {
		return nil, errors.New("the working directory changed during the build")
	}
	return s, nil
}

// noteMissing reports whether path is missing. If so it notes the first element that is, which stands for every
// path below it. Paths are never cleaned: after a symbolic link, ".." does not undo the element before it.
func (r *recorder) noteMissing(path string) bool {
	dir, rest := "./", filepath.ToSlash(path)
	if filepath.IsAbs(path) {
		dir = ""
	}
	for {
		name, below, more := strings.Cut(rest, "/")
		if more && r.isDir(dir+name+"/") {
			dir, rest = dir+name+"/", below
			continue
		}
		if _, err := os.Lstat(dir + name); errors.Is(err, fs.ErrNotExist) {
			r.gaps[dir] = append(r.gaps[dir], name)
			return true
		}
		_, err := os.Stat(path)
		if err != nil {
			r.gaps[""] = append(r.gaps[""], path)
		}
		return err != nil
	}
}

func (r *recorder) isDir(path string) bool {
	is, seen := r.dirs[path]
	if !seen {
		info, err := os.Stat(path)
		is = err == nil && info.IsDir()
		r.dirs[path] = is
	}
	return is
}

// checkSteady fails if path may have led to other contents at any time since the watch began. An old file can
// take another's place through a link or a directory, as when Kubernetes updates a mounted ConfigMap.
func (r *recorder) checkSteady(path string) error {
	path = strings.TrimRight(filepath.ToSlash(path), "/")
	if path == filepath.VolumeName(path) || r.steady[path] {
		return nil
	}
	r.steady[path] = true
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	changed := changeTime(info)
	// A new name in a directory sets both of its times. Moving it sets the change time alone.
	onlyEntries := info.IsDir() && changed.Equal(info.ModTime())
	if changed.Nanosecond() == 0 { // a file system that rounds times down to seconds
		changed = changed.Add(coarsest)
	}
	if !onlyEntries && changed.After(r.start) {
		return fmt.Errorf("%s changed during the build", path)
	}
	dir, _ := filepath.Split(path)
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		if !filepath.IsAbs(target) {
			target = dir + target
		}
		if err := r.checkSteady(target); err != nil {
			return err
		}
	}
	return r.checkSteady(dir)
}

// workingDir is empty if the directory has been removed.
func workingDir() string {
	dir, _ := os.Getwd()
	return dir
}

func sortedSet(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}
