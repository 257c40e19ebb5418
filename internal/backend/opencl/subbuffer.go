package opencl

import (
	"errors"
	"slices"
	"sync"
	"unsafe"

	"github.com/gosycl/gosycl/ocl"
)

// NVIDIA's driver 580 crashes when it releases sub-buffers that overlapped, and also if they are made and released
// while another thread queues a command that writes to their buffer. Its SVM is no way out: that pins as much host
// memory again. But a kernel gets only an address from a sub-buffer. So there each buffer is put on the device whole
// when it is made, each sub-buffer is one byte long, all the views that start at that byte share it, and it is made
// and released beside no such command.

// mostRetired bounds the sub-buffers of one buffer that are kept without a view.
const mostRetired = 256

// subBufferGuard does nothing unless it is on.
type subBufferGuard struct {
	on bool
	mu sync.RWMutex
}

// enter and leave go round the queueing of a command that writes.
func (g *subBufferGuard) enter() {
	if g.on {
		g.mu.RLock()
	}
}

func (g *subBufferGuard) leave() {
	if g.on {
		g.mu.RUnlock()
	}
}

// subBuffers is the state of a buffer object or sub-buffer under the guard, which protects it.
type subBuffers struct {
	// byOrigin has a buffer's sub-buffers, and retired those without a view, oldest first.
	byOrigin map[uintptr]*memory
	retired  []*memory

	parent *memory
	origin uintptr
	views  int
}

// place puts a new buffer object on the device. Left to its first use, that would overwrite all that kernels had
// written beyond a sub-buffer's byte.
func (m *memory) place() error {
	c := m.context
	q, err := c.api.CreateCommandQueue(c.handle, c.id, 0)
	if err != nil {
		return err
	}
	if err = c.api.EnqueueMigrateMemObjects(q, 1, &m.buffer, ocl.MigrateMemObjectContentUndefined, 0, nil, nil); err == nil {
		err = c.api.Finish(q)
	}
	return errors.Join(err, c.api.ReleaseCommandQueue(q))
}

// subBuffer returns a region of a buffer object.
func (m *memory) subBuffer(region ocl.BufferRegion) (*memory, error) {
	c := m.context
	create := func() (*memory, error) {
		handle, err := c.api.CreateSubBuffer(m.buffer, 0, ocl.BufferCreateTypeRegion, unsafe.Pointer(&region))
		return &memory{context: c, buffer: handle}, err
	}
	if !c.guard.on {
		return create()
	}
	c.guard.mu.Lock()
	defer c.guard.mu.Unlock()
	part := m.byOrigin[region.Origin]
	if part == nil {
		region.Size = 1
		var err error
		if part, err = create(); err != nil {
			return nil, err
		}
		if m.byOrigin == nil {
			m.byOrigin = map[uintptr]*memory{}
		}
		part.parent, part.origin, m.byOrigin[region.Origin] = m, region.Origin, part
	} else if part.views == 0 {
		m.retired = slices.DeleteFunc(m.retired, func(p *memory) bool { return p == part })
	}
	part.views++
	return part, nil
}

// release closes a buffer object or a sub-buffer.
func (m *memory) release() error {
	c, parent := m.context, m.parent
	if parent == nil && m.byOrigin == nil { // a buffer is closed after its views, so nobody is changing that
		return c.api.ReleaseMemObject(m.buffer)
	}
	c.guard.mu.Lock()
	if parent == nil {
		err := m.keepRetired(0)
		c.guard.mu.Unlock() // freeing the memory waits for the device
		return errors.Join(err, c.api.ReleaseMemObject(m.buffer))
	}
	defer c.guard.mu.Unlock()
	if m.views--; m.views == 0 {
		parent.retired = append(parent.retired, m)
	}
	return parent.keepRetired(mostRetired)
}

// keepRetired releases all but the latest n.
func (m *memory) keepRetired(n int) (err error) {
	excess := max(0, len(m.retired)-n)
	for _, part := range m.retired[:excess] {
		delete(m.byOrigin, part.origin)
		err = errors.Join(err, m.context.api.ReleaseMemObject(part.buffer))
	}
	m.retired = slices.Delete(m.retired, 0, excess)
	return err
}
