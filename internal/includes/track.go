package includes

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gosycl/gosycl/cache"
)

// Input is what a compiler is given. All of it belongs in the cache key, along with [Environment].
type Input struct {
	Source string
	// Headers are those held in memory, by name.
	Headers map[string]string
	// Flags are the user's. The compiler must resolve relative paths against this process's working directory.
	Flags []string
}

// pathVariables add to Clang's search path.
var pathVariables = []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}

// flagVariables add to a driver's build options.
var flagVariables = []string{"POCL_EXTRA_BUILD_FLAGS"}

// Environment returns the values of the variables that change what a compiler includes, for a cache key.
func Environment() []string { return append(values(pathVariables), values(flagVariables)...) }

func values(variables []string) (list []string) {
	for _, name := range variables {
		list = append(list, os.Getenv(name))
	}
	return list
}

// Track runs build, which gives in to an OpenCL C compiler with the flags joined by spaces. It returns build's
// error, or the files that the result depends on: nil if there are none, and [cache.Unknown] if it cannot tell.
func Track(in Input, build func() error) (*cache.Files, error) {
	s, err := scanOpenCL(in)
	if err == nil && len(s.tried) == 0 {
		return nil, build()
	}
	var watch cache.Watch
	if err == nil {
		// The first scan only showed that a watch is worth its time. What counts must be read under it.
		watch = cache.StartWatch()
		s, err = scanOpenCL(in)
	}
	if err := build(); err != nil {
		return nil, err
	}
	return s.files(watch, err), nil
}

// TrackReported is Track for a compiler that takes each flag as one argument, and lists the files that it read
// from disk. The headers in memory are not part of that list.
func TrackReported(in Input, build func() (read []string, err error)) (*cache.Files, error) {
	watch := cache.StartWatch()
	read, err := build()
	if err != nil {
		return nil, err
	}
	s, err := scanReported(in, read)
	return s.files(watch, err), nil
}

func (s *search) files(watch cache.Watch, err error) *cache.Files {
	if err != nil {
		return cache.Unknown(err)
	}
	return watch.Files(s.read, s.tried)
}

func scanOpenCL(in Input) (*search, error) {
	args, err := splitOptions(strings.Join(append(values(flagVariables), in.Flags...), " "))
	if err != nil {
		return nil, err
	}
	s, err := newSearch(in, args)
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
				if err := s.addFile(path); err != nil {
					return nil, err
				}
			}
		}
	}
	return s, nil
}

func scanReported(in Input, read []string) (*search, error) {
	s, err := newSearch(in, in.Flags)
	if err != nil {
		return nil, err
	}
	byBase := map[string][]string{}
	for _, path := range read {
		if err := s.addFile(path); err != nil {
			return nil, err
		}
		byBase[filepath.Base(path)] = append(byBase[filepath.Base(path)], filepath.ToSlash(path))
	}
	// The compiler's own search path shows in where it found the names in angle brackets.
	computed := false
	for _, r := range s.queue {
		computed = computed || r.name == ""
		for _, path := range byBase[filepath.Base(r.name)] {
			if dir, ok := strings.CutSuffix(path, "/"+r.name); ok && !r.quoted {
				s.addDir(dir)
			}
		}
	}
	if computed {
		s.guessComputed(read)
	}
	for _, r := range s.queue {
		if _, err := s.try(r); err != nil {
			return nil, err
		}
	}
	return s, nil
}
