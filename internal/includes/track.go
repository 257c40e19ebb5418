package includes

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosycl/gosycl/cache"
)

// Input is what a compiler is given. All of it belongs in the cache key, along with [Environment].
type Input struct {
	Source string
	// Headers are those held in memory, by name.
	Headers map[string]string
	// Flags are the user's, one argument each. The compiler must resolve relative paths against this process's
	// working directory.
	Flags []string
}

// pathVariables add to Clang's search path.
var pathVariables = [...]string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}

// flagVariable adds to a driver's build options.
const flagVariable = "POCL_EXTRA_BUILD_FLAGS"

// Variables are the values of the environment's variables that change what a compiler includes.
type Variables [len(pathVariables) + 1]string

// Environment returns the present Variables, for a cache key. It allocates nothing.
func Environment() (values Variables) {
	for i, name := range pathVariables {
		values[i] = os.Getenv(name)
	}
	values[len(pathVariables)] = os.Getenv(flagVariable)
	return values
}

// Track runs build, which gives in to an OpenCL C compiler. It returns build's error, or the files that the
// result depends on: nil if there are none, and [cache.Unknown] if it cannot tell.
//
// The stamp is for a driver whose own cache overlooks headers. It changes with their contents, is empty if
// there are none, and is new each time if they are unknown.
func Track(in Input, build func(stamp string) error) (*cache.Files, error) {
	s, err := scanOpenCL(in)
	if err == nil && len(s.tried) == 0 {
		return nil, build("")
	}
	var watch cache.Watch
	if err == nil {
		// The first scan only showed that a watch is worth its time. What counts must be read under it.
		watch = cache.StartWatch()
		s, err = scanOpenCL(in)
	}
	if err != nil {
		return cache.Unknown(err), build(rand.Text())
	}
	if err := build(hex.EncodeToString(s.contents.Sum(nil))); err != nil {
		return nil, err
	}
	return watch.Files(s.read, s.tried), nil
}

// Report is what a compiler says that it did.
type Report struct {
	// Files are those that it read from disk, and Dirs those that it searched or would have if they existed.
	Files, Dirs []string
}

// TrackReported is Track for a compiler that makes a Report; nil stands for none. It also returns the folders
// that belong to the compiler and the system and hold nothing of the user's, for [cache.Files.Outside].
func TrackReported(in Input, build func() (*Report, error)) (files *cache.Files, system []string, err error) {
	watch := cache.StartWatch()
	report, err := build()
	if err != nil {
		return nil, nil, err
	}
	if report == nil {
		return cache.Unknown(errors.New("the compiler did not list them")), nil, nil
	}
	s, system, err := scanReported(in, report)
	if err != nil {
		return cache.Unknown(err), nil, nil
	}
	return watch.Files(s.read, s.tried), system, nil
}

func scanOpenCL(in Input) (*search, error) {
	extra, err := splitOptions(os.Getenv(flagVariable))
	if err != nil {
		return nil, err
	}
	in.Flags = slices.Concat(extra, in.Flags)
	// PoCL searches the working directory, and Clang the system's.
	s, err := newSearch(in, []string{".", localDir, "/usr/include"})
	if err != nil {
		return nil, err
	}
	// Trying a name finds files, whose names join the queue.
	for i := 0; i < len(s.queue); i++ {
		if err := s.queue[i].requireName(); err != nil {
			return nil, err
		}
		paths, err := s.try(s.queue[i])
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				if err := s.addFiles(path); err != nil {
					return nil, err
				}
			}
		}
	}
	return s, nil
}

func scanReported(in Input, report *Report) (s *search, system []string, err error) {
	if s, err = newSearch(in, report.Dirs); err != nil {
		return nil, nil, err
	}
	if err := s.addFiles(report.Files...); err != nil {
		return nil, nil, err
	}
	if slices.ContainsFunc(s.queue, func(r request) bool { return r.name == "" }) {
		s.guessComputed(report.Files)
	}
	for _, r := range s.queue {
		if _, err := s.try(r); err != nil {
			return nil, nil, err
		}
	}
	return s, s.systemDirs(report), nil
}

// localDir is on every compiler's search path, and is where users install headers of their own.
const localDir = "/usr/local/include"

func (s *search) systemDirs(report *Report) (system []string) {
	users := slices.Clone(s.usersDirs)
	if slices.ContainsFunc(report.Files, func(path string) bool { return strings.HasPrefix(path, localDir+"/") }) {
		users = append(users, localDir+"/")
	}
	for _, dir := range report.Dirs {
		dir = topmostMissing(dir)
		prefix := asPrefix(dir)
		if filepath.IsAbs(dir) && !slices.ContainsFunc(users, func(u string) bool { return strings.HasPrefix(u, prefix) }) {
			system = append(system, dir, prefix) // the compiler's spelling and ours
		}
	}
	return system
}

// topmostMissing returns the folder that a record notes as missing in place of dir, or dir if its parent exists.
func topmostMissing(dir string) string {
	for {
		parent, _ := filepath.Split(strings.TrimRight(dir, "/"))
		if _, err := os.Stat(parent); parent == "" || err == nil {
			return dir
		}
		dir = parent
	}
}
