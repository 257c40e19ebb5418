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

// call queues a host function. It gets a goroutine once the earlier commands have ended, and the later
// ones wait for it in the driver. q.mu is held.
func (q *Queue) call(c *Call) error {
	holder, ok := q.native.(backend.Holder)
	if !ok {
		return fmt.Errorf("%s: %w", c.Name, errors.ErrUnsupported)
	}
	ready, err := q.enqueue(&Command{Op: OpBarrier}, nil, true)
	if err != nil {
		return err
	}
	native, release, err := holder.Hold()
	if err != nil {
		return err
	}
	passed := q.count(native, &Command{Op: OpBarrier}, nil)
	held := passed.object.TryRetain() // only a failure can have ended it
	finish := func(err error) {
		q.fail(err)
		q.fail(release())
		if held {
			passed.object.Drop()
		}
	}
	ready.afterwards(func() {
		if ready.err != nil {
			finish(nil) // its input is not there, and the queue has the cause
		} else {
			go c.protect(finish)
		}
	})
	return nil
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
