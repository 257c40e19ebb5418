package core

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosycl/gosycl/internal/own"
)

// usage records the queues that may be working with a resource, so that it can be freed after them. A
// launch pays one atomic load for it, and needs no event.
type usage struct {
	latest atomic.Pointer[Queue]
	mu     sync.Mutex
	queues []*Queue
}

// usedOn records a command that q has already counted. That order, and setting latest before looking
// for idle queues, keep a queue from being forgotten just as it gets work.
func (u *usage) usedOn(q *Queue) {
	if u.latest.Load() != q {
		u.add(q)
	}
}

func (u *usage) add(q *Queue) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.latest.Store(q)
	if !slices.Contains(u.queues, q) {
		u.queues = append(slices.DeleteFunc(u.queues, (*Queue).idle), q)
	}
}

// whenUnused calls free once the work that has been queued so far has ended: at once if there is none.
func (u *usage) whenUnused(free func() error) error {
	u.mu.Lock()
	queues := slices.Clone(u.queues)
	u.mu.Unlock()
	return whenIdle(queues, free)
}

// marks adds the work that has been queued so far to earlier marks, and leaves out what has ended.
func (u *usage) marks(earlier []mark) []mark {
	u.mu.Lock()
	defer u.mu.Unlock()
	marks := slices.DeleteFunc(earlier, func(m mark) bool { return slices.Contains(u.queues, m.queue) })
	for _, q := range u.queues {
		marks = append(marks, mark{q, q.submitted.Load()})
	}
	return slices.DeleteFunc(marks, mark.passed)
}

// fences returns an event for each queue that has work. The caller has locked none of them.
func fences(queues []*Queue) (events []*Event) {
	for _, q := range queues {
		if fence := q.fence(); fence != nil {
			events = append(events, fence)
		}
	}
	return events
}

func whenIdle(queues []*Queue, free func() error) error {
	fences := fences(queues)
	if len(fences) == 0 {
		return free()
	}
	var left atomic.Int64
	left.Store(int64(len(fences)))
	for _, fence := range fences {
		fence.afterwards(func() {
			if left.Add(-1) == 0 {
				own.Log(free())
			}
		})
	}
	return nil
}
