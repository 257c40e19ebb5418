package sycl

import (
	"context"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
)

// Upload returns a new buffer in device memory that holds a copy of src.
func Upload[T any](ctx context.Context, q *Queue, src []T) (*Buffer[T], error) {
	queue, err := acquire("queue", q.ref())
	if err != nil {
		return nil, err
	}
	defer queue.Drop()
	recorded := queue.Recorder() != nil // then the write happens only when the graph runs
	b, err := newBuffer[T](queue.Context.AllocPooled(backend.DeviceMemory, elementOf[T](), len(src), recorded))
	if err != nil {
		return nil, err
	}
	if err := Write(ctx, q, b, src); err != nil {
		own.Log(b.Close())
		return nil, err
	}
	return b, nil
}

// Download returns a copy of src as it is after the commands on q.
func Download[T any](ctx context.Context, q *Queue, src *Buffer[T]) ([]T, error) {
	dst := make([]T, src.Len())
	if err := Read(ctx, q, dst, src); err != nil {
		return nil, err
	}
	return dst, nil
}

// Write copies src to dst, which has the same length, after the commands on q, and waits for that. For a
// part of a buffer, take a [Buffer.View]. If ctx ends first, the copy may still happen, until q.Wait returns.
func Write[T any](ctx context.Context, q *Queue, dst *Buffer[T], src []T) error {
	return q.transfer(ctx, core.Command{Op: core.OpWrite, Host: core.Bytes(src)}, dst.ref(), nil)
}

// Read copies src to dst in the same way.
func Read[T any](ctx context.Context, q *Queue, dst []T, src *Buffer[T]) error {
	return q.transfer(ctx, core.Command{Op: core.OpRead, Host: core.Bytes(dst)}, nil, src.ref())
}

// WriteAsync queues a copy of src to dst, which has the same length. The slice may be dropped at once, but
// must not be changed until the event has completed.
func WriteAsync[T any](q *Queue, dst *Buffer[T], src []T, after ...*Event) (*Event, error) {
	return q.submit(core.Command{Op: core.OpWrite, Host: core.Bytes(src)}, dst.ref(), nil, after)
}

// ReadAsync queues a copy of src to dst, which has the same length. The slice may be dropped at once, but
// must not be used until the event has completed.
func ReadAsync[T any](q *Queue, dst []T, src *Buffer[T], after ...*Event) (*Event, error) {
	return q.submit(core.Command{Op: core.OpRead, Host: core.Bytes(dst)}, nil, src.ref(), after)
}

// Copy queues a copy between buffers of one device that have the same length and do not overlap.
func Copy[T any](q *Queue, dst, src *Buffer[T], after ...*Event) (*Event, error) {
	return q.submit(core.Command{Op: core.OpCopy}, dst.ref(), src.ref(), after)
}

// Fill queues the setting of every element of dst to value.
func Fill[T any](q *Queue, dst *Buffer[T], value T, after ...*Event) (*Event, error) {
	return q.submit(core.Command{Op: core.OpFill, Host: core.Bytes([]T{value})}, dst.ref(), nil, after)
}

func (q *Queue) submit(c core.Command, dst, src *own.Ref[core.View], after []*Event) (*Event, error) {
	var e *core.Event
	err := q.with(&c, dst, src, func(queue *core.Queue) (err error) {
		e, err = queue.Submit(&c, coreEvents(after), true)
		return err
	})
	return (*Event)(e), err
}

func (q *Queue) transfer(ctx context.Context, c core.Command, dst, src *own.Ref[core.View]) error {
	return q.with(&c, dst, src, func(queue *core.Queue) error { return queue.Transfer(ctx, &c) })
}

// with calls f while it holds the queue and c's buffers.
func (q *Queue) with(c *core.Command, dst, src *own.Ref[core.View], f func(*core.Queue) error) error {
	queue, err := acquire("queue", q.ref())
	if err != nil {
		return err
	}
	defer queue.Drop()
	defer c.Release()
	if err := c.Bind(queue.Context, dst, src); err != nil {
		return err
	}
	return f(queue)
}
