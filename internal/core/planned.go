package core

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// ErrOutsideGraph reports a planned buffer where real memory is needed.
var ErrOutsideGraph = errors.New("a graph's buffer is used outside its graph")

// Planned returns n elements of a new allocation that has no memory. Commands can be checked against it, and
// must have it replaced before they run. Nothing depends on its references, or on those of its views.
func (c *Context) Planned(element *Type, n, node int) (*View, error) {
	if err := c.checkAlloc(backend.DeviceMemory, element, n); err != nil {
		return nil, err
	}
	return c.planned(element, n*element.Size, node), nil
}

// Twin returns another planned allocation like v.
func (v *View) Twin(node int) *View { return v.memory.context.planned(v.Element, v.Size, node) }

func (c *Context) planned(element *Type, size, node int) *View {
	memory := &allocation{context: c, planned: true, node: node}
	memory.Init(own.Buffer, nil, func() error { return nil })
	memory.Uncount()
	return memory.view(element, 0, size)
}

// Planned reports whether v is of a planned allocation.
func (v *View) Planned() bool { return v.memory.planned }

// OutsideGraph returns the error for a planned view that is where it cannot be.
func (v *View) OutsideGraph() error {
	return fmt.Errorf("%w, where it is that of node %d (alloc)", ErrOutsideGraph, v.memory.node)
}

// Extent is a run of bytes. Extents can be compared, and keep no native memory alive.
type Extent struct {
	// Memory is nil for Go memory, where the bounds are addresses.
	Memory    Memory
	Low, High int
}

// Memory is the identity of an allocation.
type Memory *allocation

// Extent returns the bytes that v stands for.
func (v *View) Extent() Extent { return Extent{v.memory, v.offset, v.offset + v.Size} }

// HostExtent returns the bytes of a slice. The caller keeps the slice, so that they stay its own.
func HostExtent(slice reflect.Value) Extent {
	low := int(slice.Pointer())
	return Extent{Low: low, High: low + slice.Len()*int(slice.Type().Elem().Size())}
}

// Contains reports whether all of f lies in e.
func (e Extent) Contains(f Extent) bool {
	return e.Memory == f.Memory && e.Low <= f.Low && f.High <= e.High
}

// Part returns size bytes from an offset in v, as elements of a type. The caller has checked the bounds.
func (v *View) Part(element *Type, offset, size int) *View {
	return v.memory.view(element, v.offset+offset, size)
}
