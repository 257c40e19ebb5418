package gemm

import (
	"fmt"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/team"
)

// operands point to the first elements of checked matrices.
type operands struct{ a, b, c unsafe.Pointer }

// region is a part of the C of a schedule's work. Its borders are those of tiles.
type region struct{ top, bottom, left, right int }

// cyclesPerThread is the least work that repays another thread, and cyclesPerRound another task for each.
const cyclesPerThread, cyclesPerRound = 10e3, 1.5e6

// run does a checked product or batch, on as many threads as it repays.
func (s *schedule) run(o operands, set *settings) error {
	count := set.products()
	if s.extentC == 0 || count == 0 {
		return nil
	}
	threads := int(min(s.cycles*float64(count)/cyclesPerThread, math.MaxInt32))
	if set.threads > 0 {
		threads = min(threads, set.threads)
	}
	if s.cycles*float64(count) > 2*cyclesPerThread {
		threads = min(threads, team.Enter())
		defer team.Leave()
	}
	var err error
	if threads <= 1 {
		err = s.items(o, set, 0, count, region{0, s.work.m, 0, s.work.n}, 0)
	} else {
		t := &tasks{schedule: s, operands: o, settings: *set, items: count}
		n := t.divide(threads)
		team.Run(t, n, min(n, threads))
		if failure := t.failure.Load(); failure != nil {
			err = *failure
		}
	}
	if err != nil {
		return fmt.Errorf("gemm: %w", err)
	}
	return nil
}

// items does one region of some products of a batch.
func (s *schedule) items(o operands, set *settings, from, to int, r region, member int) error {
	size := s.form.elementBytes()
	all := r == region{0, s.work.m, 0, s.work.n}
	var w worker
	w.schedule, w.member = s, member
	defer w.returnScratch()
	for i := from; i < to && w.err == nil; i++ {
		item := o
		item.c = unsafe.Add(o.c, i*set.strides[2]*size)
		if s.k > 0 {
			item.a, item.b = unsafe.Add(o.a, i*set.strides[0]*size), unsafe.Add(o.b, i*set.strides[1]*size)
		}
		switch {
		case s.machine.Vector == 0 && size == 4:
			portable[float32](s, item, &set.Terms, r)
		case s.machine.Vector == 0:
			portable[float64](s, item, &set.Terms, r)
		case all && s.small && code.Call(code.Ticket(s.whole.Load()), item.a, item.b, item.c, &set.Terms):
		default:
			w.multiply(item, &set.Terms, r)
			if all && w.err == nil {
				s.specialise()
			}
		}
	}
	return w.err
}

// tasks cuts a batch into groups of products, and each product into a grid of regions.
type tasks struct {
	*schedule
	operands
	settings settings
	items    int

	groups, down, across int
	failure              atomic.Pointer[error]
}

// divide chooses the cuts and returns the number of tasks. Tasks share nothing, so each packs what it needs: the
// best grid is the one whose slowest thread has least to multiply and to fetch.
func (t *tasks) divide(threads int) int {
	t.groups, t.down, t.across = min(t.items, 4*threads), 1, 1
	if t.items >= 4*threads || t.items%threads == 0 {
		return t.groups
	}
	p := t.work
	rows, columns := ceilDiv(p.m, t.tileM), ceilDiv(p.n, t.tileN)
	// A row of A or a column of B costs as much to fetch as so many elements of C do to compute.
	fetchA, fetchB := 16.0, 32.0
	if t.packA {
		fetchA *= 3
	}
	// Long products are cut finer, so that a thread which is held up leaves its share to the others.
	rounds := min(max(1, int(t.cycles/float64(threads)/cyclesPerRound)), 4)
	wanted := ceilDiv(threads*rounds, t.groups)
	best := math.Inf(1)
	for down := 1; down <= min(rows, wanted); down++ {
		across := min(columns, wanted/down)
		m, n := float64(min(ceilDiv(rows, down)*t.tileM, p.m)), float64(min(ceilDiv(columns, across)*t.tileN, p.n))
		cost := (m*n + fetchA*m + fetchB*n) * float64(ceilDiv(t.groups*down*across, threads))
		if cost < best {
			best, t.down, t.across = cost, down, across
		}
	}
	return t.groups * t.down * t.across
}

// Do runs one task.
func (t *tasks) Do(task, member int) {
	cut := func(n, unit, part, parts int) (from, to int) {
		units := ceilDiv(n, unit)
		at := func(part int) int { return min(n, (units/parts*part+min(part, units%parts))*unit) }
		return at(part), at(part + 1)
	}
	var r region
	r.top, r.bottom = cut(t.work.m, t.tileM, task%t.down, t.down)
	r.left, r.right = cut(t.work.n, t.tileN, task/t.down%t.across, t.across)
	from, to := cut(t.items, 1, task/t.down/t.across, t.groups)
	if err := t.schedule.items(t.operands, &t.settings, from, to, r, member); err != nil {
		failure := err // only this branch allocates
		t.failure.Store(&failure)
	}
}
