package opencl

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ocl"
)

// PoCL 4 and 5 load a kernel's code once for each width of range, and count its users. When a launch ends they
// lower the count of whichever width was used last, so two launches that overlap can end the process, with
// "Assertion `found->ref_count > 0' failed". There a launch waits for those of the same kernel, with other ranges,
// that other queues have been given. The counts belong to the process, so all who open the device share one context.

func needsTurns(info *backend.Info) bool {
	major, _, _ := strings.Cut(info.DriverVersion, ".")
	return info.Platform == pocl && info.Type == backend.CPU && (major == "4" || major == "5")
}

// mostTurns is how many launches are remembered before those of other kernels are looked at, to forget the ended ones.
const mostTurns = 64

type turns struct {
	sync.Mutex
	context ocl.Context
	opens   int
	// latest has the last launch of each kernel on each queue.
	latest []turn
	// What the driver's calls point to lives here, so that they allocate nothing.
	waits  []ocl.Event
	signal ocl.Event
}

type turn struct {
	symbol string
	queue  ocl.CommandQueue
	// size is zero if launches with other ranges may come before this one.
	size  backend.Range
	event ocl.Event
}

func (t *turns) open(create func() (ocl.Context, error)) (_ ocl.Context, err error) {
	t.Lock()
	defer t.Unlock()
	if t.opens == 0 {
		if t.context, err = create(); err != nil {
			return 0, err
		}
	}
	t.opens++
	return t.context, nil
}

func (t *turns) close(api *ocl.API) (err error) {
	t.Lock()
	defer t.Unlock()
	if t.opens--; t.opens > 0 {
		return nil
	}
	for _, old := range t.latest {
		err = errors.Join(err, api.ReleaseEvent(old.event))
	}
	t.latest = nil
	return errors.Join(err, api.ReleaseContext(t.context))
}

// launch has enqueue queue a launch in its turn. The other arguments are those of a launch that need not wait for one.
func (t *turns) launch(api *ocl.API, next turn, n uint32, waits, signal *ocl.Event, enqueue func(uint32, *ocl.Event, *ocl.Event) error) error {
	t.Lock()
	defer t.Unlock()
	full := len(t.latest) >= mostTurns
	t.latest = slices.DeleteFunc(t.latest, func(old turn) bool {
		if !full && old.symbol != next.symbol {
			return false
		}
		status, err := api.EventStatus(old.event)
		return err == nil && status <= ocl.Complete && api.ReleaseEvent(old.event) == nil
	})

	own := -1
	t.waits = append(t.waits[:0], unsafe.Slice(waits, n)...)
	for i, old := range t.latest {
		switch {
		case old.symbol != next.symbol:
		case old.queue == next.queue:
			own = i
		case old.size != next.size:
			t.waits = append(t.waits, old.event)
		}
	}
	if len(t.waits) > 0 {
		waits = &t.waits[0]
	}
	if err := enqueue(uint32(len(t.waits)), waits, &t.signal); err != nil {
		return err
	}
	next.event = t.signal

	// These cannot fail on events that are held, and the launch is queued whatever happens now.
	if signal != nil {
		*signal, _ = next.event, api.RetainEvent(next.event)
	}
	if own < 0 {
		t.latest = append(t.latest, next)
		return nil
	}
	_ = api.ReleaseEvent(t.latest[own].event)
	if t.latest[own].size != next.size {
		next.size = backend.Range{}
	}
	t.latest[own] = next
	return nil
}
