package opencl

import (
	"errors"
	"slices"
	"sync"
	"unsafe"

	"github.com/gosycl/gosycl/ocl"
)

// NVIDIA's driver 580 crashes if sub-buffers are made and released while another thread queues a command that writes
// to their buffer. There, a closed sub-buffer is kept for the next view of its region until the buffer goes,
// and neither step runs beside the queueing of such a command.

// mostRetired bounds the closed sub-buffers of one buffer.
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

// alone runs f beside no such command.
func (g *subBufferGuard) alone(f func() error) error {
	if g.on {
		g.mu.Lock()
		defer g.mu.Unlock()
	}
	return f()
}

// subBuffer returns a region of a buffer object.
func (m *memory) subBuffer(region ocl.BufferRegion) (part *memory, err error) {
	c := m.context
	err = c.guard.alone(func() (err error) {
		if i := slices.IndexFunc(m.retired, func(p *memory) bool { return p.region == region }); i >= 0 {
			part = m.retired[i]
			m.retired = slices.Delete(m.retired, i, i+1)
			return nil
		}
		part = &memory{context: c, parent: m, region: region}
		part.buffer, err = c.api.CreateSubBuffer(m.buffer, 0, ocl.BufferCreateTypeRegion, unsafe.Pointer(new(region)))
		return err
	})
	return part, err
}

// release closes a buffer object or a sub-buffer.
func (m *memory) release() error {
	c, parent := m.context, m.parent
	switch {
	case !c.guard.on, parent == nil && len(m.retired) == 0: // all its sub-buffers were closed before
		return c.api.ReleaseMemObject(m.buffer)
	case parent == nil:
		return errors.Join(c.guard.alone(func() error { return m.keepRetired(0) }), c.api.ReleaseMemObject(m.buffer))
	}
	return c.guard.alone(func() error {
		parent.retired = append(parent.retired, m)
		return parent.keepRetired(mostRetired)
	})
}

// keepRetired releases all but the latest n.
func (m *memory) keepRetired(n int) (err error) {
	excess := max(0, len(m.retired)-n)
	for _, part := range m.retired[:excess] {
		err = errors.Join(err, m.context.api.ReleaseMemObject(part.buffer))
	}
	m.retired = slices.Delete(m.retired, 0, excess)
	return err
}
