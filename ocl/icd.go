package ocl

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
)

// unregistered returns the platforms of the drivers that the loader may not know. Its functions serve them
// all the same, since every object starts with a pointer to its driver's dispatch table.
var unregistered = sync.OnceValue(func() (platforms []Platform) {
	var loaded []string
	for _, file := range driverFiles() {
		// A second copy of a driver would be linked to the first one's libraries.
		if slices.Contains(loaded, filepath.Base(file)) {
			continue
		}
		found, err := driverPlatforms(file)
		if err != nil {
			slog.Debug("OpenCL driver not loaded", "file", file, "error", err)
			continue
		}
		loaded, platforms = append(loaded, filepath.Base(file)), append(platforms, found...)
	}
	return platforms
})

func driverFiles() (files []string) {
	for _, prefix := range cgo.Prefixes() {
		vendors := filepath.Join(prefix, "etc", "OpenCL", "vendors")
		entries, _ := os.ReadDir(vendors) // most prefixes have none
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".icd" {
				continue
			}
			text, _ := os.ReadFile(filepath.Join(vendors, entry.Name()))
			line, _, _ := strings.Cut(strings.TrimPrefix(string(text), "\ufeff"), "\n")
			if file := strings.TrimSpace(line); filepath.IsAbs(file) {
				files = append(files, file)
			} else if file != "" {
				files = append(files, filepath.Join(prefix, "lib", file), file)
			}
		}
		files = append(files, filepath.Join(prefix, "lib", "libintelocl.so"))
	}
	return append(files, "libnvidia-opencl.so.1")
}

// driverPlatforms loads a driver as the loader would, by cl_khr_icd.
func driverPlatforms(file string) ([]Platform, error) {
	const entry = "clIcdGetPlatformIDsKHR"
	var lookUp cgo.Func
	driver, err := cgo.Open(cgo.Spec{Sonames: []string{file}, Resident: true}, cgo.Symbol{Name: "clGetExtensionFunctionAddress", Func: &lookUp})
	if err != nil {
		return nil, err
	}
	defer driver.Close()
	var address uintptr
	cgo.GuardSignals(func() { address, err = lookUp.Call(uintptr(unsafe.Pointer(unsafe.StringData(entry + "\x00")))) })
	if err != nil {
		return nil, err
	}
	f := driver.FuncAt(entry, address)
	return list(func(n uint32, platforms *Platform, count *uint32) error {
		return check(&f)(f.Call(uintptr(n), uintptr(unsafe.Pointer(platforms)), uintptr(unsafe.Pointer(count))))
	}, ErrPlatformNotFoundKHR)
}

// dispatch returns the function that creates a context with these properties. ocl-icd 2.3 refuses a
// CL_CONTEXT_PLATFORM that it did not load itself, so such a platform is called through its dispatch table.
func (a *API) dispatch(loader *cgo.Func, slot int, properties *ContextProperties) *cgo.Func {
	type pair struct{ name, value ContextProperties }
	for p := unsafe.Pointer(properties); p != nil && *(*ContextProperties)(p) != 0; p = unsafe.Add(p, unsafe.Sizeof(pair{})) {
		platform := Platform((*pair)(p).value)
		if (*pair)(p).name == ContextPlatform && os.Getenv("OCL_ICD_VENDORS") == "" && slices.Contains(unregistered(), platform) {
			table := *(**uintptr)(cgo.Pointer(uintptr(platform)))
			f := a.library.FuncAt(loader.Name(), unsafe.Slice(table, slot+1)[slot])
			return &f
		}
	}
	return loader
}
