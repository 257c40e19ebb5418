package core

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// allocation is a buffer's memory. It gives up its block once it has no View.
type allocation struct {
	own.Object
	usage
	freshness
	*block  // nil if there are no bytes
	context *Context
	kind    backend.MemoryKind
	// length is the bytes that were asked for.
	length int
	// planned marks a graph's allocation, which stands for bytes that each executable places in its arenas.
	planned bool
	// node is the number of a planned allocation's alloc node.
	node int
}

// View is a run of elements in an allocation.
type View struct {
	own.Object
	Element *Type
	// Size is in bytes.
	Size   int
	memory *allocation
	offset int

	// part is what kernels are given for a view that starts inside its allocation. It is made on first use.
	part struct {
		sync.Mutex
		native backend.Memory
	}
}

func (c *Context) checkAlloc(kind backend.MemoryKind, element *Type, n int) error {
	if err := element.checkElement(); err != nil {
		return err
	}
	switch {
	case n < 0:
		return fmt.Errorf("negative length %d", n)
	case n > math.MaxInt/element.Size || int64(n*element.Size) > c.Info.MaxAllocation:
		return fmt.Errorf("%d elements of %d bytes exceed the device's largest allocation of %d bytes: %w",
			n, element.Size, c.Info.MaxAllocation, backend.ErrOutOfDeviceMemory)
	case kind == backend.HostMemory && !c.Info.HostMemory, kind == backend.SharedMemory && !c.Info.SharedMemory:
		return fmt.Errorf("%s has no unified shared memory of this kind: %w", c.Info.Name, errors.ErrUnsupported)
	}
	return nil
}

// Alloc returns n uninitialised elements, in a driver's allocation of just that size.
func (c *Context) Alloc(kind backend.MemoryKind, element *Type, n int) (*View, error) {
	return c.allocate(kind, element, n, false, false)
}

// AllocPooled returns n elements, of which those in device memory come from the pool. It does not wait for the
// device, unless that has run out of memory.
func (c *Context) AllocPooled(kind backend.MemoryKind, element *Type, n int, zeroed bool) (*View, error) {
	return c.allocate(kind, element, n, kind == backend.DeviceMemory, zeroed)
}

func (c *Context) allocate(kind backend.MemoryKind, element *Type, n int, pooled, zeroed bool) (*View, error) {
	if err := c.checkAlloc(kind, element, n); err != nil {
		return nil, err
	}
	m := &allocation{context: c, kind: kind, length: n * element.Size}
	if n > 0 {
		if err := m.obtain(pooled); err != nil {
			return nil, fmt.Errorf("allocate %d bytes: %w", m.length, err)
		}
		m.zeroed = zeroed
		m.fresh.Store(pooled)
		if kind != backend.DeviceMemory {
			m.publish()
			if zeroed {
				clear(m.native.Bytes())
			}
		}
	}
	m.Init(own.Buffer, &c.Object, func() error { return m.giveUp(pooled) })
	defer m.Drop()
	return m.view(element, 0, m.length), nil
}

func (m *allocation) obtain(pooled bool) error {
	c, size := m.context, m.length
	if pooled {
		if m.block, size = c.pool.reserve(size, c.Info.MaxAllocation); m.block != nil {
			return nil
		}
	}
	ask := func() (err error) {
		m.block, err = c.newBlock(m.kind, size)
		return err
	}
	err := c.retry(context.Background(), true, ask)
	if err != nil && size > m.length && exhausted(err) {
		size = m.length // rounding up must not be what it fails for
		return ask()
	}
	return err
}

func (m *allocation) giveUp(pooled bool) error {
	if m.block == nil {
		return nil
	}
	m.busy = m.marks(m.busy)
	if m.kind != backend.DeviceMemory {
		m.withdraw()
	}
	if pooled {
		return m.context.pool.put(m.block)
	}
	return m.discard()
}

func (m *allocation) view(element *Type, offset, size int) *View {
	v := &View{Element: element, Size: size, memory: m, offset: offset}
	if size < m.length {
		m.sliced.Store(true)
	}
	v.Init(own.View, &m.Object, func() error {
		if v.part.native == nil {
			return nil
		}
		return v.part.native.Close()
	})
	if offset != 0 {
		v.Gate(func(free func() error) error {
			if v.part.native == nil {
				return free()
			}
			return m.whenUnused(free)
		})
	}
	if m.planned {
		v.Uncount()
	}
	return v
}

// Len returns the number of elements.
func (v *View) Len() int {
	if v.Size == 0 {
		return 0
	}
	return v.Size / v.Element.Size
}

// Slice returns the elements from low up to high.
func (v *View) Slice(low, high int) (*View, error) {
	if low < 0 || low > high || high > v.Len() {
		return nil, fmt.Errorf("view [%d:%d] is outside a buffer of length %d", low, high, v.Len())
	}
	return v.memory.view(v.Element, v.offset+low*v.Element.Size, (high-low)*v.Element.Size), nil
}

// As returns the same bytes as elements of another type.
func (v *View) As(element *Type) (*View, error) {
	if err := element.checkElement(); err != nil {
		return nil, err
	}
	if v.Size%element.Size != 0 || v.offset%element.Go.Align() != 0 {
		return nil, fmt.Errorf("%d bytes at offset %d are not whole, aligned elements of %v", v.Size, v.offset, element.Go)
	}
	return v.memory.view(element, v.offset, v.Size), nil
}

// Bytes returns host or shared memory as the host sees it.
func (v *View) Bytes() ([]byte, error) {
	switch {
	case v.memory.planned:
		return nil, v.OutsideGraph()
	case v.memory.kind == backend.DeviceMemory:
		return nil, fmt.Errorf("the host cannot reach device memory; allocate host or shared memory: %w", errors.ErrUnsupported)
	case v.Size == 0:
		return nil, nil
	}
	return v.memory.native.Bytes()[v.offset:][:v.Size:v.Size], nil
}

func (v *View) span() backend.Span {
	return backend.Span{Memory: v.memory.native, Offset: v.offset, Size: v.Size}
}

func (v *View) overlaps(w *View) bool {
	return v.memory == w.memory && v.offset < w.offset+w.Size && w.offset < v.offset+v.Size
}

// argument returns what a kernel is given for the view. Only generated kernels take one with slack, and skip that.
func (v *View) argument() (backend.Memory, error) {
	switch {
	case v.Size == 0:
		return nil, nil
	case v.offset == v.slack():
		return v.memory.native, nil
	}
	v.part.Lock()
	defer v.part.Unlock()
	if v.part.native == nil {
		part, err := v.memory.native.Part(v.offset-v.slack(), v.Size+v.slack())
		if err != nil {
			return nil, err
		}
		v.part.native = part
	}
	return v.part.native, nil
}
