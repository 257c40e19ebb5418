package sycl

import (
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
)

// Pinned is a slice in host memory that a device copies to and from at the full speed of its bus, with no work
// for the processor. Kernels cannot use it; for that, see [Host].
type Pinned[T any] own.Ref[core.View]

// AllocPinned returns n elements, all zero. Pinning is slow, so keep the result for many transfers.
func AllocPinned[T any](d *Device, n int) (*Pinned[T], error) {
	b, err := Alloc[T](d, n, AllocOption{kind: backend.PinnedMemory})
	return (*Pinned[T])(b), err
}

// Len returns the number of elements. It works after Close too.
func (p *Pinned[T]) Len() int { return (*Buffer[T])(p).Len() }

// Access calls f with the slice and returns its error. f may give the slice, or a part of it, to [Write], [Read],
// [WriteAsync] and [ReadAsync], and must not keep it otherwise. Whoever calls Close, the memory stays until f
// has returned and those transfers have ended.
func (p *Pinned[T]) Access(f func(elements []T) error) (err error) {
	if closed := (*Buffer[T])(p).Access(func(elements []T) { err = f(elements) }); closed != nil {
		return closed
	}
	return err
}

// Close releases the memory.
func (p *Pinned[T]) Close() error { return (*Buffer[T])(p).Close() }
