package core

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/gosycl/gosycl/internal/backend"
)

// Call is a host function, with the name that its failure is given.
type Call struct {
	Name string
	Func func() error
}

// call queues a host function, which the later commands wait for in the driver. q.mu is held.
//
// Its goroutine sleeps until the queue's previous call has ended, and then asks the driver itself. The queue's
// watcher will not do: it may be waiting for q.mu, held by a caller whom a full queue blocks until this call ends.
func (q *Queue) call(c *Call) error {
	if _, ok := q.native.(backend.Holder); !ok {
		return fmt.Errorf("%s: %w", c.Name, errors.ErrUnsupported)
	}
	ready, err := q.enqueue(&Command{Op: OpBarrier}, nil, true)
	if err != nil {
		return err
	}
	release, err := q.hold()
	if err != nil {
		return err
	}
	previous, done := q.lastCall, make(chan struct{})
	q.lastCall = done
	finish := func(err error) {
		q.fail(err)
		release()
		close(done)
	}
	go func() {
		if previous != nil {
			<-previous
		}
		if ready.outcome() != nil {
			finish(nil) // its input is not there, and the queue reports the cause
		} else {
			c.protect(finish)
		}
	}()
	return nil
}

// hold keeps later commands waiting until release is called, once. q.mu is held, and the queue is a Holder.
func (q *Queue) hold() (release func(), err error) {
	native, open, err := q.native.(backend.Holder).Hold()
	if err != nil {
		return nil, err
	}
	q.Context.Retain() // for open, which may still be in the driver when the queue goes on
	q.count(native, &Command{Op: OpBarrier}, nil)
	return func() {
		q.fail(open())
		q.Context.Drop()
	}, nil
}

// outcome waits for the command without the queue's watcher.
func (e *Event) outcome() error {
	if !e.object.TryRetain() {
		return e.err
	}
	defer e.object.Drop()
	return waitFor(e.native)
}

// fail keeps the first error for Wait.
func (q *Queue) fail(err error) {
	if err != nil {
		q.failure.CompareAndSwap(nil, &err)
	}
}

// protect calls the function and then finish, however it ends.
func (c *Call) protect(finish func(error)) {
	err := errors.New("it ended its goroutine")
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", c.Name, err)
		}
		finish(err)
	}()
	err = c.Func()
}
