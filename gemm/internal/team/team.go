// Package team shares out the tasks of a product among goroutines.
//
// The caller works too, and never waits for a helper to start. Helpers join only while fewer than GOMAXPROCS
// goroutines are multiplying. Between products they spin, since waking one takes as long as a small product,
// and they end once none has come for a moment.
package team

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A goroutine spins for patience before it ends or sleeps, and offers its thread to others after each turn.
// Offering it more often makes the scheduler move the spinners about and put threads to sleep.
const patience, turn = 500 * time.Microsecond, 100 * time.Microsecond

// Work is a set of independent tasks.
type Work interface {
	// Do runs a task. Member is 0 for the caller, and no two tasks with one member run at once.
	Do(task, member int)
}

type job struct {
	work    Work
	members int
	taken   []flag
	left    atomic.Int64
	done    sync.WaitGroup
}

// flag and helper fill a cache line each.
type flag struct {
	atomic.Bool
	_ [60]byte
}

type helper struct {
	// seat is nil where there is no goroutine, and waiting where it has no job.
	seat atomic.Pointer[seat]
	_    [56]byte
}

type seat struct {
	*job
	member int
}

var (
	waiting = new(seat)
	helpers [255]helper
	// busy counts the goroutines that are inside Run or have a seat.
	busy atomic.Int64
)

// Enter counts the caller as multiplying until Leave, and returns how many threads it can have, itself included.
func Enter() int { return min(max(1, runtime.GOMAXPROCS(0)-int(busy.Add(1))+1), len(helpers)+1) }

// Leave ends Enter.
func Leave() { busy.Add(-1) }

// Run does tasks with up to so many members, between Enter and Leave.
func Run(work Work, tasks, members int) {
	j := &job{work: work, members: members, taken: make([]flag, tasks)}
	j.left.Store(int64(tasks))
	j.done.Add(1)
	j.recruit()
	j.report(j.serve(0))
	if !spin(func() bool { return j.left.Load() == 0 }) {
		j.done.Wait()
	}
}

func (j *job) recruit() {
	limit := runtime.GOMAXPROCS(0)
	wanted := j.members - 1
	granted := max(0, wanted-max(0, int(busy.Add(int64(wanted)))-limit))
	seats := make([]seat, granted)
	seated := 0
	for i := 0; i < min(limit-1, len(helpers)) && seated < granted; i++ {
		h, s := &helpers[i], &seats[seated]
		*s = seat{j, seated + 1}
		if h.seat.CompareAndSwap(waiting, s) {
			seated++
		} else if h.seat.CompareAndSwap(nil, s) {
			seated++
			go h.run()
		}
	}
	if seated < wanted {
		busy.Add(int64(seated - wanted))
	}
}

// serve starts with the member's own share, whose operands its cache may hold from the last product, and goes on
// to what the others have not begun.
func (j *job) serve(member int) (did int) {
	tasks := len(j.taken)
	first := member * tasks / j.members
	for i := range tasks {
		task := (first + i) % tasks
		if !j.taken[task].Load() && !j.taken[task].Swap(true) {
			j.work.Do(task, member)
			did++
		}
	}
	return did
}

func (j *job) report(did int) {
	if did > 0 && j.left.Add(int64(-did)) == 0 {
		j.done.Done()
	}
}

func (h *helper) run() {
	for {
		s := h.seat.Load()
		did := s.serve(s.member)
		// Being free comes first, so that the caller's next product finds the helper.
		h.seat.Store(waiting)
		busy.Add(-1)
		s.report(did)
		// Its patience starts when the product ends.
		called := func() bool { return h.seat.Load() != waiting }
		spin(func() bool { return s.left.Load() == 0 || called() })
		if !spin(called) && h.seat.CompareAndSwap(waiting, nil) {
			return
		}
	}
}

// spin waits a moment for ready, letting other goroutines run now and then.
func spin(ready func() bool) bool {
	for start, yielded := time.Now(), time.Duration(0); ; {
		for range 64 {
			if ready() {
				return true
			}
			pause()
		}
		switch spent := time.Since(start); {
		case spent > patience:
			return false
		case spent > yielded+turn:
			yielded = spent
			runtime.Gosched()
		}
	}
}

// Helpers returns the number of helper goroutines.
func Helpers() int {
	n := 0
	for i := range helpers {
		if helpers[i].seat.Load() != nil {
			n++
		}
	}
	return n
}

// Dismiss returns once the helpers that have no job have ended, or have been given one.
func Dismiss() {
	for i := range helpers {
		for deadline := time.Now().Add(50 * patience); helpers[i].seat.Load() != nil && time.Now().Before(deadline); {
			time.Sleep(patience / 4)
		}
	}
}
