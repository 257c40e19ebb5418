package core

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/internal/own"
)

// Type is what a device needs to know of a Go type.
type Type struct {
	Go   reflect.Type
	Size int
	// Scalar is the one kind of number that the type is made of, Lanes times. It is zero for a mixture.
	Scalar abi.Scalar
	Lanes  int
	// reference is the first thing in the type that points into Go memory, or nil.
	reference reflect.Type
	isBuffer  bool
}

var types sync.Map // reflect.Type to *Type

// TypeOf describes t. Reflection runs once for each type.
func TypeOf(t reflect.Type) *Type {
	if known, ok := types.Load(t); ok {
		return known.(*Type)
	}
	d := &Type{Go: t, Size: int(t.Size()), isBuffer: t.ConvertibleTo(reflect.TypeFor[*own.Ref[View]]())}
	scalars := map[abi.Scalar]bool{}
	d.walk(t, scalars)
	if len(scalars) == 1 {
		for d.Scalar = range scalars {
			d.Lanes = d.Size / d.Scalar.Size
		}
	}
	known, _ := types.LoadOrStore(t, d)
	return known.(*Type)
}

func (d *Type) walk(t reflect.Type, scalars map[abi.Scalar]bool) {
	size := int(t.Size())
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		d.walk(t.Elem(), scalars)
	case kind == reflect.Struct:
		for field := range t.Fields() {
			d.walk(field.Type, scalars)
		}
	case kind == reflect.Float32 || kind == reflect.Float64:
		scalars[abi.Scalar{Float: true, Size: size}] = true
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		scalars[abi.Scalar{Float: true, Size: size / 2}] = true
	case kind >= reflect.Bool && kind <= reflect.Uintptr:
		scalars[abi.Scalar{Size: size}] = true
	case d.reference == nil:
		d.reference = t
	}
}

// checkPlain refuses a type whose bytes mean nothing on a device.
func (d *Type) checkPlain() error {
	switch d.reference {
	case nil:
		return nil
	case d.Go:
		return fmt.Errorf("%v points into Go memory, which a device cannot use", d.Go)
	}
	return fmt.Errorf("%v holds a Go pointer (%v), which a device cannot use", d.Go, d.reference)
}

func (d *Type) checkElement() error {
	if d.Size == 0 {
		return fmt.Errorf("%v has no bytes", d.Go)
	}
	return d.checkPlain()
}

// The functions below are the one place where Go values are viewed as bytes.

// Bytes returns the memory of a slice.
func Bytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// Elements is the inverse of Bytes. T has a size, and b is aligned for it.
func Elements[T any](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(*new(T))))
}

// BufferOf returns the reference that a *sycl.Buffer of any element type is, and whether value is one.
func BufferOf(value any) (*own.Ref[View], bool) {
	if value == nil || !TypeOf(reflect.TypeOf(value)).isBuffer {
		return nil, false
	}
	return bufferRef(&value), true
}

// payload returns the data word of an interface. Going through reflect.Value or a method call instead would
// make the compiler move every launch's arguments to the heap.
func payload(value *any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(value))[1] }

// plainBytes returns the bytes of a value whose type has passed checkPlain.
func plainBytes(value *any, t *Type) []byte { return unsafe.Slice((*byte)(payload(value)), t.Size) }

// bufferRef returns a value whose type isBuffer.
func bufferRef(value *any) *own.Ref[View] { return (*own.Ref[View])(payload(value)) }
