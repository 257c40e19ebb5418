package opencl

import (
	"bytes"
	"errors"
	"log/slog"
	"math/bits"
	"unsafe"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ocl"
)

type queue struct {
	*clContext
	handle ocl.CommandQueue
	flags  ocl.CommandQueueProperties
	clock  clock
	// wave, if it is set, orders the commands instead of their Sync.
	wave *waves

	// What the driver's calls point to lives here, so that they allocate nothing.
	global, local [3]uintptr
	waits         []ocl.Event
	signal        ocl.Event
	pattern       [128]byte
}

func (c *clContext) NewQueue(options backend.QueueOptions) (backend.Queue, error) {
	var flags ocl.CommandQueueProperties
	if options.OutOfOrder {
		flags |= ocl.QueueOutOfOrderExecModeEnable & c.queueFlags
	}
	if options.Profiling {
		flags |= ocl.QueueProfilingEnable
	}
	handle, err := c.api.CreateCommandQueue(c.handle, c.id, flags)
	if err != nil {
		return nil, conditions.Name(err)
	}
	return &queue{clContext: c, handle: handle, flags: flags}, nil
}

// order returns the last three arguments of an enqueue call.
func (q *queue) order(s backend.Sync) (n uint32, waits, signal *ocl.Event) {
	if q.wave != nil {
		n, waits = q.wave.previous()
		return n, waits, &q.signal
	}
	q.waits, q.signal = q.waits[:0], 0
	for _, e := range s.After {
		q.waits = append(q.waits, e.(*event).handle)
	}
	if len(q.waits) > 0 {
		waits = &q.waits[0]
	}
	if s.Signal {
		signal = &q.signal
	}
	return uint32(len(q.waits)), waits, signal
}

// queued takes the outcome of an enqueue call.
func (q *queue) queued(err error) (backend.Event, error) {
	if q.shared.Load() > 0 && q.info.Type == backend.GPU {
		backend.MendFaultHandler()
	}
	if q.wave != nil {
		return q.wave.added(err)
	}
	if err != nil || q.signal == 0 {
		return nil, conditions.Name(err)
	}
	// The command is in the queue whatever happens now, so its event must reach the caller.
	// Waiting for the event flushes again.
	if err := q.api.Flush(q.handle); err != nil {
		slog.Warn("gosycl: flushing a queue failed", "error", err)
	}
	return &event{api: q.api, handle: q.signal}, nil
}

// sizes puts a range into arrays, and returns the pointer to pass for its local size.
func sizes(r backend.Range, global, local *[3]uintptr) *uintptr {
	for i := range r.Dims {
		global[i], local[i] = uintptr(r.Global[i]), uintptr(r.Local[i])
	}
	if r.Local[0] == 0 {
		return nil
	}
	return &local[0]
}

func (q *queue) Launch(k backend.Kernel, r backend.Range, s backend.Sync) (backend.Event, error) {
	local := sizes(r, &q.global, &q.local)
	n, waits, signal := q.order(s)
	enqueue := func(n uint32, waits, signal *ocl.Event) error {
		return q.api.EnqueueNDRangeKernel(q.handle, k.(*kernel).handle, uint32(r.Dims), nil, &q.global[0], local, n, waits, signal)
	}
	if q.turns != nil {
		return q.queued(q.turns.launch(q.api, turn{symbol: k.(*kernel).symbol, queue: q.handle, size: r}, n, waits, signal, enqueue))
	}
	q.guard.enter()
	err := enqueue(n, waits, signal)
	q.guard.leave()
	return q.queued(err)
}

func (q *queue) memcpy(dst, src unsafe.Pointer, size int, s backend.Sync) (backend.Event, error) {
	n, waits, signal := q.order(s)
	return q.queued(q.usm.EnqueueMemcpyINTEL(q.handle, ocl.NonBlocking, dst, src, uintptr(size), n, waits, signal))
}

