package opencl

import (
	"errors"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ocl"
)

// waves orders commands by events that never leave it. Barriers would do, but PoCL 3.1 links each to every
// command that is pending, which makes a few thousand of them take many seconds.
type waves struct {
	// queue is the same driver queue as the one given to Begin, with wave set.
	queue
	// Each command waits for the events in before, and adds its own to since.
	before, since []ocl.Event
}

func (c *clContext) NewWaves() backend.Waves {
	w := &waves{queue: queue{clContext: c}}
	w.wave = w
	return w
}

func (w *waves) Begin(q backend.Queue) { w.handle = q.(*queue).handle }

// previous returns the wait list of an enqueue call.
func (w *waves) previous() (uint32, *ocl.Event) {
	if len(w.before) == 0 {
		return 0, nil
	}
	return uint32(len(w.before)), &w.before[0]
}

func (w *waves) added(err error) (backend.Event, error) {
	if err == nil {
		w.since = append(w.since, w.signal)
	}
	return nil, conditions.Name(err)
}

func (w *waves) Next() error {
	const widest = 4 // a wider wave is waited for through one marker
	if err := w.turn(); err != nil || len(w.before) <= widest {
		return err
	}
	n, waits := w.previous()
	if _, err := w.added(w.api.EnqueueMarkerWithWaitList(w.handle, n, waits, &w.signal)); err != nil {
		return err
	}
	return w.turn()
}

// turn makes the latest wave the one to wait for, unless it was empty.
func (w *waves) turn() error {
	if len(w.since) == 0 {
		return nil
	}
	err := w.forget()
	w.before, w.since = w.since, w.before
	return err
}

func (w *waves) forget() (err error) {
	for _, e := range w.before {
		err = errors.Join(err, w.api.ReleaseEvent(e))
	}
	w.before = w.before[:0]
	return conditions.Name(err)
}

func (w *waves) End() error {
	err := w.turn()
	if n, waits := w.previous(); n > 0 {
		err = errors.Join(err, conditions.Name(w.api.EnqueueBarrierWithWaitList(w.handle, n, waits, nil)))
	}
	return errors.Join(err, w.forget())
}
