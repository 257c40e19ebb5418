package gemm

import (
	"math"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// cyclesPerSlice is the least work for a task, where a thread has several.
const cyclesPerSlice = 12e3

// partSize chooses the parts with which the slowest thread has least to multiply and to fetch. Each has one of some
// groups of layers.
func (s *strategy) partSize(use purpose) (rows, columns, groups int) {
	// A row of A or a column of B costs as much to fetch as so many elements of C do to compute. Unless it is packed,
	// that overlaps with the arithmetic. Each column of a C that is turned ends in cache lines that neighbours write too.
	fetchA, unit := 4.0, portableTile
	if s.machine.Vector > 0 {
		fetchA, unit = 4+when(s.packA || s.rereadsSparseA(), 32), max(s.machine.Lanes(), s.panelN)
	}
	fetchB := 4 + when(s.packB, 28) + when(s.turnsC, 6000/float64(s.work.k))
	if s.job == kernel.Dot {
		unit = s.tileN
	}
	// The prefetchers run so many elements past a piece of a row of B that is read in place.
	overrun := 0
	if s.sliceK > 0 {
		overrun = 512 / s.machine.Element
	}
	// Finer cuts come out more even, and a thread that is held up leaves some of its share to the others. That is
	// worth a little more fetching.
	const mostRounds, slack = 4, 0.25
	p, threads, layers, best := &s.work, use.threads, 1, math.Inf(1)
	if use.alone {
		layers = s.layersAtOnce()
	}
	var adding float64
	if layers > 1 {
		adding = s.addingLayers(threads)
	}
	for rounds := 1; rounds <= min(max(1, int(s.cycles/float64(threads)/cyclesPerSlice)), mostRounds); rounds++ {
		tasks := rounds * threads
		for deep := 1; deep <= min(layers, tasks); deep++ {
			share := float64(ceilDiv(layers, deep)) / float64(layers)
			for down := 1; down <= min(p.m, tasks/deep); down++ {
				m, n := ceilDiv(p.m, down), min(p.n, roundUp(ceilDiv(p.n, tasks/deep/down), unit))
				// Operands that do not stay in a thread's second-level cache cost as much as packed ones.
				read := n + overrun*min(p.n-n, 1)
				far := when(share*float64(rounds)*s.bytes(m+read, p.k) > 0.8*float64(s.cpu.l2), float64(s.machine.Vector/2))
				each := share * (float64(m)*float64(roundUp(n, unit)) + max(fetchA, far)*float64(m) + max(fetchB*float64(n), far*float64(read)))
				turns := float64(ceilDiv(ceilDiv(p.m, m)*ceilDiv(p.n, n)*deep, threads))
				if cost := each*(turns+slack) + when(deep > 1, adding); cost < best {
					best, rows, columns, groups = cost, m, n, deep
				}
			}
		}
	}
	return rows, columns, groups
}

// sliceSize returns the size of the slices that a thread's part is cut into, so that other threads can take over from
// one that is slow or late. It cuts only where that is free: where the slices need not each pack the same again,
// and do not spoil a sweep.
func (s *strategy) sliceSize() (rows, columns int) {
	const mostSlices = 4
	slice := func(n, tile int) int {
		if slices := min(mostSlices, int(s.cycles/cyclesPerSlice), n/(2*tile)); slices > 1 {
			return roundUp(ceilDiv(n, slices), tile)
		}
		return n
	}
	switch rows, columns = s.work.m, s.work.n; {
	case s.keptM+s.keptN > 0:
	case s.turnsC:
		if !s.packA {
			columns = slice(columns, s.tileN)
		}
	case s.holdsB || !s.packB && rows >= columns/8:
		rows = slice(rows, max(s.tileM, s.wholeM))
	}
	return rows, columns
}
