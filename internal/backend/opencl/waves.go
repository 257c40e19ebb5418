package opencl

import (
	"errors"
	"unsafe"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ocl"
)

// waves orders commands by events that never leave it. Barriers would do, but PoCL 3.1 links each to every
// command that is pending, which makes a few thousand of them take many seconds.
type waves struct {
	*queue
	// Each command waits for the events in before, and adds its own to since.
	before, since []ocl.Event
}

func (*clContext) NewWaves() backend.Waves { return new(waves) }

func (w *waves) Begin(q backend.Queue) { w.queue = q.(*queue) }

// previous returns the wait list of an enqueue call.
func (w *waves) previous() (uint32, *ocl.Event) {
	if len(w.before) == 0 {
		return 0, nil
	}
	return uint32(len(w.before)), &w.before[0]
}

func (w *waves) added(err error) (backend.Event, error) {
	if err == nil {
		w.since = append(w.since, w.signal)
	}
	return nil, conditions.Name(err)
}

func (w *waves) Launch(k backend.Kernel, r backend.Range, _ backend.Sync) (backend.Event, error) {
	w.guard.enter()
	defer w.guard.leave()
	local := sizes(r, &w.global, &w.local)
	n, waits := w.previous()
	return w.added(w.api.EnqueueNDRangeKernel(w.handle, k.(*kernel).handle, uint32(r.Dims), nil, &w.global[0], local, n, waits, &w.signal))
}

func (w *waves) memcpy(dst, src unsafe.Pointer, size int) (backend.Event, error) {
	n, waits := w.previous()
	return w.added(w.usm.EnqueueMemcpyINTEL(w.handle, ocl.NonBlocking, dst, src, uintptr(size), n, waits, &w.signal))
}

func (w *waves) Write(dst backend.Span, src []byte, _ backend.Sync) (backend.Event, error) {
	w.guard.enter()
	defer w.guard.leave()
	if w.usm != nil {
		return w.memcpy(address(dst), unsafe.Pointer(&src[0]), dst.Size)
	}
	n, waits := w.previous()
	return w.added(w.api.EnqueueWriteBuffer(w.handle, buffer(dst), ocl.NonBlocking, uintptr(dst.Offset), uintptr(dst.Size), unsafe.Pointer(&src[0]), n, waits, &w.signal))
}

func (w *waves) Read(dst []byte, src backend.Span, _ backend.Sync) (backend.Event, error) {
	if w.usm != nil {
		return w.memcpy(unsafe.Pointer(&dst[0]), address(src), src.Size)
	}
	n, waits := w.previous()
	return w.added(w.api.EnqueueReadBuffer(w.handle, buffer(src), ocl.NonBlocking, uintptr(src.Offset), uintptr(src.Size), unsafe.Pointer(&dst[0]), n, waits, &w.signal))
}

func (w *waves) Copy(dst, src backend.Span, _ backend.Sync) (backend.Event, error) {
	w.guard.enter()
	defer w.guard.leave()
	if w.usm != nil {
		return w.memcpy(address(dst), address(src), dst.Size)
	}
	n, waits := w.previous()
	return w.added(w.api.EnqueueCopyBuffer(w.handle, buffer(src), buffer(dst), uintptr(src.Offset), uintptr(dst.Offset), uintptr(dst.Size), n, waits, &w.signal))
}

func (w *waves) Fill(dst backend.Span, pattern []byte, _ backend.Sync) (backend.Event, error) {
	w.guard.enter()
	defer w.guard.leave()
	value, size := unsafe.Pointer(&pattern[0]), uintptr(len(pattern))
	n, waits := w.previous()
	if w.usm != nil {
		return w.added(w.usm.EnqueueMemFillINTEL(w.handle, address(dst), value, size, uintptr(dst.Size), n, waits, &w.signal))
	}
	return w.added(w.api.EnqueueFillBuffer(w.handle, buffer(dst), value, size, uintptr(dst.Offset), uintptr(dst.Size), n, waits, &w.signal))
}

func (w *waves) Next() error {
	const widest = 4 // a wider wave is waited for through one marker
	if err := w.turn(); err != nil || len(w.before) <= widest {
		return err
	}
	n, waits := w.previous()
	if _, err := w.added(w.api.EnqueueMarkerWithWaitList(w.handle, n, waits, &w.signal)); err != nil {
		return err
	}
	return w.turn()
}

// turn makes the latest wave the one to wait for, unless it was empty.
func (w *waves) turn() error {
	if len(w.since) == 0 {
		return nil
	}
	err := w.forget()
	w.before, w.since = w.since, w.before
	return err
}

func (w *waves) forget() (err error) {
	for _, e := range w.before {
		err = errors.Join(err, w.api.ReleaseEvent(e))
	}
	w.before = w.before[:0]
	return conditions.Name(err)
}

func (w *waves) End() error {
	err := w.turn()
	if n, waits := w.previous(); n > 0 {
		err = errors.Join(err, conditions.Name(w.api.EnqueueBarrierWithWaitList(w.handle, n, waits, nil)))
	}
	return errors.Join(err, w.forget())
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
