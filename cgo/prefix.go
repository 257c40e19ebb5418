package cgo

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// SetupDir returns the folder that `make setup` installs into: gosycl under XDG_DATA_HOME. It is empty
// for a user without a home.
func SetupDir() string {
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "gosycl")
	}
	if home, err := os.UserHomeDir(); err == nil && filepath.IsAbs(home) {
		return filepath.Join(home, ".local", "share", "gosycl")
	}
	return ""
}

// Prefixes returns the folders that may hold Intel's libraries under lib/, best first: GOSYCL_PREFIX if
// it is set; otherwise what `make setup` installed, ONEAPI_ROOT, CONDA_PREFIX and the standard place of
// oneAPI. A oneAPI root stands for its latest compiler. Relative paths are left out.
func Prefixes() []string {
	roots := []string{os.Getenv("GOSYCL_PREFIX")}
	if roots[0] == "" {
		roots = []string{filepath.Join(SetupDir(), "oneapi"), os.Getenv("ONEAPI_ROOT"), os.Getenv("CONDA_PREFIX"), "/opt/intel/oneapi"}
	}
	var prefixes []string
	for _, root := range roots {
		if !filepath.IsAbs(root) {
			continue
		}
		compiler := filepath.Join(root, "compiler", "latest")
		if _, err := os.Stat(compiler); err == nil {
			root = compiler
		}
		if root = filepath.Clean(root); !slices.Contains(prefixes, root) {
			prefixes = append(prefixes, root)
		}
	}
	return prefixes
}

// PrefixDirs returns the library folder of each of Prefixes, for a Spec's Dirs.
func PrefixDirs() []string {
	dirs := Prefixes()
	for i, prefix := range dirs {
		dirs[i] = filepath.Join(prefix, "lib")
	}
	return dirs
}

// preloadCXX loads the newest libstdc++ before anything that needs one. A process gets only the first that
// is loaded, and with Debian 12's, conda-forge's Intel CPU runtime fails to load without a word.
var preloadCXX = sync.OnceFunc(func() {
	const stem = "libstdc++.so.6.0."
	newest := func(dirs ...string) (path string, version int) {
		for _, dir := range dirs {
			file, _ := filepath.EvalSymlinks(filepath.Join(dir, "libstdc++.so.6"))
			if v, err := strconv.Atoi(strings.TrimPrefix(filepath.Base(file), stem)); err == nil && v > version {
				path, version = file, v
			}
		}
		return path, version
	}
	_, system := newest("/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib")
	if path, version := newest(PrefixDirs()...); version > system {
		_, _ = dlopen(path, true) // if it does not load, the system's may still serve
	}
})
