package opencl

import (
	"errors"
	"unsafe"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ocl"
)

// mapped is a buffer object in host memory that stays mapped, which is how a driver without USM pins memory.
type mapped struct {
	context *clContext
	buffer  ocl.Mem
	// queue is for mapping and unmapping, which on any other would wait for unrelated work.
	queue ocl.CommandQueue
	bytes []byte
}

func (c *clContext) AllocMapped(size int) (backend.Memory, error) {
	m := &mapped{context: c}
	var err error
	if m.queue, err = c.api.CreateCommandQueue(c.handle, c.id, 0); err != nil {
		return nil, conditions.Name(err)
	}
	var pointer unsafe.Pointer
	if m.buffer, err = c.api.CreateBuffer(c.handle, ocl.MemReadWrite|ocl.MemAllocHostPtr, uintptr(size), nil); err == nil {
		pointer, err = c.api.EnqueueMapBuffer(m.queue, m.buffer, ocl.Blocking, ocl.MapRead|ocl.MapWrite, 0, uintptr(size), 0, nil, nil)
	}
	if err != nil {
		return nil, errors.Join(conditions.Name(err), m.Close())
	}
	m.bytes = unsafe.Slice((*byte)(pointer), size)
	return m, nil
}

func (m *mapped) Part(int, int) (backend.Memory, error) { return nil, errors.ErrUnsupported }
func (m *mapped) Bytes() []byte                         { return m.bytes }

func (m *mapped) Close() (err error) {
	api := m.context.api
	if m.bytes != nil {
		err = errors.Join(api.EnqueueUnmapMemObject(m.queue, m.buffer, unsafe.Pointer(&m.bytes[0]), 0, nil, nil), api.Finish(m.queue))
	}
	if m.buffer != 0 {
		err = errors.Join(err, api.ReleaseMemObject(m.buffer))
	}
	return conditions.Name(errors.Join(err, api.ReleaseCommandQueue(m.queue)))
}
