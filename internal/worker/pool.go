package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/timing"
)

// Pool runs a job in worker processes. It holds no process, goroutine or timer before its first job, nor
// once its workers have ended, so a pool may be a package-level variable and need never be closed.
type Pool[Q, R any] struct {
	// Environment, if it is set before the first Do, is what workers get instead of the program's present one.
	Environment []string

	job    *Job[Q, R]
	limits Limits
	slots  chan struct{}
	// open ends with Close, and stops the jobs that are running.
	open  context.Context
	close context.CancelFunc

	mu sync.Mutex
	// workers holds those that have not been reaped.
	workers map[*process]*state
	// idle holds those that wait for a job. The last is taken first, so that surplus ones time out.
	idle []*process
}

type state struct {
	busy bool
	// retired workers take no further job.
	retired bool
	// timer ends an idle worker.
	timer *time.Timer
}

// NewPool returns a pool without any worker yet.
func (j *Job[Q, R]) NewPool(limits Limits) *Pool[Q, R] {
	limits = limits.withDefaults()
	p := &Pool[Q, R]{job: j, limits: limits, slots: make(chan struct{}, limits.Workers), workers: map[*process]*state{}}
	p.open, p.close = context.WithCancel(context.Background())
	return p
}

// Do runs the job's handler on q, in a worker that has the caller's present environment and working
// directory. Besides the handler's errors and the context's, it returns [ErrCrashed], [ErrTimeout],
// [ErrOutOfMemory] and [own.ErrClosed].
func (p *Pool[Q, R]) Do(ctx context.Context, q Q) (R, error) {
	var none R
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.open, func() { cancel(stop{own.ErrClosed}) })()
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return none, fmt.Errorf("%s: %w", p.job.name, interrupted(ctx))
	}
	ctx, stopTimer := p.limits.timed(ctx)
	defer stopTimer()
	defer timing.Record(p.job.name, time.Now())

	for mayReuse := true; ; mayReuse = false {
		w, reused, err := p.take(ctx, mayReuse)
		if err != nil {
			return none, err
		}
		var r reply[R]
		err = w.run(ctx, p.job.greeting, request[Q]{q}, &r, p.limits.Memory)
		if err == nil {
			p.put(w, r.Failure == nil || r.Failure.Build)
			return r.Value, r.Failure.err()
		}
		if errors.Is(err, ErrCrashed) || errors.Is(err, ErrTimeout) || errors.Is(err, ErrOutOfMemory) {
			losses.Add(1)
		}
		// A worker may have died just before the job, or of damage from an earlier one. Only the crash
		// of a new worker is this job's own.
		if !reused || !errors.Is(err, ErrCrashed) {
			return none, err
		}
	}
}

// take returns a worker for the holder of a slot.
func (p *Pool[Q, R]) take(ctx context.Context, mayReuse bool) (w *process, reused bool, err error) {
	if ctx.Err() != nil {
		return nil, false, fmt.Errorf("%s: %w", p.job.name, interrupted(ctx))
	}
	now := currentSetting()
	if p.Environment != nil {
		now.environment = p.Environment
	}
	if w = p.takeIdle(); w != nil {
		if mayReuse && w.setting.equal(now) {
			return w, true, nil
		}
		w.end() // which keeps the number of workers within the number of slots
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open.Err() != nil {
		return nil, false, fmt.Errorf("%s: %w", p.job.name, own.ErrClosed)
	}
	if w, err = start(p.job.name, now, p.forget); err == nil {
		p.workers[w] = &state{busy: true}
	}
	return w, false, err
}

func (p *Pool[Q, R]) takeIdle() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	w := p.idle[len(p.idle)-1]
	p.wake(w)
	p.workers[w].busy = true
	return w
}

// wake takes w off the idle list, and reports whether it was there. The caller holds mu.
func (p *Pool[Q, R]) wake(w *process) bool {
	i := slices.Index(p.idle, w)
	if i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
		p.workers[w].timer.Stop()
	}
	return i >= 0
}

// put takes back a worker that has answered.
func (p *Pool[Q, R]) put(w *process, healthy bool) {
	keep := healthy && w.resident() <= p.limits.IdleMemory
	p.mu.Lock()
	s := p.workers[w]
	if keep = keep && s != nil && !s.retired; keep {
		s.busy = false
		s.timer = time.AfterFunc(p.limits.IdleTime, func() { p.expire(w) })
		p.idle = append(p.idle, w)
	}
	p.mu.Unlock()
	if !keep {
		w.end()
	}
}

func (p *Pool[Q, R]) expire(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.wake(w) {
		w.kill()
	}
}

func (p *Pool[Q, R]) forget(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wake(w)
	delete(p.workers, w)
}

// Unload ends the idle workers and waits for them. Busy ones end with their jobs. The pool stays usable.
func (p *Pool[Q, R]) Unload() {
	var idle []*process
	p.mu.Lock()
	for w, s := range p.workers {
		if s.retired = true; !s.busy {
			p.wake(w)
			idle = append(idle, w)
		}
	}
	p.mu.Unlock()
	for _, w := range idle {
		w.end()
	}
}

// Close ends every worker and waits for them. Running, waiting and later jobs fail with [own.ErrClosed].
// Close is idempotent and returns nil.
func (p *Pool[Q, R]) Close() error {
	p.close()
	p.Unload()
	p.mu.Lock()
	busy := slices.Collect(maps.Keys(p.workers))
	p.mu.Unlock()
	for _, w := range busy {
		<-w.ended // Do ends it, and so knows that it did not crash
	}
	return nil
}
