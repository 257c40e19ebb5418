package ocloc

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gosycl/gosycl/cgo"
)

const soname = "libocloc.so"

// spec lists the folders itself, where it could leave the search to the dynamic linker, so that Identity
// looks at the file that the worker loads.
func spec() cgo.Spec {
	dirs := slices.Concat(cgo.PrefixDirs(), filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")),
		[]string{"/usr/local/lib", "/usr/local/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"})
	return cgo.Spec{
		Sonames:  []string{soname},
		Dirs:     slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) }),
		Hint:     "Install intel-ocloc or, on Debian 12, intel-opencl-icd. If it is installed elsewhere, name its folder in LD_LIBRARY_PATH.",
		Resident: true,
	}
}

// Identity returns a text that changes when the installed compiler does, for use in a cache's key. It
// looks at the names, sizes and times of files, and neither starts a worker nor loads a library. Without
// a compiler, the error matches [ErrUnavailable].
func Identity() (string, error) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return "", fmt.Errorf("ocloc is %w on %s/%s", ErrUnavailable, runtime.GOOS, runtime.GOARCH)
	}
	hash := sha256.New()
	add := func(path string) bool {
		info, err := os.Stat(path)
		if err == nil {
			fmt.Fprintf(hash, "%q %d %d\n", path, info.Size(), info.ModTime().UnixNano())
		}
		return err == nil
	}
	missing := &cgo.NotFoundError{Spec: spec()}
	for _, dir := range missing.Spec.Dirs {
		if path := filepath.Join(dir, soname); !add(path) {
			missing.Tried = append(missing.Tried, path+": no such file")
		}
		// The back end and the front end are packages of their own.
		for _, version := range []string{"1", "2"} {
			add(filepath.Join(dir, "libigc.so."+version))
			if add(filepath.Join(dir, "libigdfcl.so."+version)) {
				clang, _ := filepath.Glob(filepath.Join(dir, "libopencl-clang*"))
				for _, path := range clang {
					add(path)
				}
			}
		}
	}
	if len(missing.Tried) == len(missing.Spec.Dirs) {
		return "", missing
	}
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		if strings.HasPrefix(variable, "IGC_") { // these steer code generation
			fmt.Fprintf(hash, "%q\n", variable)
		}
	}
	return fmt.Sprintf("ocloc-%x", hash.Sum(nil)[:16]), nil
}
