package levelzero

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ze"
)

// Intel's driver spins while it waits, and looks for a hung device only after 500 ms in one wait.
const (
	// spinTime is how long a wait stays in the driver, which notices the end soonest. Then the caller polls.
	spinTime = 50 * time.Millisecond
	// Every hangCheckInterval, it stays for hangCheckTime.
	hangCheckInterval, hangCheckTime = 3 * time.Second, 550 * time.Millisecond
)

// event is a place in a block, used for one command after another.
type event struct {
	pool   *eventPool
	block  *block
	index  uint32
	handle ze.Event

	// references are the caller's and one for each command that waits for the event. The device reads the
	// event only when it gets to such a command, which would never start if the event were reset by then.
	references atomic.Int32
	failed     atomic.Bool

	queue *queue
	// holds are references to events that the device is past once this one is signalled.
	holds []*event
	// marker says that the host waits for the whole queue.
	marker    bool
	submitted time.Time
	// longWait is when a wait next stays in the driver, in time since submitted. It is 0 before the first wait.
	longWait atomic.Int64
}

func (e *event) Poll() (bool, error) { return e.await(0) }

func (e *event) Wait() (bool, error) {
	now, due := time.Since(e.submitted), time.Duration(e.longWait.Load())
	if now < due {
		return e.await(0)
	}
	e.longWait.Store(int64(now + hangCheckInterval))
	if due == 0 {
		return e.await(spinTime)
	}
	return e.await(hangCheckTime)
}

// await never uses zeEventQueryStatus: in Intel's later drivers only a wait flushes the caches for the host.
func (e *event) await(timeout time.Duration) (bool, error) {
	c := e.pool.zeContext
	lost := c.lost.Load()
	if lost != nil {
		timeout = 0
	}
	err := c.api.EventHostSynchronize(e.handle, uint64(timeout))
	switch {
	case err == nil:
		return true, nil
	case lost != nil:
		err = *lost
	case errors.Is(err, ze.ErrNotReady):
		return false, nil
	default:
		named := conditions.Name(err)
		if errors.Is(named, backend.ErrDeviceLost) {
			c.lost.Store(&named)
		} else if status := c.api.EventQueryStatus(e.handle); status == nil || errors.Is(status, ze.ErrNotReady) {
			return status == nil, nil // the wait alone failed, and the command may still use its memory
		}
		err = named
	}
	e.failed.Store(true)
	return true, err
}

func (e *event) Times() (backend.Times, error) {
	var stamps ze.KernelTimestampResult
	if err := e.pool.api.EventQueryKernelTimestamp(e.handle, &stamps); err != nil {
		return backend.Times{}, fmt.Errorf("read a command's times: %w", conditions.Name(err))
	}
	return e.pool.clock.times(e.submitted, stamps.Global.KernelStart, stamps.Global.KernelEnd)
}

func (e *event) Close() error {
	if e.marker {
		e.queue.settle()
	}
	err := releaseAll(e.holds)
	e.queue, e.holds, e.marker = nil, nil, false
	return errors.Join(err, e.release())
}

func (e *event) release() error {
	if e.references.Add(-1) != 0 {
		return nil
	}
	return e.pool.recycle(e)
}

func releaseAll(events []*event) (err error) {
	for _, e := range events {
		err = errors.Join(err, e.release())
	}
	return err
}
