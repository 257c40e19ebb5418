package levelzero

import (
	"errors"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/ze"
)

// queue is an immediate command list. Such a list runs its commands in any order, unless it has the in-order flag.
type queue struct {
	*zeContext
	options backend.QueueOptions
	// flagged says that the list has the flag. An in-order queue without it puts a barrier between commands.
	flagged bool

	// mu keeps Finish and settle apart from the calls that the caller serialises. It guards the fields up to the next gap.
	mu   sync.Mutex
	list ze.CommandList
	// overtakable says that there has been a command since the last barrier.
	overtakable bool
	// stray says that a call failed halfway, and may have left work in the list of which the caller knows nothing.
	stray bool
	// held are references to events that commands wait for. The next event that follows those commands takes them over.
	held []*event
	// What the driver's calls point to lives here, so that they allocate nothing.
	waits  []ze.Event
	groups ze.GroupCount

	// reserve is for Finish, which has to work when no event can be had.
	reserve struct {
		sync.Mutex
		*event
	}
}

// order is the last three arguments of an append call.
type order struct {
	signal ze.Event
	n      uint32
	waits  *ze.Event
}

func (c *zeContext) NewQueue(options backend.QueueOptions) (backend.Queue, error) {
	q := &queue{zeContext: c, options: options, flagged: c.inOrderLists && !options.OutOfOrder}
	desc := &ze.CommandQueueDesc{Stype: ze.StructureTypeCommandQueueDesc, Ordinal: c.ordinal, Mode: ze.CommandQueueModeAsynchronous}
	if q.flagged {
		desc.Flags = ze.CommandQueueFlagInOrder
	}
	err := c.api.CommandListCreateImmediate(c.context, c.id, desc, &q.list)
	if q.flagged && errors.Is(err, ze.ErrInvalidEnumeration) { // the validation layer of a loader older than the flag
		q.flagged, desc.Flags = false, 0
		err = c.api.CommandListCreateImmediate(c.context, c.id, desc, &q.list)
	}
	if err != nil {
		return nil, conditions.Name(err)
	}
	if q.reserve.event, err = c.plain.get(); err != nil {
		return nil, errors.Join(conditions.Name(err), released(c.api.CommandListDestroy(q.list)))
	}
	return q, nil
}

// command appends work that is no barrier.
func (q *queue) command(s backend.Sync, add func(order) error) (backend.Event, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.submit(s.After, q.poolFor(s.Signal), !q.options.OutOfOrder, func(o order) error {
		if !q.options.OutOfOrder {
			if err := q.drain(0); err != nil {
				return err
			}
		}
		q.overtakable = true
		return add(o)
	})
}

// poolFor returns where a command's event comes from, or nil if it is to have none.
func (q *queue) poolFor(signal bool) *eventPool {
	switch {
	case !signal:
		return nil
	case q.options.Profiling:
		return &q.timed
	}
	return &q.plain
}

// submit gives add the events to wait for, and one from pool to signal. With last, that one follows all
// earlier commands. q.mu is held.
func (q *queue) submit(after []backend.Event, pool *eventPool, last bool, add func(order) error) (backend.Event, error) {
	if lost := q.lost.Load(); lost != nil {
		return nil, *lost // a driver may go on taking commands that it will never run
	}
	var o order
	var signal *event
	if pool != nil {
		var err error
		if signal, err = pool.get(); err != nil {
			return nil, conditions.Name(err)
		}
		o.signal, signal.submitted = signal.handle, time.Now()
	}
	earlier := len(q.held)
	q.waits = q.waits[:0]
	for _, wait := range after {
		if e := wait.(*event); e.queue != q || q.options.OutOfOrder {
			e.references.Add(1)
			q.held, q.waits = append(q.held, e), append(q.waits, e.handle)
		}
	}
	if len(q.waits) > 0 {
		o.n, o.waits = uint32(len(q.waits)), &q.waits[0]
	}

	err := add(o)
	if q.shared.Load() > 0 {
		backend.MendFaultHandler()
	}
	switch {
	case err != nil:
		if q.stray = true; signal != nil {
			q.held = append(q.held, signal) // the part that was appended may still signal it
		}
		return nil, conditions.Name(err)
	case signal == nil:
		return nil, nil
	case last:
		earlier = 0
	}
	signal.queue, signal.holds = q, slices.Clone(q.held[earlier:])
	signal.longWait.Store(0)
	q.held = slices.Delete(q.held, earlier, len(q.held))
	return signal, nil
}

