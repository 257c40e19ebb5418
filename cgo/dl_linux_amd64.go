package cgo

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

const (
	rtldNoDelete  = 0x1000
	rtldDiLinkmap = 2
)

// The thread is locked round each call that can fail, because dlerror's text is the thread's.

func dlopen(path string, resident bool) (uintptr, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	mode := purego.RTLD_NOW | purego.RTLD_LOCAL
	if resident {
		mode |= rtldNoDelete
	}
	native, err := purego.Dlopen(path, mode)
	if err != nil {
		return 0, errors.New(strings.TrimPrefix(err.Error(), path+": "))
	}
	return native, nil
}

func dlclose(native uintptr) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlclose(native)
}

// dlsym returns 0 for a symbol that is missing.
func dlsym(native uintptr, name string) uintptr {
	address, _ := purego.Dlsym(native, name)
	return address
}

var (
	dlinfo = sync.OnceValue(func() uintptr { return dlsym(purego.RTLD_DEFAULT, "dlinfo") })
	dladdr = sync.OnceValue(func() uintptr { return dlsym(purego.RTLD_DEFAULT, "dladdr") })
)

// loadedPath returns the file behind a handle of dlopen.
func loadedPath(native uintptr) string {
	var linkMap *struct {
		_    uintptr
		name *byte
	}
	if r, _, _ := purego.SyscallN(dlinfo(), native, rtldDiLinkmap, uintptr(unsafe.Pointer(&linkMap))); int32(r) != 0 {
		return ""
	}
	return GoString(linkMap.name)
}

// libraryAt returns the file that holds an address, or "".
func libraryAt(address uintptr) string {
	var info struct {
		file *byte
		_    [3]uintptr
	}
	if r, _, _ := purego.SyscallN(dladdr(), address, uintptr(unsafe.Pointer(&info))); int32(r) == 0 {
		return ""
	}
	return GoString(info.file)
}
