package levelzero

import (
	"errors"
	"math"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/ze"
)

func (q *queue) Hold() (backend.Event, func() error, error) {
	gate, err := q.plain.get()
	if err != nil {
		return nil, nil, conditions.Name(err)
	}
	release := func() error {
		err := backend.Insist(func() error { return conditions.Name(q.api.EventHostSignal(gate.handle)) })
		own.Log(gate.release())
		return err
	}
	passed, err := q.Barrier(backend.Sync{After: []backend.Event{gate}, Signal: true})
	if err != nil {
		return nil, nil, errors.Join(err, release())
	}
	return passed, release, nil
}

func (*zeContext) Records() (launches, copiesAndFills bool) { return true, true }

// recording is a regular command list. It needs a command queue, and two events tie it into the immediate
// list of a Run: that signals start and waits for end. Whoever waits for one also resets it.
type recording struct {
	*zeContext
	list       ze.CommandList
	queue      ze.CommandQueue
	fence      ze.Fence
	start, end *event
	inOrder    bool
	// overtakable says that there has been a command since the last barrier.
	overtakable bool
	// pending says that the fence has yet to be seen signalled. spoilt says that a Run failed halfway, which
	// leaves the events in no state for another.
	pending, spoilt bool
}

func (c *zeContext) NewRecording(options backend.QueueOptions) (backend.Recording, error) {
	r := &recording{zeContext: c, inOrder: !options.OutOfOrder}
	if err := r.open(); err != nil {
		return nil, errors.Join(conditions.Name(err), r.Close())
	}
	return r, nil
}

func (r *recording) open() (err error) {
	if r.start, err = r.plain.get(); err != nil {
		return err
	}
	if r.end, err = r.plain.get(); err != nil {
		return err
	}
	queue := &ze.CommandQueueDesc{Stype: ze.StructureTypeCommandQueueDesc, Ordinal: r.ordinal, Mode: ze.CommandQueueModeAsynchronous}
	if err := r.api.CommandQueueCreate(r.context, r.id, queue, &r.queue); err != nil {
		return err
	}
	if err := r.api.FenceCreate(r.queue, &ze.FenceDesc{Stype: ze.StructureTypeFenceDesc}, &r.fence); err != nil {
		return err
	}
	list := &ze.CommandListDesc{Stype: ze.StructureTypeCommandListDesc, CommandQueueGroupOrdinal: r.ordinal}
	if err := r.api.CommandListCreate(r.context, r.id, list, &r.list); err != nil {
		return err
	}
	return r.consume(r.list, r.start)
}

// consume makes a list wait for an event and reset it.
func (r *recording) consume(list ze.CommandList, e *event) error {
	if err := r.api.CommandListAppendWaitOnEvents(list, 1, &e.handle); err != nil {
		return err
	}
	return r.api.CommandListAppendEventReset(list, e.handle)
}

func (r *recording) command(add func() error) error {
	if r.inOrder {
		if err := r.Barrier(); err != nil {
			return err
		}
	}
	r.overtakable = true
	return conditions.Name(add())
}

func (r *recording) Launch(k backend.Kernel, size backend.Range) error {
	groups, err := k.(*kernel).shape(size)
	if err != nil {
		return err
	}
	return r.command(func() error {
		return r.api.CommandListAppendLaunchKernel(r.list, k.(*kernel).handle, &groups, 0, 0, nil)
	})
}

func (r *recording) Copy(dst, src backend.Span) error {
	return r.command(func() error {
		return r.api.CommandListAppendMemoryCopy(r.list, address(dst), address(src), uintptr(dst.Size), 0, 0, nil)
	})
}

func (r *recording) Fill(dst backend.Span, pattern []byte) error {
	return r.command(func() error { return r.fill(r.list, dst, pattern, order{}) })
}

func (r *recording) Barrier() error {
	if !r.overtakable {
		return nil
	}
	r.overtakable = false
	return conditions.Name(r.api.CommandListAppendBarrier(r.list, 0, 0, nil))
}

func (r *recording) Seal() error {
	if err := r.api.CommandListAppendBarrier(r.list, r.end.handle, 0, nil); err != nil {
		return conditions.Name(err)
	}
	return conditions.Name(r.api.CommandListClose(r.list))
}

// Run declines while the list is pending: the specification lets a driver change a list as it submits it.
func (r *recording) Run(on backend.Queue) (bool, error) {
	if r.spoilt || r.pending && (r.api.FenceQueryStatus(r.fence) != nil || r.api.FenceReset(r.fence) != nil) {
		return false, nil
	}
	r.pending = false
	q := on.(*queue)
	q.mu.Lock()
	defer q.mu.Unlock()
	_, err := q.submit(nil, nil, false, func(order) error {
		if err := q.drain(r.start.handle); err != nil {
			return err
		}
		if err := r.api.CommandQueueExecuteCommandLists(r.queue, 1, &r.list, r.fence); err != nil {
			return err
		}
		r.pending, q.overtakable = true, true
		return r.consume(q.list, r.end)
	})
	if r.spoilt = err != nil; r.spoilt && r.pending {
		err = errors.Join(err, r.await()) // nothing else keeps later commands behind the list
	}
	return r.pending, err
}

func (r *recording) await() error {
	return backend.Insist(func() error { return released(r.api.FenceHostSynchronize(r.fence, math.MaxUint64)) })
}

func (r *recording) Close() (err error) {
	if r.pending {
		err = r.await() // the fence follows the end event
	}
	if r.list != 0 {
		err = errors.Join(err, released(r.api.CommandListDestroy(r.list)))
	}
	if r.fence != 0 {
		err = errors.Join(err, released(r.api.FenceDestroy(r.fence)))
	}
	if r.queue != 0 {
		err = errors.Join(err, released(r.api.CommandQueueDestroy(r.queue)))
	}
	for _, e := range []*event{r.start, r.end} {
		if e != nil {
			err = errors.Join(err, e.release())
		}
	}
	return err
}
