package opencl

import (
	"errors"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/ocl"
)

// memory is a USM pointer on a device that has USM, and a buffer object on any other. See also wrapsUSM.
type memory struct {
	context *clContext
	pointer unsafe.Pointer
	size    int
	shared  bool
	// borrowed marks a pointer into another memory.
	borrowed bool
	buffer   ocl.Mem
	subBuffers
}

func (c *clContext) Alloc(kind backend.MemoryKind, size int) (backend.Memory, error) {
	m := &memory{context: c, size: size}
	var alignment uint32 // the driver's choice
	if c.wrapsUSM {
		alignment = uint32(c.info.Alignment) // or the buffer object would be a copy
	}
	var err error
	switch {
	case c.usm == nil:
		m.buffer, err = c.api.CreateBuffer(c.handle, ocl.MemReadWrite, uintptr(size), nil)
	case kind == backend.HostMemory:
		m.pointer, err = c.usm.HostMemAllocINTEL(c.handle, nil, uintptr(size), alignment)
	case kind == backend.SharedMemory:
		// Intel's GPU driver may install its handler for migrations here.
		cgo.GuardSignals(func() { m.pointer, err = c.usm.SharedMemAllocINTEL(c.handle, c.id, nil, uintptr(size), alignment) })
	default:
		m.pointer, err = c.usm.DeviceMemAllocINTEL(c.handle, c.id, nil, uintptr(size), alignment)
	}
	if err != nil {
		return nil, conditions.Name(err)
	}
	switch {
	case c.wrapsUSM:
		m.buffer, err = c.api.CreateBuffer(c.handle, ocl.MemReadWrite|ocl.MemUseHostPtr, uintptr(size), m.pointer)
	case c.guard.on:
		err = m.place()
	}
	if err != nil {
		own.Log(m.Close())
		return nil, conditions.Name(err)
	}
	if m.shared = kind == backend.SharedMemory; m.shared {
		c.shared.Add(1)
	}
	return m, nil
}

func (m *memory) Part(offset, size int) (backend.Memory, error) {
	if m.pointer != nil {
		return &memory{context: m.context, size: size, pointer: unsafe.Add(m.pointer, offset), borrowed: true}, nil
	}
	part, err := m.subBuffer(ocl.BufferRegion{Origin: uintptr(offset), Size: uintptr(size)})
	if err != nil {
		return nil, conditions.Name(err)
	}
	return part, nil
}

func (m *memory) Bytes() []byte { return unsafe.Slice((*byte)(m.pointer), m.size) }

func (m *memory) Close() error {
	if m.shared {
		m.context.shared.Add(-1)
	}
	var err error
	if m.buffer != 0 {
		err = m.release()
	}
	if m.pointer != nil && !m.borrowed {
		err = errors.Join(err, m.context.usm.MemFreeINTEL(m.context.handle, m.pointer))
	}
	return conditions.Name(err)
}

// byPointer reports whether copies and fills take USM pointers, not buffer objects.
func (d *device) byPointer() bool { return d.usm != nil && !d.wrapsUSM }

func address(s backend.Span) unsafe.Pointer { return unsafe.Add(s.Memory.(*memory).pointer, s.Offset) }
func buffer(s backend.Span) ocl.Mem         { return s.Memory.(*memory).buffer }
