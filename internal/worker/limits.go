package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"
)

var (
	// ErrCrashed reports a worker that ended in the middle of a job.
	ErrCrashed = errors.New("the compiler crashed")
	// ErrTimeout reports a job that ran past [Limits.Time].
	ErrTimeout = errors.New("the compiler did not finish")
	// ErrOutOfMemory reports a job that grew past [Limits.Memory].
	ErrOutOfMemory = errors.New("the compiler ran out of memory")
)

// Limits bound what a compiler's worker processes may take. A field that is not positive has its default.
type Limits struct {
	// Workers is the number of jobs that run at once; others wait. The default is GOMAXPROCS, up to 4.
	Workers int
	// Time is how long a job may run, not counting the wait for a worker. The default is until the
	// context's deadline, or 5 minutes if it has none.
	Time time.Duration
	// Memory is the resident size, in bytes, at which a job is stopped. The default is 4 GiB.
	Memory int64
	// IdleTime is how long a worker waits for another job. The default is 30 seconds.
	IdleTime time.Duration
	// IdleMemory is the resident size, in bytes, past which a worker ends after its job. The default is
	// a quarter of Memory.
	IdleMemory int64
}

func (l Limits) withDefaults() Limits {
	l.Workers = positiveOr(l.Workers, min(runtime.GOMAXPROCS(0), 4))
	l.Memory = positiveOr(l.Memory, 4<<30)
	l.IdleTime = positiveOr(l.IdleTime, 30*time.Second)
	l.IdleMemory = positiveOr(l.IdleMemory, l.Memory/4)
	return l
}

func positiveOr[T ~int | ~int64](value, otherwise T) T {
	if value > 0 {
		return value
	}
	return otherwise
}

// timed applies the time limit to a job's context.
func (l Limits) timed(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok && l.Time <= 0 {
		return ctx, func() {}
	}
	limit := positiveOr(l.Time, 5*time.Minute)
	return context.WithTimeoutCause(ctx, limit, stop{fmt.Errorf("%w within %v", ErrTimeout, limit)})
}

// stop marks the causes that a pool itself gives a context.
type stop struct{ error }

// interrupted returns why a job's context ended.
func interrupted(ctx context.Context) error {
	if s, ok := errors.AsType[stop](context.Cause(ctx)); ok {
		return s.error
	}
	return ctx.Err()
}
