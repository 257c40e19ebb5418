package sycl

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/gosycl/gosycl/internal/core"
)

// Tag is a point in a queue's work, and the device's time there. Its queue reads that time and releases the
// driver's events as soon as the point is reached, so a tag leaks nothing, whether or not it is read or closed.
type Tag struct{ event atomic.Pointer[core.Event] }

// Tag marks the time at which all earlier work on the queue has finished. Later work waits for it. It works on
// any queue, with or without [Profiling]; a driver that cannot tell the time gives [ErrNotSupported].
func (q *Queue) Tag() (*Tag, error) {
	e, err := q.submit(core.Command{Op: core.OpTag}, nil, nil, nil)
	if err != nil {
		return nil, err
	}
	t := new(Tag)
	t.event.Store((*core.Event)(e))
	return t, nil
}

// Time waits for the tag and returns its time on the device's clock, which [Times] are on too. The clock's
// zero is arbitrary: subtract the times of one device from each other.
func (t *Tag) Time(ctx context.Context) (time.Duration, error) {
	if t != nil {
		if e := t.event.Load(); e != nil {
			times, err := e.Times(ctx)
			return times.End, err
		}
	}
	return 0, fmt.Errorf("tag: %w", ErrClosed)
}

// Close makes later calls of Time fail with [ErrClosed]. The tag still orders the queue's work.
func (t *Tag) Close() error {
	if t != nil {
		t.event.Store(nil)
	}
	return nil
}
