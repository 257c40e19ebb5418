// Package team shares out short tasks, such as the parts of a product or of a copy, among goroutines.
//
// The caller works too, and never waits for a helper to start. It gets helpers only while fewer than GOMAXPROCS
// goroutines are at work. Between jobs they spin, since waking one takes longer than a task, and they end once
// none has come for a moment. A job allocates nothing, and a helper writes only to a
// cache line of its own, unless it takes over another's tasks.
package team

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Work is a set of independent tasks.
type Work interface {
	// Do runs a task. Member is 0 for the caller, and otherwise names a helper, from 1 up to GOMAXPROCS-1.
	Do(task, member int)
}

// Crew is a caller with the helpers from first on.
type Crew struct {
	first, helpers int
	// Full is the size that the crew would have if no others were at work.
	Full int
	// linger is how long the helpers wait for another job.
	linger time.Duration
}

var (
	// busy counts the members of all crews.
	busy atomic.Int64

	roster struct {
		sync.Mutex
		taken [len(helpers)]bool
		// unaided is the work of a run of jobs that have found no helper. A job that comes after until starts a new run.
		unaided time.Duration
		until   time.Time
	}
)

// worthWaking is the work, in one job or in a run of them, that repays starting helpers and letting them spin.
const worthWaking = 100 * time.Microsecond

// Gather returns a crew of up to so many members, the caller included, which count as at work until Leave. The
// work would take one goroutine about so long.
func Gather(members int, work time.Duration) Crew {
	others := int(busy.Add(1)) - 1
	if members <= 1 {
		return Crew{}
	}
	limit := min(runtime.GOMAXPROCS(0)-1, len(helpers))
	if others >= limit {
		return Crew{}
	}
	roster.Lock()
	defer roster.Unlock()
	c := Crew{Full: min(members, limit+1), linger: min(max(4*work, turn), patience)}
	members = min(members, limit+2-int(busy.Load()))
	for i, first := 0, 0; i < limit && c.Size() < members; i++ {
		if roster.taken[i] {
			first = i + 1
		} else if i+1-first > c.helpers {
			c.first, c.helpers = first, i+1-first
		}
	}
	if work < worthWaking && helpers[c.first].Load() == absent {
		now := time.Now()
		if now.After(roster.until) {
			roster.unaided = 0
		}
		roster.until = now.Add(work + c.linger)
		if roster.unaided += work; roster.unaided < worthWaking {
			return Crew{}
		}
	}
	for i := range c.helpers {
		roster.taken[c.first+i] = true
	}
	busy.Add(int64(c.helpers))
	return c
}

// Size returns the number of members.
func (c Crew) Size() int { return c.helpers + 1 }

// Leave ends Gather.
func (c Crew) Leave() {
	if c.helpers > 0 {
		roster.Lock()
		clear(roster.taken[c.first:][:c.helpers])
		roster.Unlock()
	}
	busy.Add(-int64(c.Size()))
}

// job is what a crew is doing. It is kept at the place of the first helper.
type job struct {
	work Work
	Crew
	tasks int
	_     [lineBytes - 56]byte
	// own is the caller's share.
	own share
	_   [lineBytes - 8]byte
}

var jobs [len(helpers)]job

// Run does the tasks, and returns when all have ended.
func (c Crew) Run(work Work, tasks int) {
	if c.helpers = min(c.helpers, tasks-1); c.helpers <= 0 {
		for task := range tasks {
			work.Do(task, 0)
		}
		return
	}
	j := &jobs[c.first]
	j.work, j.Crew, j.tasks = work, c, tasks
	j.own.Store(int64(j.start(1)) * oneTask)
	for i := range c.helpers {
		helpers[c.first+i].call(j, c.first+i, j.start(i+2)-j.start(i+1))
	}
	j.serve(0, 0)
	for i := range c.helpers {
		helpers[c.first+i].await()
	}
	j.work = nil
}

// start returns the first task in the share of the member at some rank in the crew.
func (j *job) start(rank int) int { return rank * j.tasks / j.Size() }

// serve starts with a member's own share, whose operands its cache may hold from the last job, and goes on to
// what the others have not begun.
func (j *job) serve(rank, member int) {
	for range j.Size() {
		s := &j.own
		if rank > 0 {
			s = &helpers[j.first+rank-1].share
		}
		for left := s.take(); left > 0; left = s.take() {
			j.work.Do(j.start(rank+1)-left, member)
		}
		if rank++; rank == j.Size() {
			rank = 0
		}
	}
}
