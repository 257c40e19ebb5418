package gemm

import "github.com/gosycl/gosycl/gemm/internal/kernel"

// strategy is how a problem is done. It follows from the problem and the processor alone, never from the
// threads or the addresses of a call, so that the results do not either.
//
// C is cut into blocks of blockM×blockN, which are summed over blockK at a time, in tiles. A block of B stays in
// the second-level cache while the rows of A go by, so A is read where it is unless it is transposed.
//
// The thresholds here, in blocking.go and in tile.go were fitted on Zen 5 and Sapphire Rapids, with both vector widths.
type strategy struct {
	// machine is zero on the portable path.
	machine kernel.Machine
	job     kernel.Job
	// work is the problem that the kernels do. If swapped is set, it is the transposed one.
	work    problem
	swapped bool

	packA, packB           bool
	tileM, tileN           int
	blockM, blockN, blockK int
	// panelN is the width of the panels of packed weights.
	panelN int
	// stripN is the width of the part of C that is finished before the next is begun.
	stripN   int
	prefetch kernel.Prefetch
	// small problems are worth a kernel of their own.
	small bool
	// wholeM is the height of that kernel's tiles. With its constant strides, it can reach more rows.
	wholeM int
	// cycles is a rough cost, for sharing the work among threads.
	cycles float64
}

func chooseStrategy(p problem, cpu processor) strategy {
	m, n, k := float64(p.m), float64(p.n), float64(p.k)
	switch {
	case p.k == 0 || p.form.epilogue().Alpha == kernel.Zero:
		return strategy{work: p, tileM: portableTile, tileN: portableTile, cycles: m * n}
	case cpu.vector == 0:
		return strategy{work: p, tileM: portableTile, tileN: portableTile, cycles: m * n * k}
	}
	s := strategy{machine: kernel.Machine{Vector: cpu.vector, Element: p.form.elementBytes()}, work: p.tidy()}
	s.cycles = s.chooseJob(cpu)/2 + (s.bytes(p.m, p.k)+s.bytes(p.k, p.n)+s.bytes(p.m, p.n))/32
	s.stripN = s.work.n
	if s.job == kernel.Dot {
		s.blockDot(cpu)
	} else {
		s.blockOuter(cpu)
	}
	return s
}

// bytes is in floating point, where it cannot overflow.
func (s *strategy) bytes(rows, columns int) float64 {
	return float64(rows) * float64(columns) * float64(s.machine.Element)
}

// sparse reports whether going down a matrix defeats the prefetchers and the TLB.
func (s *strategy) sparse(ld int) bool { return ld >= 2048/s.machine.Element && s.work.k > 16 }

// aliased reports whether the rows of a matrix share one set of the first-level cache.
func (s *strategy) aliased(ld int) bool { return ld%(4096/s.machine.Element) == 0 }

// chooseJob picks the direction of the vectors: along n, along k, or along m by swapping the operands. It
// returns the cost of its choice, in vector instructions.
func (s *strategy) chooseJob(cpu processor) float64 {
	const (
		latency   = 8   // fewer sums than this wait for each other
		narrow    = 1.3 // a row of one vector takes a load for each product
		gathering = 4   // a dot product's lanes have to be added up
		farther   = 8   // nothing hides the wait for a B that is transposed from beyond the second-level cache
		call      = 300 // a problem that packs for dot products has no kernel of its own
		swapping  = 40
	)
	p, lanes := s.work, s.machine.Lanes()
	tA, tB := p.form.has(transA), p.form.has(transB)
	m, n, k := float64(p.m), float64(p.n), float64(p.k)
	vectors := func(n int) float64 { return float64(ceilDiv(n, lanes)) }
	outer := func(rows float64, columns int) float64 { return max(rows*max(vectors(columns), narrow), latency) * k }
	when := func(condition bool, cost float64) float64 {
		if condition {
			return cost
		}
		return 0
	}
	transposing := float64(min(2+lanes/4, 5)) // for each vector

	best := outer(m, p.n)
	if p.form.has(packedB) {
		return best
	}
	best += when(tB, (transposing+when(s.bytes(p.k, p.n) > float64(cpu.l2), farther))*vectors(p.n)*k) +
		when(tA && s.bytes(p.m, p.k) > float64(cpu.l2/4), transposing*m*vectors(p.k))

	// Dot products load more than outer ones, and more again once the short side takes several tiles.
	dot := m*n*((1.1+when(min(p.m, p.n) > 4, 0.2))*vectors(p.k)+gathering) +
		when(tA, transposing*m*vectors(p.k)+call) + when(!tB, transposing*n*vectors(p.k)+call)
	if min(p.m, p.n) <= 32 && dot < best {
		best, s.job = dot, kernel.Dot
	}

	// The transpose of C is transposed back, and first made from C if that counts.
	swap := outer(n, p.m) + (1+when(p.form.epilogue().Beta != kernel.Zero, 1))*(transposing+1)*m*vectors(p.n) + swapping
	swap *= 1 + when(s.aliased(p.lda) || s.aliased(p.ldc), 0.2)
	if tA && (p.n <= 64 || tB && p.n <= mostSwappedRows) && swap < best {
		best, s.job, s.swapped, s.work = swap, kernel.Outer, true, p.transposed()
	}
	return best
}
