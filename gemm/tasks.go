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
	parts := 1
	if count < 4*threads && count%threads != 0 {
		t.grid = s.gridFor(ceilDiv(threads, count))
		parts = t.grid.down * t.grid.across
	}
	crew.Run(t, t.groups*parts)
	if failure := t.failure.Load(); failure != nil {
		err = *failure
	}
	*t = tasks{}
	idleTasks.Put(t)
	return err
}

// Do runs one task.
func (t *tasks) Do(task, member int) {
	s, o, set := t.schedule, t.operands, t.settings
	if t.grid != nil {
		s = t.grid.part(task/t.groups, &o, &set.Terms)
	}
	count, group := set.products(), task%t.groups
	first := func(group int) int { return count/t.groups*group + min(group, count%t.groups) }
	if err := s.items(o, &set, first(group), first(group+1), member); err != nil {
		failure := err // only this branch allocates
		t.failure.Store(&failure)
	}
}
