package gemm

import (
	"math"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// cyclesPerSlice is the least work for a task, where a thread has several.
const cyclesPerSlice = 12e3

// grid cuts the C of a schedule's work into parts for threads. The parts are problems of their own, each with the
// tiles and the packing that suit its size, and share nothing.
type grid struct {
	// threads is how many it was made for.
	threads      int
	down, across int
	// parts are those that are not the last, and those that are, down and across.
	parts [2][2]*schedule
}

// gridFor returns the grid for some threads. A schedule keeps the latest two.
func (s *schedule) gridFor(threads int) *grid {
	for i := range s.grids {
		if g := s.grids[i].Load(); g != nil && g.threads == threads {
			return g
		}
	}
	g := s.newGrid(threads)
	s.grids[1].Store(s.grids[0].Swap(g))
	return g
}

func (s *schedule) newGrid(threads int) *grid {
	m, n := s.work.m, s.work.n
	rows, columns := s.partSize(threads)
	if s.machine.Vector > 0 {
		part := s.narrowed(rows, columns, thisProcessor())
		rows, columns = part.sliceSize()
	}
	g := &grid{threads: threads, down: ceilDiv(m, rows), across: ceilDiv(n, columns)}
	for i, rows := range [2]int{rows, m - (g.down-1)*rows} {
		for j, columns := range [2]int{columns, n - (g.across-1)*columns} {
			g.parts[i][j] = s.part(rows, columns)
		}
	}
	return g
}

// partSize chooses the parts with which the slowest thread has least to multiply and to fetch.
func (s *strategy) partSize(threads int) (rows, columns int) {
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
	// Finer cuts come out more even, and a thread that is held up leaves some of its share to the others. That is
	// worth a little more fetching.
	const mostRounds, slack = 4, 0.25
	p, best := &s.work, math.Inf(1)
	for rounds := 1; rounds <= min(max(1, int(s.cycles/float64(threads)/cyclesPerSlice)), mostRounds); rounds++ {
		for down := 1; down <= min(p.m, rounds*threads); down++ {
			m, n := ceilDiv(p.m, down), roundUp(ceilDiv(p.n, rounds*threads/down), unit)
			each := float64(m)*float64(n) + fetchA*float64(m) + fetchB*float64(n)
			turns := float64(ceilDiv(ceilDiv(p.m, m)*ceilDiv(p.n, n), threads))
			if cost := each * (turns + slack); cost < best {
				best, rows, columns = cost, m, min(n, p.n)
			}
		}
	}
	return rows, columns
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

// part returns one of the parts, and moves the operands and the bias to where it lies.
func (g *grid) part(index int, o *operands, terms *kernel.Terms) *schedule {
	first := g.parts[0][0]
	p, size := &first.work, first.form.elementBytes()
	row, column := index%g.down, index/g.down
	i, j := row*p.m, column*p.n
	// The distances between the rows of op(A) and of C, and between the columns of op(B) and of C.
	a, b, rowOfC, columnOfC := &o.a, &o.b, p.ldc, 1
	rowOfA, columnOfB := p.lda, 1
	if first.swapped {
		a, b = b, a
	}
	if first.turnsC {
		rowOfC, columnOfC = 1, p.ldc
	}
	if p.form.has(transA) {
		rowOfA = 1
	}
	if p.form.has(transB) {
		columnOfB = p.ldb
	} else if first.panelN > 0 {
		columnOfB = p.k
	}
	if p.k > 0 {
		*a, *b = unsafe.Add(*a, i*rowOfA*size), unsafe.Add(*b, j*columnOfB*size)
	}
	o.c = unsafe.Add(o.c, (i*rowOfC+j*columnOfC)*size)
	terms.Bias = p.biasAt(terms.Bias, i, j)
	return g.parts[(row+1)/g.down][(column+1)/g.across]
}
