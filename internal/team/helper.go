package team

import (
	"runtime"
	"sync/atomic"
	"time"
)

// A goroutine spins for at most patience before it ends or sleeps, and offers its thread to others after each turn.
// Offering it more often makes the scheduler move the spinners about and put threads to sleep.
const patience, turn = time.Millisecond, 100 * time.Microsecond

// lineBytes is two cache lines, which processors fetch together.
const lineBytes = 128

// share is one word, so that one write calls a helper: its state, and above that the number of its tasks that
// nobody has begun.
type share struct{ atomic.Int64 }

// A helper's states.
const (
	absent  = iota // it has no goroutine
	idle           // it spins
	called         // it has a job, and has not seen that
	working        // it may read the job
	awaited        // and the job's caller sleeps until it has finished

	oneTask = 8
)

// take begins a task, and returns how many were left before.
func (s *share) take() int {
	for {
		word := s.Load()
		if word < oneTask || s.CompareAndSwap(word, word-oneTask) {
			return int(word / oneTask)
		}
	}
}

// change goes from one state to another, and reports whether the helper was in the first.
func (s *share) change(from, to int64) bool {
	for word := s.Load(); word%oneTask == from; word = s.Load() {
		if s.CompareAndSwap(word, word-from+to) {
			return true
		}
	}
	return false
}

type helper struct {
	share
	job      *job
	finished chan struct{}
	_        [lineBytes - 24]byte
}

var helpers [255]helper

func (h *helper) call(j *job, index, tasks int) {
	if h.job != j {
		h.job = j
	}
	if h.Swap(int64(tasks)*oneTask+called) == absent {
		go h.run(index)
	}
}

// await returns when the helper has left the job, all of whose tasks have been begun.
func (h *helper) await() {
	if h.change(called, idle) || spin(patience, func() bool { return h.Load() <= idle }) {
		return
	}
	if h.finished == nil {
		h.finished = make(chan struct{}, 1)
	}
	if h.change(working, awaited) {
		<-h.finished
	}
}

func (h *helper) run(index int) {
	for linger := turn; ; {
		if !spin(linger, func() bool { return h.change(called, working) }) {
			if h.change(idle, absent) {
				return
			}
			continue
		}
		linger = h.job.linger
		h.job.serve(index-h.job.first+1, index+1)
		if h.Swap(idle) == awaited {
			h.finished <- struct{}{}
		}
	}
}

// spin waits a moment for ready, letting other goroutines run now and then.
func spin(limit time.Duration, ready func() bool) bool {
	var start time.Time
	for yielded := time.Duration(0); ; {
		for range 64 {
			if ready() {
				return true
			}
			pause()
		}
		if start.IsZero() {
			start = time.Now()
		}
		switch spent := time.Since(start); {
		case spent > limit:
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
		if helpers[i].Load() != absent {
			n++
		}
	}
	return n
}

// Dismiss returns once the helpers that have no job have ended, or have been given one.
func Dismiss() {
	deadline := time.Now().Add(25 * patience)
	for i := range helpers {
		for helpers[i].Load() != absent && time.Now().Before(deadline) {
			time.Sleep(patience / 8)
		}
	}
}
