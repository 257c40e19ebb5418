package core

import (
	"context"
	"sync"
	"time"

	"github.com/gosycl/gosycl/internal/backend"
)

// grace is how long events are left for a waiter to watch, since waking another goroutine and being woken by it
// takes longer than a short command.
const grace = time.Millisecond

// pendingEvents are a queue's events that have not ended. One goroutine at a time watches them in order, however
// many wait: the first waiter, or else one that is started for it.
type pendingEvents struct {
	mu sync.Mutex
	// events from first on are pending.
	events   []*Event
	first    int
	watching bool
	// timer is armed while there are events that nobody watches.
	timer *time.Timer
	armed bool
}

func (p *pendingEvents) add(e *Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.first > len(p.events)/2 {
		n := copy(p.events, p.events[p.first:])
		clear(p.events[n:])
		p.events, p.first = p.events[:n], 0
	}
	p.events = append(p.events, e)
	switch {
	case p.watching || p.armed:
		return
	case p.timer == nil:
		p.timer = time.AfterFunc(grace, p.expire)
	default:
		p.timer.Reset(grace)
	}
	p.armed = true
}

func (p *pendingEvents) empty() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.first == len(p.events)
}

func (p *pendingEvents) expire() {
	p.mu.Lock()
	p.armed = false
	p.mu.Unlock()
	p.watchFrom(p.claim())
}

// claim makes the caller the watcher and returns the first event, unless there is a watcher or no event.
func (p *pendingEvents) claim() *Event {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watching || p.first == len(p.events) {
		return nil
	}
	p.watching = true
	return p.events[p.first]
}

// next drops the first event, which has ended, and returns the one after it. With none, the watch is over.
func (p *pendingEvents) next() *Event {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.events[p.first] = nil
	if p.first++; p.first < len(p.events) {
		return p.events[p.first]
	}
	p.events, p.first, p.watching = p.events[:0], 0, false
	if cap(p.events) > 1024 {
		p.events = nil // the room for a burst is not kept
	}
	return nil
}

func (p *pendingEvents) watchFrom(e *Event) {
	for ; e != nil; e = p.next() {
		e.watch()
	}
}

// start sees to it that somebody is watching.
func (p *pendingEvents) start() {
	if e := p.claim(); e != nil {
		go p.watchFrom(e)
	}
}

// attend watches up to an event on the caller's goroutine, if nobody else is watching. It only polls for a moment
// if ctx could end the wait, or where the event might overtake the one at hand.
func (p *pendingEvents) attend(ctx context.Context, awaited *Event) {
	var began time.Time
	e := p.claim()
	for ; e != nil && !awaited.over(); e = p.next() {
		if ctx.Done() == nil && (awaited.covers != 0 || e == awaited) {
			e.watch()
			continue
		}
		if began.IsZero() {
			began = time.Now()
		}
		done, err := spin(e.poll, began.Add(awaited.queue.moment()))
		if !done {
			break
		}
		e.finish.Do(func() { e.end(err) })
	}
	if e != nil {
		go p.watchFrom(e)
	}
}

// moment is how long a waiter polls before it sleeps.
func (q *Queue) moment() time.Duration {
	if q.Context.discrete() {
		return 300 * time.Microsecond
	}
	return 30 * time.Microsecond // the device may need the processor
}

// spin polls a command until it has ended, or until a deadline.
func spin(poll func() (bool, error), deadline time.Time) (done bool, err error) {
	select {
	case blockers <- struct{}{}:
	default:
		return false, nil
	}
	// Reading the clock takes about as long as a poll, and would delay noticing the end.
	for i := 0; !done && (i%8 > 0 || time.Until(deadline) > 0); i++ {
		done, err = poll()
	}
	<-blockers
	return done, err
}

// blockers bounds the OS threads that wait inside drivers. Blocking there notices the end soonest; whoever
// finds no room polls instead.
var blockers = make(chan struct{}, 16)

func waitFor(native backend.Event) error {
	const shortest, longest = 50 * time.Microsecond, 5 * time.Millisecond
	for pause := shortest; ; pause = min(pause+pause/4, longest) {
		var done bool
		var err error
		select {
		case blockers <- struct{}{}:
			done, err = native.Wait()
			<-blockers
		default:
			done, err = native.Poll()
		}
		if done {
			return err
		}
		time.Sleep(pause)
	}
}
