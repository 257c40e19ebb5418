// Package own is the one ownership mechanism for native objects.
//
// An [Object] is a counted reference to a native resource, which is freed with the last reference. A
// [Handle] is the one reference that a user holds: closing it is idempotent, using it afterwards is an
// error, and the garbage collector closes it if the user forgets to.
package own

import (
	"errors"
	"log/slog"
	"runtime"
	"sync/atomic"
)

// ErrClosed reports the use of something that has been closed.
var ErrClosed = errors.New("use after Close")

// Object counts the references to one native resource. Embed it, and call Init before sharing it.
type Object struct {
	refs   atomic.Int64
	kind   Kind
	free   func() error
	parent *Object
	gate   func(free func() error) error
}

// Init gives the object its first reference. The object holds parent, which may be nil, until free has run.
// The caller must hold a reference to parent.
func (o *Object) Init(kind Kind, parent *Object, free func() error) {
	o.kind, o.parent, o.free = kind, parent, free
	o.refs.Store(1)
	if parent != nil {
		parent.Retain()
	}
	live[kind].Add(1)
}

// Gate hands the freeing of the object to gate, which calls free once, at once or later. It is how a
// resource outlives its last reference while a device still works with it.
func (o *Object) Gate(gate func(free func() error) error) { o.gate = gate }

// Retain adds a reference. The caller must hold one already.
func (o *Object) Retain() { o.refs.Add(1) }

// TryRetain adds a reference, unless the last one has gone.
func (o *Object) TryRetain() bool {
	for {
		n := o.refs.Load()
		if n <= 0 {
			return false
		}
		if o.refs.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// Release drops a reference. With the last one it frees the resource and returns the driver's verdict.
func (o *Object) Release() error {
	switch {
	case o.refs.Add(-1) != 0:
		return nil
	case o.gate != nil:
		return o.gate(o.destroy)
	}
	return o.destroy()
}

// Drop is Release for callers who have nobody to give an error to.
func (o *Object) Drop() { Log(o.Release()) }

func (o *Object) destroy() error {
	err := o.free()
	if o.parent != nil {
		err = errors.Join(err, o.parent.Release())
	}
	live[o.kind].Add(-1)
	return err
}

// Log reports a failure to free something, where no caller waits for the result.
func Log(err error) {
	if err != nil {
		slog.Warn("gosycl: releasing a native object failed", "error", err)
	}
}

// Handle is a user's reference to an Object.
type Handle struct {
	object  *Object
	closed  atomic.Bool
	serial  uint32 // see Watch
	cleanup runtime.Cleanup
}

// NewHandle takes over one reference to o. Nothing that o refers to may refer to the handle, or a forgotten
// handle is never collected.
func NewHandle(o *Object) *Handle {
	h := &Handle{object: o, serial: noteOrigin(o)}
	h.cleanup = runtime.AddCleanup(h, forget, o)
	return h
}

func forget(o *Object) {
	forgotten.Add(1)
	o.Drop()
}

// Acquire keeps the object alive until Done, whoever closes the handle meanwhile. A nil handle counts as closed.
func (h *Handle) Acquire() error {
	if h == nil || h.closed.Load() || !h.object.TryRetain() {
		return ErrClosed
	}
	runtime.KeepAlive(h)
	return nil
}

// Done ends a successful Acquire.
func (h *Handle) Done() { h.object.Drop() }

// Keep stops the garbage collector from closing the handle, and reports whether it is open.
func (h *Handle) Keep() bool {
	h.cleanup.Stop()
	return !h.closed.Load()
}

// Close drops the user's reference. Later calls do nothing.
func (h *Handle) Close() error {
	if h == nil || h.closed.Swap(true) {
		return nil
	}
	h.cleanup.Stop()
	dropOrigin(h.serial)
	return h.object.Release()
}
