package core

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

var errNotTimed = errors.New("the command was not timed: make its queue with Profiling")

// Event is the completion of a command. Its queue watches it, keeps what there is to know about it and
// releases the driver's event at once, so nobody has to close one.
type Event struct {
	object own.Object
	native backend.Event
	queue  *Queue
	// covers is the number of the queue's commands that have ended when this one has, or 0 if it tells
	// nothing about the others.
	covers uint64
	pinned *runtime.Pinner
	timed  bool
	// record goes to the queue's trace, if it is not nil.
	record *Record
	// pipeline is the transfer whose outcome and times the event reports, until it has ended.
	pipeline *pipeline

	overtake, finish sync.Once
	done             chan struct{}
	// These are set before object loses its last reference.
	err, timesErr error
	times         backend.Times

	mu    sync.Mutex
	ended bool
	then  []func()
}

// count numbers a command that the driver has accepted, and watches its event if it has one. q.mu is held.
func (q *Queue) count(native backend.Event, c *Command, pinned *runtime.Pinner) *Event {
	number := q.submitted.Add(1)
	if native == nil {
		return nil
	}
	return q.watch(native, c, pinned, number)
}

// watch makes the Event of the command with some number. q.mu is held.
func (q *Queue) watch(native backend.Event, c *Command, pinned *runtime.Pinner, number uint64) *Event {
	e := &Event{native: native, queue: q, pinned: pinned, pipeline: c.pipeline, done: make(chan struct{}), timesErr: errNotTimed}
	e.object.Init(own.Event, &q.Context.Object, native.Close)
	e.timed = q.Options.Profiling || c.Op == OpTag
	if (!q.Options.OutOfOrder || c.Op.isBarrier()) && number == q.submitted.Load() {
		e.covers, q.tail = number, e
		q.reach(e)
	}
	if q.trace != nil {
		e.record = c.record()
	}
	q.pending.add(e)
	return e
}

// Done returns a channel that is closed when the command has ended.
func (e *Event) Done() <-chan struct{} {
	if e.covers == 0 {
		// The queue watches its events in order, and this one may overtake those before it.
		e.overtake.Do(func() { go e.watch() })
	} else {
		e.queue.pending.start()
	}
	return e.done
}

// over reports whether the command is known to have ended.
func (e *Event) over() bool {
	select {
	case <-e.done:
		return true
	default:
		return false
	}
}

// poll asks the driver whether the command has ended, and how.
func (e *Event) poll() (bool, error) {
	if !e.object.TryRetain() {
		return true, e.err
	}
	defer e.object.Drop()
	return e.native.Poll()
}

// await returns an error only if ctx ends first.
func (e *Event) await(ctx context.Context) error {
	if !e.over() {
		e.queue.pending.attend(ctx, e)
	}
	if e.over() {
		return nil
	}
	select {
	case <-e.Done():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Wait returns how the command ended.
func (e *Event) Wait(ctx context.Context) error {
	if err := e.await(ctx); err != nil {
		return err
	}
	return e.err
}

// Times waits for the command and returns when it ran.
func (e *Event) Times(ctx context.Context) (backend.Times, error) {
	if err := e.Wait(ctx); err != nil {
		return backend.Times{}, err
	}
	return e.times, e.timesErr
}

// afterwards calls f when the command has ended, before waiters wake: at once if it has.
func (e *Event) afterwards(f func()) {
	e.mu.Lock()
	ended := e.ended
	if !ended {
		e.then = append(e.then, f)
	}
	e.mu.Unlock()
	if ended {
		f()
	}
}

// watch returns when the event is done. Several goroutines may watch one event.
func (e *Event) watch() {
	if !e.object.TryRetain() {
		<-e.done
		return
	}
	err := waitFor(e.native)
	e.object.Drop()
	e.finish.Do(func() { e.end(err) })
}

func (e *Event) end(err error) {
	q := e.queue
	switch {
	case err != nil:
		e.err = fmt.Errorf("a queued command failed: %w", err)
		q.failure.CompareAndSwap(nil, &e.err)
	case e.timed && e.pipeline == nil:
		e.times, e.timesErr = e.native.Times()
	}
	if e.pipeline != nil {
		e.pipeline.conclude(e)
		e.pipeline = nil
	}
	if e.record != nil && e.timesErr == nil {
		e.record.Times = e.times
		q.trace.add(*e.record)
	}
	if e.pinned != nil {
		e.pinned.Unpin()
	}
	e.object.Drop()
	if e.covers != 0 {
		q.advance(e.covers)
	}
	e.mu.Lock()
	then := e.then
	e.ended, e.then = true, nil
	e.mu.Unlock()
	for _, f := range then {
		f()
	}
	close(e.done)
}
