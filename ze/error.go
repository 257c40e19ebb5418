package ze

import (
	"errors"
	"fmt"

	"github.com/gosycl/gosycl/cgo"
)

// Code is a ze_result_t. A failed call's error wraps one, for errors.Is and errors.As.
type Code uint32

// Error returns the code's C name.
func (c Code) Error() string {
	if name, ok := codeNames[c]; ok {
		return name
	}
	return fmt.Sprintf("Level Zero error %#x", uint32(c))
}

// Is makes ErrUnsupportedFeature match [errors.ErrUnsupported], as a function that the loader lacks does.
func (c Code) Is(target error) bool {
	return c == ErrUnsupportedFeature && target == errors.ErrUnsupported
}

// check returns what turns the outcome of a call of f into an error. It is inlined, and allocates nothing.
func check(f *cgo.Func) func(status uintptr, err error) error {
	return func(status uintptr, err error) error {
		switch code := Code(status); {
		case err != nil || code == Success:
			return err
		case code == ErrNotReady:
			return ErrNotReady // bare, because polling must not allocate
		default:
			return fmt.Errorf("%s: %w", f.Name(), code)
		}
	}
}
