package core

import (
	"errors"
	"fmt"
)

// ErrRecording reports a wait for commands that are being recorded instead of run.
var ErrRecording = errors.New("a recorded command runs only with its graph, and cannot be waited for")

// Recorder takes the commands of a queue in place of the driver. It may be called concurrently.
type Recorder interface {
	// Record keeps c, a stored command, which comes after the events in after. The event, if not nil, is c's own.
	// A blocking command comes after all earlier ones and before all later ones.
	Record(c *Command, after []*Event, event *Event, blocking bool) error
}

// Record sends the queue's commands to r, until stop is called.
func (q *Queue) Record(on *Context, r Recorder) (stop func(), err error) {
	if err := q.checkOwner(on); err != nil {
		return nil, err
	}
	if !q.recorder.CompareAndSwap(nil, &r) {
		return nil, errors.New("the queue is being recorded already")
	}
	return func() { q.recorder.Store(nil) }, nil
}

// Recorder returns what records the queue, or nil.
func (q *Queue) Recorder() Recorder {
	if r := q.recorder.Load(); r != nil {
		return *r
	}
	return nil
}

func (q *Queue) checkOwner(on *Context) error {
	if q.Context != on {
		return fmt.Errorf("the queue %w", errForeign)
	}
	return nil
}

var closedChannel = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// record hands on copies, so that what callers pass stays on their stacks when nothing records.
func (q *Queue) record(r Recorder, c *Command, after []*Event, signal bool) (*Event, error) {
	var waits []*Event
	for _, e := range after {
		if e == nil {
			continue
		}
		if err := e.checkOwner(q.Context); err != nil {
			return nil, err
		}
		waits = append(waits, e)
	}
	var e *Event
	if signal {
		e = &Event{queue: q, done: closedChannel, ended: true, err: ErrRecording}
	}
	if err := r.Record(c.Clone(), waits, e, false); err != nil {
		return nil, err
	}
	return e, nil
}

// recordTransfer records a write of the bytes as they are now, which is all that its caller could observe.
func recordTransfer(r Recorder, c *Command) error {
	if c.Op != OpWrite {
		return ErrRecording
	}
	write := c.Clone()
	write.Host = append([]byte(nil), c.Host...)
	return r.Record(write, nil, nil, true)
}

// Recorded reports whether the event is that of a recorded command.
func (e *Event) Recorded() bool { return e.done == closedChannel }

func (e *Event) checkOwner(on *Context) error {
	if e.queue.Context != on {
		return fmt.Errorf("an event to wait for %w", errForeign)
	}
	return nil
}
