package gemm

import (
	"sync"
	"sync/atomic"

	"github.com/gosycl/gosycl/internal/team"
)

// tasks cuts a batch into groups of products, and each product into parts.
type tasks struct {
	schedule *schedule
	// grid is nil if the products stay whole.
	grid   *grid
	groups int
	operands
	settings settings
	failure  atomic.Pointer[error]
	wave     wave
	// memory is for the sums of layers, and is kept for the next call.
	memory []byte
}

var (
	idleTasks = sync.Pool{New: func() any { return new(tasks) }}
	serials   atomic.Uintptr
)

// share does a product or batch with a crew.
func (s *schedule) share(crew team.Crew, o operands, set *settings) (err error) {
	// A crew that is short of members keeps to the usual cuts, which have their kernels.
	count, threads := set.products(), crew.Full
	t := idleTasks.Get().(*tasks)
	t.schedule, t.groups, t.operands, t.settings = s, min(count, 4*threads), o, *set
	t.settings.serial = serials.Add(1)
	if count < 4*threads && count%threads != 0 {
		t.grid = s.gridFor(purpose{ceilDiv(threads, count), count == 1})
	}
	switch {
	case t.grid == nil:
		crew.Run(t, t.groups)
	case t.grid.layers == nil:
		crew.Run(t, t.groups*t.grid.down*t.grid.across)
	default:
		t.inLayers(crew)
	}
	if failure := t.failure.Load(); failure != nil {
		err = *failure
	}
	*t = tasks{memory: t.memory}
	idleTasks.Put(t)
	return err
}

// Do runs one task.
func (t *tasks) Do(task, member int) {
	s, o, set := t.schedule, t.operands, t.settings
	if t.grid != nil {
		s = t.grid.part(task/t.groups, &o, &set.Terms)
	}
	from, to := shareOf(set.products(), t.groups, task%t.groups)
	t.report(s.items(o, &set, from, to, member))
}

func (t *tasks) report(err error) {
	if err != nil {
		failure := err // only this branch allocates
		t.failure.Store(&failure)
	}
}

// shareOf returns the bounds of one of some even shares of n.
func shareOf(n, shares, index int) (from, to int) {
	first := func(index int) int { return n/shares*index + min(index, n%shares) }
	return first(index), first(index + 1)
}
