package sycljit

import (
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gosycl/gosycl/cgo"
)

// revision changes whenever this package would make another module of the same source, headers and flags.
const revision = 1

// knownReleases are those whose ABI is in include/sycl_jit_abi.h. The library does not export its version, and
// has changed its ABI under one name.
var knownReleases = []string{"2025.2", "2025.3"}

var librarySpec = cgo.Spec{
	Sonames: []string{"libsycl-jit.so", "libsycl-jit.so.21.1", "libsycl-jit.so.21.0git"},
	Hint:    "Run `make setup`, or install intel-sycl-rt 2025.3 from conda-forge and name its prefix in GOSYCL_PREFIX.",
}

// deviceLibraries are linked in this order, each for what those before it need. They come with the full compiler.
var deviceLibraries = strings.Fields(`crt complex complex-fp64 cmath cmath-fp64 imf imf-fp64 imf-bf16
	fallback-cstring fallback-complex fallback-complex-fp64 fallback-cmath fallback-cmath-fp64
	fallback-imf fallback-imf-fp64 fallback-imf-bf16 fallback-bfloat16`)

// Installation is an installed libsycl-jit.
type Installation struct {
	// Path is the library's file.
	Path string
	// Version is the release, as in "2025.3.2".
	Version string
	// ID changes with all that decides a compile's result besides the [Source] and its [Includes]: the library,
	// the device libraries, the include paths in the environment, and gosycl's own headers and flags.
	ID string

	bitcode []string
}

// Find returns the first library of a known release in [cgo.Prefixes] or, unless GOSYCL_PREFIX is set, under
// /usr/local or /usr. It reads a few bytes of the file, and neither loads it nor starts a worker. If there is
// none, the error matches [ErrUnavailable] and says why each place did not serve.
func Find() (Installation, error) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return Installation{}, fmt.Errorf("libsycl-jit is %w on %s/%s", ErrUnavailable, runtime.GOOS, runtime.GOARCH)
	}
	dirs := cgo.PrefixDirs()
	if os.Getenv("GOSYCL_PREFIX") == "" {
		dirs = append(dirs, "/usr/local/lib", "/usr/lib")
	}
	missing := &cgo.NotFoundError{Spec: cgo.Spec{Sonames: librarySpec.Sonames[:1], Hint: librarySpec.Hint}}
	for _, dir := range dirs {
		in, err := inspect(dir)
		if err == nil {
			return in, nil
		}
		missing.Tried = append(missing.Tried, fmt.Sprintf("%s: %v", dir, err))
	}
	return Installation{}, missing
}

func inspect(dir string) (in Installation, err error) {
	var build string
	for _, soname := range librarySpec.Sonames {
		in.Path = filepath.Join(dir, soname)
		if in.Version, build, err = readRelease(in.Path); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return in, fs.ErrNotExist
	} else if err != nil {
		return in, err
	}
	id := sha256.New()
	fmt.Fprintf(id, "%x %q %q %q", ownDigest(), build, os.Getenv("CPATH"), os.Getenv("CPLUS_INCLUDE_PATH"))
	stamp := func(path string) bool {
		info, err := os.Stat(path)
		if err == nil {
			fmt.Fprintf(id, " %q %d %d", path, info.Size(), info.ModTime().UnixNano())
		}
		return err == nil
	}
	stamp(in.Path)
	for _, name := range deviceLibraries {
		if path := filepath.Join(dir, "libsycl-"+name+".bc"); stamp(path) {
			in.bitcode = append(in.bitcode, path)
		}
	}
	in.ID = fmt.Sprintf("%s-%x", in.Version, id.Sum(nil)[:16])
	return in, nil
}

var ownDigest = sync.OnceValue(func() [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%d %q %q", revision, fixedFlags, ownHeaders()))
})

var releaseComment = regexp.MustCompile(`oneAPI DPC\+\+/C\+\+ Compiler ((\d+\.\d+)[.\d]*)[^\x00]*`)

// readRelease reads which compiler built the library. Intel builds each release with itself.
func readRelease(path string) (version, build string, err error) {
	file, err := elf.Open(path)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	var comment []byte
	if section := file.Section(".comment"); section != nil {
		if comment, err = section.Data(); err != nil {
			return "", "", err
		}
	}
	what := "does not name its oneAPI release"
	if m := releaseComment.FindStringSubmatch(string(comment)); m != nil {
		if slices.Contains(knownReleases, m[2]) {
			return m[1], m[0], nil
		}
		what = "is of release " + m[1]
	}
	return "", "", fmt.Errorf("the library %s, and gosycl knows the ABI of %s only", what, strings.Join(knownReleases, " and "))
}

// linkFlags has clang link what a module needs of the device libraries.
func (in Installation) linkFlags() (flags []string) {
	for _, path := range in.bitcode {
		flags = append(flags, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", path)
	}
	return flags
}
