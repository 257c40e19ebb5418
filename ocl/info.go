package ocl

import (
	"bytes"
	"fmt"
	"unsafe"
)

// Query is the form of the Get*Info methods, such as [API.GetDeviceInfo].
type Query[Object, Name any] = func(object Object, name Name, size uintptr, value unsafe.Pointer, sizeRet *uintptr) error

// For turns a query that takes a second argument, such as [API.GetProgramBuildInfo] with its device or
// [API.GetKernelArgInfo] with its index, into a Query.
func For[Object, Second, Name any](query func(Object, Second, Name, uintptr, unsafe.Pointer, *uintptr) error, second Second) Query[Object, Name] {
	return func(object Object, name Name, size uintptr, value unsafe.Pointer, sizeRet *uintptr) error {
		return query(object, second, name, size, value, sizeRet)
	}
}

// Info returns a property of fixed size. A T of another size is an error.
func Info[T, Object, Name any](query Query[Object, Name], object Object, name Name) (T, error) {
	var out struct {
		value T
		size  uintptr
	}
	want := unsafe.Sizeof(out.value)
	err := query(object, name, want, unsafe.Pointer(&out.value), &out.size)
	if err == nil && out.size != want {
		err = fmt.Errorf("property %#x has %d bytes, and %T has %d: %w", any(name), out.size, out.value, want, ErrInvalidValue)
	}
	return out.value, err
}

// EventStatus returns how a command stands: Complete, a state before that, or the error that it ended with. Unlike
// [Info] it allocates nothing, so it suits a loop that polls.
func (a *API) EventStatus(event Event) (Code, error) {
	status := borrowCode()
	err := a.GetEventInfo(event, EventCommandExecutionStatus, unsafe.Sizeof(*status), unsafe.Pointer(status), nil)
	return Code(returnCode(status)), err
}

// InfoSlice returns a property that is an array.
func InfoSlice[T, Object, Name any](query Query[Object, Name], object Object, name Name) ([]T, error) {
	var size uintptr
	if err := query(object, name, 0, nil, &size); err != nil || size == 0 {
		return nil, err
	}
	var element T
	if each := unsafe.Sizeof(element); each == 0 || size%each != 0 {
		return nil, fmt.Errorf("property %#x has %d bytes, and is no array of %T: %w", any(name), size, element, ErrInvalidValue)
	}
	values := make([]T, size/unsafe.Sizeof(element))
	if err := query(object, name, size, unsafe.Pointer(&values[0]), nil); err != nil {
		return nil, err
	}
	return values, nil
}

// InfoString returns a property that is text.
func InfoString[Object, Name any](query Query[Object, Name], object Object, name Name) (string, error) {
	text, err := InfoSlice[byte](query, object, name)
	text, _, _ = bytes.Cut(text, []byte{0})
	return string(text), err
}
