package sycl

import (
	"reflect"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
)

// Buffer is memory that kernels can use, holding elements of type T. T is a number, or an array or struct
// of numbers; it holds no Go pointer.
type Buffer[T any] own.Ref[core.View]

// AllocOption configures an allocation. Without one, the memory is the device's.
type AllocOption struct {
	kind          backend.MemoryKind
	uninitialized bool
}

// Host allocates pinned host memory, which the device reaches over its bus. It needs DeviceInfo.HostMemory.
func Host() AllocOption { return AllocOption{kind: backend.HostMemory} }

// Shared allocates memory that moves to whichever side uses it. It needs DeviceInfo.SharedMemory.
func Shared() AllocOption { return AllocOption{kind: backend.SharedMemory} }

// Uninitialized skips the clearing, for a buffer that a kernel overwrites. Until then it may hold the data of
// any buffer that has been closed.
func Uninitialized() AllocOption { return AllocOption{uninitialized: true} }

// Alloc returns a buffer of n elements, all zero. Device memory comes from the device's pool, and is cleared on
// the queue that first uses it. Alloc does not wait for the device, unless that has run out of memory.
func Alloc[T any](d *Device, n int, options ...AllocOption) (*Buffer[T], error) {
	device, err := acquire("device", d.ref())
	if err != nil {
		return nil, err
	}
	defer device.Drop()
	kind, zeroed := backend.DeviceMemory, true
	for _, option := range options {
		if option.uninitialized {
			zeroed = false
		} else {
			kind = option.kind
		}
	}
	return newBuffer[T](device.Context.AllocPooled(kind, elementOf[T](), n, zeroed))
}

func elementOf[T any]() *core.Type { return core.TypeOf(reflect.TypeFor[T]()) }

func newBuffer[T any](v *core.View, err error) (*Buffer[T], error) {
	if err != nil {
		return nil, err
	}
	return (*Buffer[T])(own.NewRef(&v.Object, v)), nil
}

// Len returns the number of elements. It works after Close too.
func (b *Buffer[T]) Len() int { return b.ref().Peek().Len() }

// View returns the elements from low up to high, as b[low:high] would. The view shares b's memory, keeps it
// alive, and needs a Close of its own.
//
// Any view can be copied and filled. To be passed to a kernel, it must start at a multiple of
// DeviceInfo.ViewAlignment bytes.
func (b *Buffer[T]) View(low, high int) (*Buffer[T], error) {
	v, err := acquire("buffer", b.ref())
	if err != nil {
		return nil, err
	}
	defer v.Drop()
	return newBuffer[T](v.Slice(low, high))
}

// As returns a view of all of b's bytes as elements of type U.
func As[U, T any](b *Buffer[T]) (*Buffer[U], error) {
	v, err := acquire("buffer", b.ref())
	if err != nil {
		return nil, err
	}
	defer v.Drop()
	return newBuffer[U](v.As(elementOf[U]()))
}

// Access calls f with the elements of a [Host] or [Shared] buffer, in place. The memory stays valid until f
// returns, and f must not keep the slice. Wait first for the commands that use the buffer.
func (b *Buffer[T]) Access(f func(elements []T)) error {
	v, err := acquire("buffer", b.ref())
	if err != nil {
		return err
	}
	defer v.Drop()
	bytes, err := v.Bytes()
	if err == nil {
		f(core.Elements[T](bytes))
	}
	return err
}

// Close releases the buffer. The memory goes back to the pool once its views are closed too, and the queued
// commands that use it still run.
func (b *Buffer[T]) Close() error { return b.ref().Close() }

func (b *Buffer[T]) ref() *own.Ref[core.View] { return (*own.Ref[core.View])(b) }
