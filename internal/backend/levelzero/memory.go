package levelzero

import (
	"errors"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ze"
)

// alignment is the size of the longest vector.
const alignment = 128

type memory struct {
	// owner is nil for a pointer into another memory.
	owner   *zeContext
	kind    backend.MemoryKind
	pointer unsafe.Pointer
	size    int
}

var (
	onDevice = &ze.DeviceMemAllocDesc{Stype: ze.StructureTypeDeviceMemAllocDesc}
	onHost   = &ze.HostMemAllocDesc{Stype: ze.StructureTypeHostMemAllocDesc}
)

func (c *zeContext) Alloc(kind backend.MemoryKind, size int) (backend.Memory, error) {
	m := &memory{owner: c, kind: kind, size: size}
	var err error
	switch kind {
	case backend.HostMemory:
		err = c.api.MemAllocHost(c.context, onHost, uintptr(size), alignment, &m.pointer)
	case backend.SharedMemory:
		cgo.GuardSignals(func() {
			err = c.api.MemAllocShared(c.context, onDevice, onHost, uintptr(size), alignment, c.id, &m.pointer)
		})
	default:
		err = c.api.MemAllocDevice(c.context, onDevice, uintptr(size), alignment, c.id, &m.pointer)
	}
	if err != nil {
		return nil, conditions.Name(err)
	}
	if kind == backend.SharedMemory {
		// Were it resident, Intel's driver would take it from the host at every launch, whatever the arguments.
		c.shared.Add(1)
		return m, nil
	}

	// The driver allocates lazily. This finds a lack of memory now, and lets kernels follow stored pointers.
	err = c.api.ContextMakeMemoryResident(c.context, c.id, m.pointer, uintptr(size))
	// Intel's driver 22.43 answers ErrUninitialized where it has no means to, as in its capture mode.
	if err != nil && !errors.Is(err, ze.ErrUninitialized) && !errors.Is(err, errors.ErrUnsupported) {
		return nil, errors.Join(conditions.Name(err), m.Close())
	}
	return m, nil
}

func (m *memory) Part(offset, size int) (backend.Memory, error) {
	return &memory{pointer: unsafe.Add(m.pointer, offset), size: size}, nil
}

func (m *memory) Bytes() []byte { return unsafe.Slice((*byte)(m.pointer), m.size) }

func (m *memory) Close() error {
	if m.owner == nil {
		return nil
	}
	if m.kind == backend.SharedMemory {
		m.owner.shared.Add(-1)
	}
	return released(m.owner.api.MemFree(m.owner.context, m.pointer))
}

func address(s backend.Span) unsafe.Pointer { return unsafe.Add(s.Memory.(*memory).pointer, s.Offset) }
