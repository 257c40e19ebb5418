package core

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// freshness is what a pooled allocation needs before commands may use it: its block's earlier owners must have
// finished, and their data must go. Both are left to the queue of the first use, whose order then does the work.
type freshness struct {
	// fresh is set until no command has anything to do or wait for.
	fresh atomic.Bool
	// sliced says that there are views of parts, which queues may well use side by side.
	sliced atomic.Bool

	// first guards the fields below, and the block while fresh is set. It is taken after a kernel's lock and
	// before a queue's.
	first sync.Mutex
	// bound says that the block can no longer be exchanged.
	bound bool
	// zeroed says that the memory is to read as zero.
	zeroed bool
	// ready is when the memory is fit for use. It is nil before the first use.
	ready *milestone
}

// milestone is a point in a queue's order. It gets the next event that follows the point, so one is made for it
// only if another queue asks first.
type milestone struct {
	queue *Queue
	event atomic.Pointer[Event]
	// exact says that the event is that of the very command which prepared the memory.
	exact bool
}

func milestoneAt(e *Event) *milestone {
	m := &milestone{queue: e.queue, exact: true}
	m.event.Store(e)
	return m
}

// milestone returns the point after all the commands so far. q.mu is held.
func (q *Queue) milestone() *milestone {
	if q.next == nil {
		q.next = &milestone{queue: q}
	}
	m := q.next
	if tail := q.upToDate(); tail != nil {
		q.reach(tail)
	}
	return m
}

// reach gives the open milestone an event that follows all the commands so far. q.mu is held.
func (q *Queue) reach(e *Event) {
	if q.next != nil {
		q.next.event.Store(e)
		q.next = nil
	}
}

// bind settles on a block, for use on q or, if that is nil, anywhere. Rather than make q wait for unrelated
// work it takes another block, as long as there is memory for one. m.first is held.
func (m *allocation) bind(q *Queue) {
	if m.bound {
		return
	}
	m.bound = true
	if m.freeFor(q) {
		return
	}
	c := m.context
	other := c.pool.take(m.size, q)
	if other == nil {
		other, _ = c.newBlock(backend.DeviceMemory, m.size)
	}
	if other != nil {
		own.Log(c.pool.put(m.block))
		m.block = other
	}
}

// fix makes the view's native memory final, for a caller that hands it to a driver ahead of any queue. It reports
// whether the view still has to be admitted.
func (v *View) fix() bool {
	m := v.memory
	if !m.fresh.Load() {
		return false
	}
	m.first.Lock()
	defer m.first.Unlock()
	m.bind(nil)
	return true
}

// admit prepares memory for a command on q, and adds to after what the command must wait for.
func (q *Queue) admit(m *allocation, after []*Event) ([]*Event, error) {
	if !m.fresh.Load() {
		return after, nil
	}
	m.first.Lock()
	defer m.first.Unlock()
	if m.untouched() {
		if err := q.prepare(m); err != nil {
			return nil, fmt.Errorf("prepare %d new bytes: %w", m.length, err)
		}
	}
	ready := m.ready
	if ready == nil || ready.queue == q && !q.Options.OutOfOrder {
		return after, nil
	}
	e := ready.event.Load()
	if e == nil || e.isStandIn() {
		e = ready.queue.fence()
	}
	return append(slices.Clip(after), e), nil
}

// untouched reports whether the memory has yet to be prepared. m.first is held.
func (m *allocation) untouched() bool {
	if m.ready != nil {
		if e := m.ready.event.Load(); e != nil && e.over() {
			// A command that failed may have left the old data.
			m.fresh.Store(m.ready.exact && e.err != nil)
			m.ready = nil
		}
	}
	return m.ready == nil && m.fresh.Load()
}

var zeros [backend.MaxFillPattern]byte

// prepare orders q after the block's earlier owners, and clears the memory. m.first is held.
func (q *Queue) prepare(m *allocation) error {
	m.bind(q)
	if !m.zeroed && m.freeFor(nil) {
		m.fresh.Store(false)
		return nil
	}
	after := fences(m.awaited(q))
	q.mu.Lock()
	defer q.mu.Unlock()
	signal := q.Options.OutOfOrder || m.sliced.Load()
	var e *Event
	var err error
	switch {
	case m.zeroed:
		// Whole patterns of the longest kind are the fastest, and a block has room for them unless it is unpooled.
		all := &View{memory: m, Size: min((m.length+len(zeros)-1)&^(len(zeros)-1), m.size)}
		e, err = q.enqueue(&Command{Op: OpFill, Dst: all, Host: zeros[:longestPattern(all)], hidden: true}, after, signal)
	case len(after) > 0:
		e, err = q.enqueue(&Command{Op: OpBarrier}, after, signal)
	}
	switch {
	case err != nil:
		return err
	case e != nil:
		m.ready = milestoneAt(e)
	default:
		m.ready = q.milestone()
	}
	return nil
}

// admitted queues c once its memory is prepared. A first use that overwrites everything is preparation enough.
func (q *Queue) admitted(c *Command, after []*Event, signal bool) (e *Event, err error) {
	if c.Empty() {
		return q.dispatch(c, after, signal)
	}
	overwrites := c.Dst != nil && c.Dst.memory.fresh.Load() && c.Dst.Size == c.Dst.memory.length
	c.eachView(func(v *View) {
		if err == nil && (v != c.Dst || !overwrites) {
			after, err = q.admit(v.memory, after)
		}
	})
	if err == nil && overwrites {
		if e, err = q.overwrite(c, after); e != nil || err != nil {
			return e, err
		}
		after, err = q.admit(c.Dst.memory, after)
	}
	if err != nil {
		return nil, err
	}
	return q.dispatch(c, after, signal)
}

// overwrite queues c if it is the first use of its destination, and otherwise returns nothing.
func (q *Queue) overwrite(c *Command, after []*Event) (*Event, error) {
	m := c.Dst.memory
	m.first.Lock()
	defer m.first.Unlock()
	if !m.untouched() {
		return nil, nil
	}
	m.bind(q)
	e, err := q.dispatch(c, append(fences(m.awaited(q)), after...), true)
	if err == nil {
		m.ready = milestoneAt(e)
	}
	return e, err
}
