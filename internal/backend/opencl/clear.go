package opencl

import (
	"bytes"
	"errors"
	"log/slog"
	"sync"
	"unsafe"

	"github.com/gosycl/gosycl/internal/backend"
)

const clearSource = `kernel void clear(global uint4 *x, ulong n) {
	if (get_global_id(0) < n) x[get_global_id(0)] = 0;
}`

const (
	// clearElement is the size of a uint4, and clearGroup the work-items of a group.
	clearElement, clearGroup = 16, 256
	// The kernel is built once there have been clearsBeforeBuild clears of leastClear bytes or more.
	leastClear, clearsBeforeBuild = 1 << 20, 8
)

// clearer zeroes buffer objects with a kernel, which on NVIDIA's driver 580 takes less time than a fill. It is
// built in the background, and fills do the work until then.
type clearer struct {
	// wanted is set before the context is shared.
	wanted   bool
	building sync.WaitGroup

	// mu is held from setting the arguments until the launch is queued.
	mu      sync.Mutex
	clears  int
	program *program
	kernel  *kernel
	count   uint64
}

// clear does a fill and returns true, if it is one for the kernel and that is ready and not in use.
func (q *queue) clear(dst backend.Span, pattern []byte, s backend.Sync) (backend.Event, bool, error) {
	c := &q.clearer
	if !c.wanted || dst.Offset != 0 || dst.Size < leastClear || bytes.Count(pattern, []byte{0}) != clearElement || !c.mu.TryLock() {
		return nil, false, nil
	}
	defer c.mu.Unlock()
	if c.kernel == nil {
		if c.clears++; c.clears == clearsBeforeBuild {
			c.building.Go(func() { c.build(q.clContext) })
		}
		return nil, false, nil
	}
	n := dst.Size / clearElement
	c.count = uint64(n)
	if err := errors.Join(c.kernel.SetMemory(0, dst.Memory), c.kernel.set(1, 8, unsafe.Pointer(&c.count))); err != nil {
		return nil, true, err
	}
	items := (n + clearGroup - 1) / clearGroup * clearGroup
	e, err := q.Launch(c.kernel, backend.Range{Dims: 1, Global: [3]int{items, 1, 1}, Local: [3]int{clearGroup, 1, 1}}, s)
	return e, true, err
}

func (c *clearer) build(on *clContext) {
	p, err := on.build(backend.Source{Language: backend.OpenCLC, Code: []byte(clearSource)})
	var k *kernel
	if err == nil {
		k, err = p.newKernel("clear")
	}
	if err != nil {
		slog.Debug("gosycl: the kernel that clears memory was not built, and fills do its work", "error", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.program, c.kernel = p, k
}

func (c *clearer) close() (err error) {
	c.building.Wait()
	if c.kernel != nil {
		err = c.kernel.Close()
	}
	if c.program != nil {
		err = errors.Join(err, c.program.Close())
	}
	return err
}
