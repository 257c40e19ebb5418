package core

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gosycl/gosycl/internal/libc"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/timing"
	"github.com/gosycl/gosycl/internal/worker"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/sycljit"
)

// tools are the worker processes that all open devices share. None starts before it is needed.
type tools struct {
	jit    *sycljit.Compiler
	ocloc  *ocloc.Compiler
	trials *worker.Pool[trialRequest, trialReply]
}

// open knows the builders of the open devices.
var open struct {
	sync.Mutex
	builders map[*Builder]bool
	tools    *tools
}

func register(b *Builder) {
	open.Lock()
	defer open.Unlock()
	if len(open.builders) == 0 {
		var defaults worker.Limits
		open.builders = map[*Builder]bool{}
		open.tools = &tools{sycljit.New(defaults), ocloc.New(defaults), trialJob.NewPool(defaults)}
		open.tools.trials.Environment = driverEnvironment()
	}
	open.builders[b], b.tools = true, open.tools
}

// unregister ends the workers with the last device, and waits for them.
func unregister(b *Builder) {
	open.Lock()
	delete(open.builders, b)
	last := len(open.builders) == 0
	open.Unlock()
	if last {
		own.Log(errors.Join(b.tools.jit.Close(), b.tools.ocloc.Close(), b.tools.trials.Close()))
	}
}

func openBuilders() []*Builder {
	open.Lock()
	defer open.Unlock()
	return slices.Collect(maps.Keys(open.builders))
}

// slots bound the calls into drivers' compilers, each of which takes a thread and may take hundreds of megabytes.
type slots struct {
	stage string
	taken chan struct{}
}

// Loading a binary is quick, and does not wait behind compiles.
var (
	compileSlots = slots{"driver-in-process", make(chan struct{}, min(max(2, runtime.GOMAXPROCS(0)), 8))}
	loadSlots    = slots{"load", make(chan struct{}, min(cap(compileSlots.taken), 4))}
)

func (s slots) run(ctx context.Context, f func() error) (err error) {
	select {
	case s.taken <- struct{}{}:
		defer func() { <-s.taken }()
		defer timing.Record(s.stage, time.Now())
		libc.OnKnownThread(func() { err = f() })
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
