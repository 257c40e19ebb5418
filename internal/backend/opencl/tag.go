package opencl

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/ocl"
)

// clock is what a queue needs for tags. It is made for the first one.
//
// OpenCL leaves open what time a marker or barrier carries, and some drivers stamp them before the earlier
// work has ended. So a tag is the end of a real command: the fill of one word.
type clock struct {
	word ocl.Mem
	// aside runs the fills of a queue that has no profiling, which so costs its other commands nothing.
	aside *queue
}

const wordSize = 4

func (q *queue) Tag(after []backend.Event) (backend.Event, error) {
	timed, err := q.openClock()
	if err != nil {
		return nil, err
	}
	if timed == q && q.flags&ocl.QueueOutOfOrderExecModeEnable == 0 {
		return q.stamp(q.clock.word, after)
	}

	earlier, err := q.Barrier(backend.Sync{After: after, Signal: true})
	if err != nil {
		return nil, err
	}
	tag, err := timed.stamp(q.clock.word, []backend.Event{earlier})
	own.Log(earlier.Close()) // the driver keeps an event for the commands that wait for it
	if err != nil {
		return nil, err
	}
	n, waits, _ := q.order(backend.Sync{After: []backend.Event{tag}})
	if err := q.api.EnqueueBarrierWithWaitList(q.handle, n, waits, nil); err != nil {
		return nil, errors.Join(conditions.Name(err), tag.Close())
	}
	return tag, nil
}

func (q *queue) stamp(word ocl.Mem, after []backend.Event) (backend.Event, error) {
	var zero [wordSize]byte
	n, waits, signal := q.order(backend.Sync{After: after, Signal: true})
	return q.queued(q.api.EnqueueFillBuffer(q.handle, word, unsafe.Pointer(&zero), wordSize, 0, wordSize, n, waits, signal))
}

// openClock returns the queue that times the tags.
func (q *queue) openClock() (*queue, error) {
	if q.queueFlags&ocl.QueueProfilingEnable == 0 {
		return nil, fmt.Errorf("%s does not time commands: %w", q.info.Name, errors.ErrUnsupported)
	}
	if q.clock.word == 0 {
		word, err := q.api.CreateBuffer(q.clContext.handle, ocl.MemReadWrite, wordSize, nil)
		if err != nil {
			return nil, conditions.Name(err)
		}
		q.clock.word = word
	}
	if q.flags&ocl.QueueProfilingEnable != 0 {
		return q, nil
	}
	if q.clock.aside == nil {
		aside, err := q.NewQueue(backend.QueueOptions{Profiling: true})
		if err != nil {
			return nil, err
		}
		q.clock.aside = aside.(*queue)
	}
	return q.clock.aside, nil
}

func (q *queue) closeClock() (err error) {
	if q.clock.aside != nil {
		err = q.clock.aside.Close()
	}
	if q.clock.word != 0 {
		err = errors.Join(err, conditions.Name(q.api.ReleaseMemObject(q.clock.word)))
	}
	return err
}
