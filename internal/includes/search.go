package includes

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gosycl/gosycl/cache"
)

// maxPaths bounds a search, which links that form loops would otherwise keep going.
const maxPaths = 200_000

// search lists every path that a compiler may try. It ignores the order of the search path, which differs
// between drivers, and so needs no special case for #include_next.
type search struct {
	dirs        []string // each is empty, for the working directory, or ends in a separator
	queue       []request
	read, tried []string
	seen        map[string]bool // of tried
	// usersDirs are the dirs that flags and the environment name.
	usersDirs []string
	// contents is a digest of what was read.
	contents hash.Hash
}

// request is a reference, with the folders that a quoted name is also looked for in.
type request struct {
	reference
	from   string
	beside []string
}

func (r request) requireName() error {
	if r.name == "" {
		return fmt.Errorf("%s has an #include whose name comes from a macro", r.from)
	}
	return nil
}

func newSearch(in Input, compilersDirs []string) (*search, error) {
	options, err := parseFlags(in.Flags)
	if err != nil {
		return nil, err
	}
	s := &search{seen: map[string]bool{}, contents: sha256.New()}
	for _, name := range pathVariables {
		options.dirs = append(options.dirs, filepath.SplitList(os.Getenv(name))...)
	}
	for _, dir := range options.dirs {
		s.addDir(dir)
	}
	s.usersDirs = slices.Clone(s.dirs)
	for _, dir := range compilersDirs {
		s.addDir(dir)
	}
	// -include looks in the working directory first.
	err = errors.Join(s.addText("the flags", options.prelude, ""), s.addText("the source", in.Source))
	for _, name := range slices.Sorted(maps.Keys(in.Headers)) {
		dir, _ := filepath.Split(name)
		err = errors.Join(err, s.addText(name, in.Headers[name], s.resolve(dir, nil)...))
	}
	return s, err
}

func (s *search) addDir(dir string) {
	if dir = asPrefix(dir); !slices.Contains(s.dirs, dir) {
		s.dirs = append(s.dirs, dir)
	}
}

func (s *search) addText(from, text string, beside ...string) error {
	found, err := requests(from, text, beside)
	s.queue = append(s.queue, found...)
	return err
}

func requests(from, text string, beside []string) (found []request, err error) {
	references, err := scan(text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", from, err)
	}
	for _, r := range references {
		found = append(found, request{reference: r, from: from, beside: beside})
	}
	return found, nil
}

// addFiles reads in parallel, since <sycl/sycl.hpp> brings in many megabytes.
func (s *search) addFiles(paths ...string) error {
	found, sums := make([][]request, len(paths)), make([][sha256.Size]byte, len(paths))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		readers.Go(func() error {
			text, err := readHeader(path)
			if err == nil {
				dir, _ := filepath.Split(path)
				sums[i] = sha256.Sum256(text)
				found[i], err = requests(path, string(text), []string{asPrefix(dir)})
			}
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	s.read, s.queue = append(s.read, paths...), append(s.queue, slices.Concat(found...)...)
	fmt.Fprintf(s.contents, "%q %x", paths, sums)
	return nil
}

func readHeader(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > cache.MaxFileBytes {
		return nil, fmt.Errorf("%s is not a regular file of at most %d bytes", path, cache.MaxFileBytes)
	}
	return os.ReadFile(path)
}

// try notes the paths that r may stand for, and returns those that are new.
func (s *search) try(r request) ([]string, error) {
	if r.name == "" {
		return nil, nil
	}
	if !r.quoted {
		r.beside = nil
	}
	known := len(s.tried)
	for _, path := range s.resolve(r.name, r.beside) {
		if !s.seen[path] {
			s.seen[path] = true
			s.tried = append(s.tried, path)
		}
	}
	if len(s.tried) > maxPaths {
		return nil, fmt.Errorf("the includes lead to more than %d paths", maxPaths)
	}
	return s.tried[known:], nil
}

func (s *search) resolve(name string, beside []string) (paths []string) {
	if filepath.IsAbs(name) {
		return []string{name}
	}
	for _, dir := range slices.Concat(beside, s.dirs) {
		paths = append(paths, dir+name)
	}
	return paths
}

// guessComputed queues every name under which a computed include could have found one of the files.
func (s *search) guessComputed(read []string) {
	var beside []string
	for _, r := range s.queue {
		if r.name == "" {
			beside = append(beside, r.beside...)
		}
	}
	slices.Sort(beside)
	beside = slices.Compact(beside)
	for _, dir := range slices.Concat(beside, s.dirs) {
		for _, path := range read {
			if name, ok := strings.CutPrefix(strings.TrimPrefix(filepath.ToSlash(path), "./"), dir); ok {
				s.queue = append(s.queue, request{reference: reference{name: name, quoted: true}, beside: beside})
			}
		}
	}
}

// asPrefix spells a folder so that a name can be appended. It takes the shortest spelling, which ends cycles
// through "..", unless a symbolic link makes that another folder.
func asPrefix(dir string) string {
	clean := filepath.Clean(dir)
	if !strings.Contains(dir, "..") || sameFile(dir, clean) {
		dir = clean
	}
	if dir == "." {
		return ""
	}
	return strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