// drain keeps the next command behind all earlier ones. It signals an event if it is given one.
func (q *queue) drain(signal ze.Event) error {
	if signal == 0 && (q.flagged || !q.overtakable) {
		return nil
	}
	err := q.api.CommandListAppendBarrier(q.list, signal, 0, nil)
	q.overtakable = q.overtakable && err != nil
	return err
}

func (q *queue) Launch(k backend.Kernel, r backend.Range, s backend.Sync) (_ backend.Event, err error) {
	if q.groups, err = k.(*kernel).shape(r); err != nil {
		return nil, err
	}
	return q.command(s, func(o order) error {
		return q.api.CommandListAppendLaunchKernel(q.list, k.(*kernel).handle, &q.groups, o.signal, o.n, o.waits)
	})
}

func (q *queue) memcpy(dst, src unsafe.Pointer, size int, s backend.Sync) (backend.Event, error) {
	return q.command(s, func(o order) error {
		return q.api.CommandListAppendMemoryCopy(q.list, dst, src, uintptr(size), o.signal, o.n, o.waits)
	})
}

func (q *queue) Write(dst backend.Span, src []byte, s backend.Sync) (backend.Event, error) {
	return q.memcpy(address(dst), unsafe.Pointer(&src[0]), dst.Size, s)
}

func (q *queue) Read(dst []byte, src backend.Span, s backend.Sync) (backend.Event, error) {
	return q.memcpy(unsafe.Pointer(&dst[0]), address(src), src.Size, s)
}

func (q *queue) Copy(dst, src backend.Span, s backend.Sync) (backend.Event, error) {
	return q.memcpy(address(dst), address(src), dst.Size, s)
}

func (q *queue) Fill(dst backend.Span, pattern []byte, s backend.Sync) (backend.Event, error) {
	return q.command(s, func(o order) error { return q.fill(q.list, dst, pattern, o) })
}

func (q *queue) Barrier(s backend.Sync) (backend.Event, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.submit(s.After, q.poolFor(s.Signal), true, q.barrier)
}

func (q *queue) barrier(o order) error {
	// A barrier with events to wait for need not wait for anything else.
	if o.n > 0 {
		if err := q.api.CommandListAppendWaitOnEvents(q.list, o.n, o.waits); err != nil {
			return err
		}
	}
	return q.drain(o.signal)
}

func (q *queue) Marker() (backend.Event, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	e, err := q.submit(nil, q.poolFor(true), true, q.barrier)
	if err == nil {
		e.(*event).marker = true
	}
	return e, err
}

// Tag is a timed barrier that cannot even start before the earlier work has ended, so that it does not
// matter at which point a driver stamps it.
func (q *queue) Tag(after []backend.Event) (backend.Event, error) {
	if err := q.clock.check(); err != nil {
		return nil, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.flagged {
		earlier, err := q.submit(after, &q.plain, true, q.barrier)
		if err != nil {
			return nil, err
		}
		// Nobody waits for that event on the host. The tag takes it over with what it holds, and releases them when it ends.
		e := earlier.(*event)
		q.held = append(append(q.held, e.holds...), e)
		e.queue, e.holds = nil, nil
		tag, err := q.submit(nil, &q.timed, true, func(o order) error { return q.api.CommandListAppendBarrier(q.list, o.signal, 1, &e.handle) })
		q.stray = q.stray || err != nil
		return tag, err
	}
	return q.submit(after, &q.timed, true, q.barrier)
}

// settle tells the driver that the host has waited for the list. Only then does Intel's print what kernels
// without an event gave to printf. A list that is taking commands is settled by a later wait.
func (q *queue) settle() {
	if q.version >= ze.APIVersion1_6 && q.mu.TryLock() {
		defer q.mu.Unlock()
		if q.list != 0 {
			_ = q.api.CommandListHostSynchronize(q.list, 0) // the list may be busy again, or the loader too old
		}
	}
}

func (q *queue) Finish() error {
	if lost := q.lost.Load(); lost != nil {
		return *lost
	}
	q.reserve.Lock()
	defer q.reserve.Unlock()
	e := q.reserve.event
	err := backend.Insist(func() error {
		q.mu.Lock()
		defer q.mu.Unlock()
		if err := q.api.EventHostReset(e.handle); err != nil {
			return conditions.Name(err)
		}
		return conditions.Name(q.drain(e.handle))
	})
	if err != nil {
		return err
	}
	for {
		if done, err := e.await(hangCheckTime); done {
			return err
		}
	}
}

func (q *queue) Close() error {
	if q.stray {
		own.Log(released(q.Finish()))
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	err := released(q.api.CommandListDestroy(q.list))
	q.list = 0
	return errors.Join(err, releaseAll(q.held), q.reserve.release())
}
