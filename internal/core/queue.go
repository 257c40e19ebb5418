package core

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// Queue numbers its commands, and knows how many of them have ended from the events that it sees complete.
type Queue struct {
	own.Object
	Context *Context
	Options backend.QueueOptions
	native  backend.Queue
	// trace is nil unless the queue keeps one.
	trace *trace

	submitted, ended atomic.Uint64
	// recorder gets the commands instead of the driver, while there is one.
	recorder atomic.Pointer[Recorder]

	// mu serialises the driver's calls and guards the fields up to the next gap.
	mu sync.Mutex
	// tail is the latest event that completes after everything before it.
	tail *Event
	// next is the milestone that waits for such an event, if any.
	next *milestone
	// lastCall is closed when the latest host function has ended.
	lastCall chan struct{}
	// waits and nativeWaits are room for a command's dependencies.
	waits       []*Event
	nativeWaits []backend.Event

	// ring is the pinned memory of the latest asynchronous transfer. It holds no reference.
	ring atomic.Pointer[ring]

	pending pendingEvents
	// spent is the event of the latest transfer that needed no Event, until the next one or a Wait.
	spent atomic.Pointer[backend.Event]
	// failure is the first failure of a command that no Wait has reported.
	failure atomic.Pointer[error]
}

// NewQueue makes a queue. The driver's queue goes once the work on it has ended.
func (c *Context) NewQueue(options backend.QueueOptions) (*Queue, error) {
	native, err := c.native.NewQueue(options)
	if err != nil {
		return nil, fmt.Errorf("create a queue: %w", err)
	}
	q := &Queue{Context: c, Options: options, native: native}
	q.Init(own.Queue, &c.Object, func() error {
		if failure := q.failure.Load(); failure != nil {
			slog.Warn("gosycl: a queue was closed with a failure that no Wait had reported", "error", *failure)
		}
		q.spend(nil)
		return native.Close()
	})
	q.Gate(func(free func() error) error { return whenIdle([]*Queue{q}, free) })
	return q, nil
}

func (q *Queue) idle() bool { return q.ended.Load() >= q.submitted.Load() }

// advance notes that the commands up to some number have ended.
func (q *Queue) advance(number uint64) {
	for ended := q.ended.Load(); ended < number && !q.ended.CompareAndSwap(ended, number); {
		ended = q.ended.Load()
	}
}

// Wait returns once all the work submitted so far has ended, with the first failure since the last Wait.
func (q *Queue) Wait(ctx context.Context) error {
	if q.Recorder() != nil {
		return ErrRecording
	}
	q.spend(nil)
	var err error
	if fence := q.fence(); fence != nil {
		if err := fence.await(ctx); err != nil {
			return err
		}
		err = fence.err
	}
	if first := q.failure.Swap(nil); first != nil {
		return *first
	}
	return err
}

// drain returns an error only if ctx ends before the queue's commands do.
func (q *Queue) drain(ctx context.Context) error {
	if fence := q.fence(); fence != nil {
		return fence.await(ctx)
	}
	return nil
}

// fence returns an event that completes after all the work submitted so far, or nil if that has ended.
// It needs no reference to q: dropping the last one makes a fence, which every later call finds.
func (q *Queue) fence() *Event {
	if q.idle() {
		return nil
	}
	var retained bool
	q.mu.Lock()
	defer func() {
		if q.mu.Unlock(); retained {
			q.Drop()
		}
	}()
	tail := q.upToDate()
	// No command can wait for a stand-in, so the driver is asked again, unless its queue is about to go.
	if retained = tail != nil && tail.isStandIn() && q.TryRetain(); tail != nil && !retained {
		return tail
	}
	marker, err := q.native.Marker()
	if err != nil {
		if tail != nil {
			return tail
		}
		// A driver that is out of resources can still wait, and waiting is what gives them back.
		marker = finishing{q.native}
	}
	return q.count(marker, &Command{Op: OpBarrier}, nil)
}

// upToDate returns the tail if no command has followed it. q.mu is held.
func (q *Queue) upToDate() *Event {
	if q.tail != nil && q.tail.covers == q.submitted.Load() {
		return q.tail
	}
	return nil
}

// finishing stands in for a marker that the driver could not make.
type finishing struct{ queue backend.Queue }

func (f finishing) Poll() (bool, error)           { return false, nil }
func (f finishing) Wait() (bool, error)           { return true, f.queue.Finish() }
func (f finishing) Times() (backend.Times, error) { return backend.Times{}, errNotTimed }
func (f finishing) Close() error                  { return nil }

func (e *Event) isStandIn() bool {
	_, is := e.native.(finishing)
	return is
}

// enqueue runs one call of the driver's queue behind after. q.mu is held, and the command's memory has been
// admitted. The event may be nil unless signal is set.
func (q *Queue) enqueue(c *Command, after []*Event, signal bool) (*Event, error) {
	err := q.gather(c, after)
	defer q.scatter()
	if err != nil {
		return nil, err
	}
	pinned := c.pin()
	signal = signal || pinned != nil || q.trace != nil
	native, err := c.issue(q.native, backend.Sync{After: q.nativeWaits, Signal: signal})
	if err != nil {
		if pinned != nil {
			pinned.Unpin()
		}
		return nil, err
	}
	e := q.count(native, c, pinned)
	c.eachView(func(v *View) { v.memory.usedOn(q) })
	if c.Kernel != nil {
		c.Kernel.usedOn(q)
	}
	return e, nil
}

// gather retains those of a command's dependencies that have not ended.
func (q *Queue) gather(c *Command, after []*Event) (err error) {
	add := func(e *Event) {
		switch {
		case e == nil || err != nil:
		case e.queue.Context != q.Context:
			err = e.checkOwner(q.Context)
		case e.Recorded():
			err = ErrRecording
		case e.isStandIn() && !e.over():
			err = fmt.Errorf("the driver made no event to wait for: %w", backend.ErrOutOfResources)
		case !e.isStandIn() && e.object.TryRetain():
			q.waits, q.nativeWaits = append(q.waits, e), append(q.nativeWaits, e.native)
		case e.err != nil:
			err = fmt.Errorf("a command to wait for failed: %w", e.err)
		}
	}
	for _, e := range after {
		add(e)
	}
	c.eachView(func(v *View) {
		if v.memory.planned && v.Size != 0 {
			err = v.OutsideGraph()
		}
	})
	return err
}

func (q *Queue) scatter() {
	for i, e := range q.waits {
		e.object.Drop()
		q.waits[i], q.nativeWaits[i] = nil, nil
	}
	q.waits, q.nativeWaits = q.waits[:0], q.nativeWaits[:0]
}
