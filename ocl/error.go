package ocl

import (
	"fmt"
	"sync"

	"github.com/gosycl/gosycl/cgo"
)

// Code is an OpenCL status. A failed call's error wraps one, for errors.Is and errors.As.
type Code int32

// Error returns the code's C name.
func (c Code) Error() string {
	if name, ok := codeNames[c]; ok {
		return name
	}
	return fmt.Sprintf("OpenCL error %d", int32(c))
}

// check returns what turns the outcome of a call of f into an error. It is inlined, and allocates nothing.
func check(f *cgo.Func) func(status uintptr, err error) error {
	return func(status uintptr, err error) error {
		if err != nil || Code(status) == Success {
			return err
		}
		return fmt.Errorf("%s: %w", f.Name(), Code(status))
	}
}

// codes holds the places for errcode_ret, each of which would otherwise be an allocation.
var codes = sync.Pool{New: func() any { return new(Code) }}

func borrowCode() *Code { return codes.Get().(*Code) }

func returnCode(code *Code) uintptr {
	status := uintptr(*code)
	*code = Success
	codes.Put(code)
	return status
}
