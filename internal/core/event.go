package core

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
	// unwatched says that its queue's events are left to the first caller of stay.
	unwatched atomic.Bool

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
	e := &Event{native: native, queue: q, pinned: pinned, pipeline: c.pipeline, done: make(chan struct{}), timesErr: errNotTimed}
	e.object.Init(own.Event, &q.Context.Object, native.Close)
	e.timed = q.Options.Profiling || c.Op == OpTag
	if !q.Options.OutOfOrder || c.Op.isBarrier() {
		e.covers, q.tail = number, e
		q.reach(e)
	}
	if q.trace != nil {
		e.record = c.record()
	}
	q.pending.add(e, c.attended)
	return e
}

// Done returns a channel that is closed when the command has ended.
func (e *Event) Done() <-chan struct{} {
	if e.covers == 0 {
		// The queue watches its events in order, and this one may overtake those before it.
		e.overtake.Do(func() { go e.watch() })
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

// attend is Wait for the maker of an attended command.
func (e *Event) attend(ctx context.Context) error {
	e.stay(ctx)
	return e.Wait(ctx)
}

// stay watches an unwatched event on the caller's goroutine, since waking another and being woken by it takes
// longer than a short command. If ctx could end the wait, it only polls for a while, and not on a device that
// needs the processor itself.
func (e *Event) stay(ctx context.Context) {
	if !e.unwatched.CompareAndSwap(true, false) {
		return
	}
	if ctx.Done() == nil {
		e.watch()
	} else if e.queue.Context.discrete() {
		e.spin()
	}
	e.queue.pending.resume(e)
}

// spin ends the event if that takes only a moment.
func (e *Event) spin() {
	const moment = 300 * time.Microsecond
	select {
	case blockers <- struct{}{}:
	default:
		return
	}
	var done bool
	var err error
	for began := time.Now(); !done && time.Since(began) < moment; {
		done, err = e.poll()
	}
	<-blockers
	if done {
		e.finish.Do(func() { e.end(err) })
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
		q.ended.Store(e.covers) // such events end one by one, in order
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

// pendingEvents are a queue's events that have not ended. One goroutine watches them in order for as
// long as there are any, however many goroutines wait.
type pendingEvents struct {
	mu       sync.Mutex
	events   []*Event
	watching bool
}

func (p *pendingEvents) add(e *Event, attended bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if attended && !p.watching {
		p.watching = true
		e.unwatched.Store(true)
		return
	}
	p.events = append(p.events, e)
	if !p.watching {
		p.watching = true
		go p.watch()
	}
}

// resume takes the watch back from whoever stayed with e.
func (p *pendingEvents) resume(e *Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !e.over() {
		p.events = slices.Insert(p.events, 0, e)
	}
	if p.watching = len(p.events) > 0; p.watching {
		go p.watch()
	}
}

func (p *pendingEvents) watch() {
	for {
		p.mu.Lock()
		events := p.events
		p.events, p.watching = nil, len(events) > 0
		p.mu.Unlock()
		if len(events) == 0 {
			return
		}
		for i, e := range events {
			e.watch()
			events[i] = nil
		}
	}
}

// blockers bounds the OS threads that wait inside drivers. Blocking there notices the end soonest; whoever
// finds no room polls instead.
var blockers = make(chan struct{}, 16)

func waitFor(native backend.Event) error {
	const shortest, longest = 50 * time.Microsecond, 5 * time.Millisecond
	for pause := shortest; ; pause = min(pause+pause/4, longest) {
		var done bool
		var err error
		select {
		case blockers <- struct{}{}:
			done, err = native.Wait()
			<-blockers
		default:
			done, err = native.Poll()
		}
		if done {
			return err
		}
		time.Sleep(pause)
	}
}
