package cgo

import (
	"errors"
	"fmt"
)

// Func is a C function that takes and returns integers and pointers.
//
// Convert a Go pointer inside the call expression, as uintptr(unsafe.Pointer(p)): the memory then lives
// on the heap and stays alive for the call. Memory that the callee keeps must be pinned as well. Of a
// result narrower than 64 bits, only the low bits mean anything.
type Func struct {
	library *Library
	name    string
	address uintptr
}

// maxArgs covers the longest function of OpenCL and Level Zero.
const maxArgs = 16

// frame is what the trampoline reads and writes.
type frame struct {
	address uintptr
	args    [maxArgs]uintptr
	result  uintptr
}

// Available reports whether the library has the function. Calling one that it lacks returns an error
// that matches [errors.ErrUnsupported].
func (f *Func) Available() bool { return f.address != 0 }

// Name returns the function's C name.
func (f *Func) Name() string { return f.name }

// Call calls the function with up to 16 arguments. It allocates once; Call6 and Call16 do not.
//
//go:uintptrescapes
func (f *Func) Call(args ...uintptr) (uintptr, error) {
	if len(args) > maxArgs {
		return 0, fmt.Errorf("%s: %d arguments, and at most %d can be passed", f.name, len(args), maxArgs)
	}
	var c frame
	copy(c.args[:], args)
	return f.call(&c)
}

// Call6 calls a function of up to 6 arguments. Pass 0 for those that it does not take.
//
//go:uintptrescapes
func (f *Func) Call6(a1, a2, a3, a4, a5, a6 uintptr) (uintptr, error) {
	return f.call(&frame{args: [maxArgs]uintptr{a1, a2, a3, a4, a5, a6}})
}

// Call16 calls a function of up to 16 arguments. Pass 0 for those that it does not take.
//
//go:uintptrescapes
func (f *Func) Call16(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16 uintptr) (uintptr, error) {
	return f.call(&frame{args: [maxArgs]uintptr{a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16}})
}

func (f *Func) call(c *frame) (uintptr, error) {
	if f.address == 0 {
		return 0, fmt.Errorf("the library lacks %s: %w", f.name, errors.ErrUnsupported)
	}
	counted := !f.library.kept.Load()
	if counted {
		if err := f.library.handle.Acquire(); err != nil {
			return 0, fmt.Errorf("%s: %w", f.name, err)
		}
	}
	c.address = f.address
	invoke(c)
	if counted {
		f.library.handle.Done()
	}
	return c.result, nil
}
