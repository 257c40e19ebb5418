package core

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// allocation is native memory. It is freed once it has no View and the queues have finished with it.
type allocation struct {
	own.Object
	usage
	context *Context
	kind    backend.MemoryKind
	native  backend.Memory // nil if there are no bytes
	// zeroed is the clearing of new memory, which commands wait for, until it has succeeded.
	zeroed atomic.Pointer[Event]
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

// Alloc returns n uninitialised elements.
func (c *Context) Alloc(kind backend.MemoryKind, element *Type, n int) (*View, error) {
	if err := c.checkAlloc(kind, element, n); err != nil {
		return nil, err
	}
	memory := &allocation{context: c, kind: kind}
	free := func() error { return nil }
	if n > 0 {
		native, err := c.native.Alloc(kind, n*element.Size)
		if err != nil {
			return nil, fmt.Errorf("allocate %d bytes: %w", n*element.Size, err)
		}
		memory.native, free = native, native.Close
	}
	memory.Init(own.Buffer, &c.Object, free)
	memory.Gate(memory.whenUnused)
	defer memory.Drop()
	return memory.view(element, 0, n*element.Size), nil
}

// AllocZeroed returns n elements that read as zero. It does not wait for the device.
func (d *Device) AllocZeroed(kind backend.MemoryKind, element *Type, n int) (*View, error) {
	v, err := d.Context.Alloc(kind, element, n)
	switch {
	case err != nil || n == 0:
		return v, err
	case kind != backend.DeviceMemory:
		clear(v.memory.native.Bytes())
		return v, nil
	}
	zeroed, err := d.zeroing.Submit(&Command{Op: OpFill, Dst: v, Host: []byte{0}}, nil, true)
	if err != nil {
		v.Drop()
		return nil, fmt.Errorf("clear %d new bytes: %w", v.Size, err)
	}
	memory := v.memory
	memory.zeroed.Store(zeroed)
	zeroed.afterwards(func() {
		if zeroed.err == nil {
			memory.zeroed.Store(nil)
		}
	})
	return v, nil
}

func (m *allocation) view(element *Type, offset, size int) *View {
	v := &View{Element: element, Size: size, memory: m, offset: offset}
	v.Init(own.View, &m.Object, func() error {
		if v.part.native == nil {
			return nil
		}
		return v.part.native.Close()
	})
	v.Gate(func(free func() error) error {
		if v.part.native == nil {
			return free()
		}
		return m.whenUnused(free)
	})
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

// argument returns what a kernel is given for the view.
func (v *View) argument() (backend.Memory, error) {
	switch {
	case v.Size == 0:
		return nil, nil
	case v.offset == 0:
		return v.memory.native, nil
	}
	v.part.Lock()
	defer v.part.Unlock()
	if v.part.native == nil {
		part, err := v.memory.native.Part(v.offset, v.Size)
		if err != nil {
			return nil, err
		}
		v.part.native = part
	}
	return v.part.native, nil
}