func (q *queue) Write(dst backend.Span, src []byte, s backend.Sync) (backend.Event, error) {
	q.guard.enter()
	defer q.guard.leave()
	host := unsafe.Pointer(&src[0])
	if q.byPointer() {
		return q.memcpy(address(dst), host, dst.Size, s)
	}
	n, waits, signal := q.order(s)
	return q.queued(q.api.EnqueueWriteBuffer(q.handle, buffer(dst), ocl.NonBlocking, uintptr(dst.Offset), uintptr(dst.Size), host, n, waits, signal))
}

func (q *queue) Read(dst []byte, src backend.Span, s backend.Sync) (backend.Event, error) {
	host := unsafe.Pointer(&dst[0])
	if q.byPointer() {
		return q.memcpy(host, address(src), src.Size, s)
	}
	n, waits, signal := q.order(s)
	return q.queued(q.api.EnqueueReadBuffer(q.handle, buffer(src), ocl.NonBlocking, uintptr(src.Offset), uintptr(src.Size), host, n, waits, signal))
}

func (q *queue) Copy(dst, src backend.Span, s backend.Sync) (backend.Event, error) {
	q.guard.enter()
	defer q.guard.leave()
	if q.byPointer() {
		return q.memcpy(address(dst), address(src), dst.Size, s)
	}
	n, waits, signal := q.order(s)
	return q.queued(q.api.EnqueueCopyBuffer(q.handle, buffer(src), buffer(dst), uintptr(src.Offset), uintptr(dst.Offset), uintptr(dst.Size), n, waits, signal))
}

func (q *queue) Fill(dst backend.Span, pattern []byte, s backend.Sync) (backend.Event, error) {
	q.guard.enter()
	defer q.guard.leave()
	pattern = q.fastest(pattern, dst)
	value, size := unsafe.Pointer(&pattern[0]), uintptr(len(pattern))
	n, waits, signal := q.order(s)
	if q.byPointer() {
		return q.queued(q.usm.EnqueueMemFillINTEL(q.handle, address(dst), value, size, uintptr(dst.Size), n, waits, signal))
	}
	return q.queued(q.api.EnqueueFillBuffer(q.handle, buffer(dst), value, size, uintptr(dst.Offset), uintptr(dst.Size), n, waits, signal))
}

// fastest returns the pattern at the length that the driver fills fastest with: eight bytes for NVIDIA's 580, and
// the most that OpenCL allows for Intel's CPU runtime 2025.3, which copies it once for each repeat.
func (q *queue) fastest(pattern []byte, dst backend.Span) []byte {
	switch {
	case q.guard.on && len(pattern) == 16 && bytes.Equal(pattern[:8], pattern[8:]):
		return pattern[:8]
	case q.wrapsUSM:
		long := q.pattern[:1<<bits.TrailingZeros(uint(dst.Offset|dst.Size|len(q.pattern)))]
		for at := 0; at < len(long); {
			at += copy(long[at:], pattern)
		}
		return long
	}
	return pattern
}

func (q *queue) Barrier(s backend.Sync) (backend.Event, error) {
	// With a list, OpenCL's barrier waits for the list alone. A second one takes in the earlier commands.
	if len(s.After) > 0 {
		n, waits, _ := q.order(s)
		if err := q.api.EnqueueBarrierWithWaitList(q.handle, n, waits, nil); err != nil {
			return nil, conditions.Name(err)
		}
	}
	_, _, signal := q.order(backend.Sync{Signal: s.Signal})
	return q.queued(q.api.EnqueueBarrierWithWaitList(q.handle, 0, nil, signal))
}

func (q *queue) Marker() (backend.Event, error) {
	_, _, signal := q.order(backend.Sync{Signal: true})
	return q.queued(q.api.EnqueueMarkerWithWaitList(q.handle, 0, nil, signal))
}

func (q *queue) Finish() error {
	return backend.Insist(func() error { return conditions.Name(q.api.Finish(q.handle)) })
}

func (q *queue) Close() error {
	return errors.Join(q.closeClock(), conditions.Name(q.api.ReleaseCommandQueue(q.handle)))
}
