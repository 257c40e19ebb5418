package core

import (
	"context"
	"runtime"
	"time"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// await queues a write or read that has no dependencies, and waits for it. If that fails while the driver may still
// use the host's memory, it returns the event too.
//
// Where nothing else would learn anything from the command's event, the caller polls the driver's for a moment, and
// makes an Event only if that was not enough. An Event costs a fifth of the time of a short copy.
func (q *Queue) await(ctx context.Context, c *Command) (*Event, error) {
	native, number, err := q.issueUnwatched(c)
	var e *Event
	switch {
	case native != nil:
		// The time until the device answers is free, so the last such event is released in it.
		q.spend(nil)
		spent := new(native)
		if done, failure := spin(native.Poll, time.Now().Add(q.moment())); done && failure == nil {
			runtime.KeepAlive(c.Host)
			q.spend(spent)
			q.advance(number)
			return nil, nil
		}
		q.mu.Lock()
		e = q.watch(native, c, c.pin(), number)
		q.mu.Unlock()
	case err != nil && !exhausted(err):
		return nil, err
	default:
		if e, err = q.run(ctx, c, nil, true); err != nil {
			return nil, err
		}
	}
	return e, e.Wait(ctx)
}

// spend keeps an event that has ended, or nil, and releases the one that was kept.
func (q *Queue) spend(event *backend.Event) {
	if last := q.spent.Swap(event); last != nil {
		own.Log((*last).Close())
	}
}

// issueUnwatched queues a transfer with an event that nobody watches, or returns nothing if there is more to do.
func (q *Queue) issueUnwatched(c *Command) (native backend.Event, number uint64, err error) {
	m := c.device().memory
	// On a device that needs the processor, polling for a long copy would only slow it down.
	long := len(c.Host) > 256<<10 && !q.Context.discrete()
	if long || c.Empty() || m.planned || m.fresh.Load() || q.trace != nil || q.Options.OutOfOrder {
		return nil, 0, nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.next != nil || !q.pending.empty() {
		return nil, 0, nil
	}
	if native, err = c.issue(q.native, backend.Sync{Signal: true}); err != nil {
		return nil, 0, err
	}
	number = q.submitted.Add(1)
	m.usedOn(q)
	return native, number, nil
}
