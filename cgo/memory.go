package cgo

import (
	"fmt"
	"strings"
	"unsafe"
)

// CString returns s as a NUL-terminated string in Go memory. A NUL inside s is an error, since C would
// silently drop the rest.
func CString(s string) (*byte, error) {
	if i := strings.IndexByte(s, 0); i >= 0 {
		return nil, fmt.Errorf("text holds a NUL byte at offset %d", i)
	}
	return &append([]byte(s), 0)[0], nil
}

// GoString copies a NUL-terminated string. Nil gives "".
func GoString(p *byte) string {
	if p == nil {
		return ""
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

// Pointer turns an address that C returned into a pointer. It must not be the address of Go memory.
func Pointer(address uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}
