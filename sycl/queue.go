package sycl

import (
	"context"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
)

// Queue runs commands on a device, in the order of their submission unless it was made with [OutOfOrder].
type Queue own.Ref[core.Queue]

// QueueOption configures a queue.
type QueueOption struct{ apply func(*queueOptions) }

type queueOptions struct {
	backend.QueueOptions
	trace int
}

// OutOfOrder lets commands overtake each other, except as events and barriers order them. The calls that
// wait ([Read], [Write], [Download], [Queue.Wait]) still come after all earlier commands.
func OutOfOrder() QueueOption {
	return QueueOption{func(o *queueOptions) { o.OutOfOrder = true }}
}

// Profiling makes [Event.Times] work.
func Profiling() QueueOption {
	return QueueOption{func(o *queueOptions) { o.Profiling = true }}
}

// NewQueue makes a queue.
func (d *Device) NewQueue(options ...QueueOption) (*Queue, error) {
	device, err := acquire("device", d.ref())
	if err != nil {
		return nil, err
	}
	defer device.Drop()
	var o queueOptions
	for _, option := range options {
		if option.apply != nil {
			option.apply(&o)
		}
	}
	q, err := device.Context.NewQueue(o.QueueOptions)
	if err != nil {
		return nil, err
	}
	q.KeepTrace(o.trace)
	return (*Queue)(own.NewRef(&q.Object, q)), nil
}

// Launch queues a kernel over a range and returns at once. It makes no event and allocates nothing, unless
// the queue was made with [Tracing].
//
// Each argument is checked against its parameter, and values are copied before Launch returns:
//
//	global or constant pointer   a *Buffer of the same device
//	local pointer                Local[T](n)
//	scalar                       a Go number of the same size, integer or floating-point as the parameter is
//	vector                       an array, as [4]float32 for a float4
//	struct                       a struct of the same size and layout, with no Go pointer in it
func (q *Queue) Launch(k *Kernel, r NDRange, args ...any) error {
	_, err := q.launch(k, &r, args, nil, false)
	return err
}

// Submit is [Queue.Launch] that starts after some events and has an event of its own.
func (q *Queue) Submit(k *Kernel, r NDRange, after []*Event, args ...any) (*Event, error) {
	return q.launch(k, &r, args, after, true)
}

func (q *Queue) launch(k *Kernel, r *NDRange, args []any, after []*Event, signal bool) (*Event, error) {
	queue, err := acquire("queue", q.ref())
	if err != nil {
		return nil, err
	}
	defer queue.Drop()
	kernel, err := acquire("kernel", k.ref())
	if err != nil {
		return nil, err
	}
	defer kernel.Drop()
	e, err := queue.Launch(kernel, r.sides(), args, coreEvents(after), signal)
	return (*Event)(e), err
}

// Barrier completes after all earlier commands and the given events, which may be of other queues of the
// device. Later commands wait for it.
func (q *Queue) Barrier(after ...*Event) (*Event, error) {
	return q.submit(core.Command{Op: core.OpBarrier}, nil, nil, after)
}

// Wait returns once every command that was submitted before it has ended. It returns the first failure of
// a command, or of a graph's host function, since the last Wait.
func (q *Queue) Wait(ctx context.Context) error {
	queue, err := acquire("queue", q.ref())
	if err != nil {
		return err
	}
	defer queue.Drop()
	return queue.Wait(ctx)
}

// Close releases the queue. Commands that are on it still run.
func (q *Queue) Close() error { return q.ref().Close() }

func (q *Queue) ref() *own.Ref[core.Queue] { return (*own.Ref[core.Queue])(q) }
