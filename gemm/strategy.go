package gemm

import (
	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// strategy is how a problem is done. It follows from the problem and the processor alone, never from the
// threads or the addresses of a call, so that the results do not either.
//
// C is cut into blocks of blockM×blockN, which are summed over blockK at a time, in tiles. A block of B stays in
// the second-level cache while the rows of A go by, so A is read where it is unless it is transposed.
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

// The parts of a thread's scratch memory.
const (
	scratchB = 1 << 20
	scratchC = 1 << 20
	scratchA = code.ScratchBytes - scratchB - scratchC
)

func chooseStrategy(p problem, cpu processor) strategy {
	size := p.form.elementBytes()
	m, n, k := float64(p.m), float64(p.n), float64(p.k)
	if cpu.vector == 0 || p.k == 0 || p.form.epilogue().Alpha == kernel.Zero {
		return strategy{work: p, tileM: portableTile, tileN: portableTile, cycles: m * n * (k + 1)}
	}
	s := strategy{machine: kernel.Machine{Vector: cpu.vector, Element: size}, work: p.tidy()}
	s.cycles = s.chooseJob(cpu)/2 + (m*k+k*n+m*n)*float64(size)/32
	s.stripN = s.work.n
	if s.job == kernel.Dot {
		s.blockDot(cpu)
	} else {
		s.blockOuter(cpu)
	}
	return s
}

// tidy replaces the leading dimension of a single row, which may be anything.
func (p problem) tidy() problem {
	limit := func(ld *int, transposed bool, rows, columns int) {
		if transposed {
			rows, columns = columns, rows
		}
		if rows == 1 {
			*ld = columns
		}
	}
	limit(&p.lda, p.form.has(transA), p.m, p.k)
	limit(&p.ldb, p.form.has(transB), p.k, p.n)
	limit(&p.ldc, false, p.m, p.n)
	return p
}

// chooseJob picks the direction of the vectors: along n, along k, or along m by swapping the operands. The
// costs are in vector instructions.
func (s *strategy) chooseJob(cpu processor) float64 {
	p, lanes := s.work, s.machine.Lanes()
	tA, tB := p.form.has(transA), p.form.has(transB)
	vectors := func(n int) float64 { return float64(ceilDiv(n, lanes)) }
	m, n, k := float64(p.m), float64(p.n), float64(p.k)
	const transposing = 5 // for each vector
	const call = 300      // for leaving the problem's own kernel
	const latency = 8     // fewer sums than this wait for each other

	best := max(m*vectors(p.n), latency) * k
	if p.form.has(packedB) {
		return best
	}
	if tB {
		// Nothing hides the wait for a B that comes from beyond the second-level cache.
		if best += transposing * vectors(p.n) * k; n*k*float64(s.machine.Element) > float64(cpu.l2) {
			best += float64(knob("fart", 8)) * vectors(p.n) * k
		}
	}
	if tA && m*k*float64(s.machine.Element) > float64(cpu.l2/4) {
		best += transposing * m * vectors(p.k)
	}
	if min(p.m, p.n) <= knob("dotmax", 32) {
		weight := 1.1
		if min(p.m, p.n) > 4 {
			weight = float64(knob("dotw", 130)) / 100
		}
		cost := m * n * (weight*vectors(p.k) + 4)
		if tA {
			cost += transposing*m*vectors(p.k) + call
		}
		if !tB {
			cost += transposing*n*vectors(p.k) + call
		}
		if cost < best {
			best, s.job = cost, kernel.Dot
		}
	}
	detours := 1.0
	if p.form.epilogue().Beta != kernel.Zero {
		detours++
	}
	cost := max(n*vectors(p.m), latency)*k + detours*float64(knob("swapt", 6))*m*vectors(p.n) + float64(knob("swapc", 40))
	if tA && p.n <= knob("swapn", 512) && (tB || p.n <= 64) && cost < best*float64(knob("swapw", 100))/100 {
		best, s.job, s.swapped, s.work = cost, kernel.Outer, true, p.transposed()
	}
	return best
}

// even returns the size of the fewest equal blocks of at most about limit that cover n, in whole units.
func even(n, limit, unit int) int {
	return roundUp(ceilDiv(n, ceilDiv(n, max(limit/unit, 1)*unit)), unit)
}

// compact reports whether the problem could be one kernel: one that is short, and whose strides fit in its code.
func (s *strategy) compact() bool {
	p := s.work
	return !p.form.has(packedB) && s.cycles < float64(knob("small", 75000)) &&
		max(p.lda, p.ldb, p.ldc)*max(p.m, p.n, p.k) < 1<<26 && max(p.lda, p.ldb, p.ldc) < 1<<26
}

func (s *strategy) blockDot(cpu processor) {
	p, size, lanes := s.work, s.machine.Element, s.machine.Lanes()
	s.packA, s.packB = p.form.has(transA), !p.form.has(transB)
	s.tileM, s.tileN = dotTile(s.machine, p.m, p.n)
	s.blockK = even(p.k, min(knob("dotk", cpu.l2/16)/min(p.m, p.n), scratchB/16)/size, lanes)
	row := paddedRow(s.blockK * size)
	s.blockM = even(p.m, scratchA/row, s.tileM)
	s.blockN = even(p.n, scratchB/row, s.tileN)
	if !s.packB && p.m > s.tileM && p.n > p.m {
		s.blockN = even(p.n, knob("dotn", 0)/row, s.tileN)
	}
	s.wholeM = s.tileM
	s.small = s.compact() && !s.packA && !s.packB && s.blockK >= p.k
	down, across := ceilDiv(p.m, s.tileM), ceilDiv(p.n, s.tileN)
	switch {
	case s.small:
	case p.m > p.n && across > 1 && s.tileN <= 5 && knob("dots", 1) > 0:
		s.prefetch = kernel.Prefetch{Stream: min(3, ceilDiv(s.tileM, across)), Across: kernel.RowsOfA}
	case p.m > p.n:
		s.prefetch.A = knob("dotpf", 256)
	case down > 1 && s.tileN <= 5 && !s.packB && knob("dots", 1) > 0:
		s.prefetch = kernel.Prefetch{Stream: min(3, ceilDiv(s.tileN, down)), Across: kernel.RowsOfB}
	default:
		s.prefetch.B = knob("dotpf", 256)
	}
}

func (s *strategy) blockOuter(cpu processor) {
	p, size, lanes := s.work, s.machine.Element, s.machine.Lanes()
	tA, tB := p.form.has(transA), p.form.has(transB)
	row := float64(roundUp(p.n, lanes) * size)
	sizeB := float64(p.k) * row
	// Going down a matrix whose rows are this far apart defeats the prefetchers, the TLB, and often the cache's sets.
	sparse := func(ld int) bool { return ld >= knob("sparse", 2048)/size && p.k > 16 }
	s.packB = tB
	if s.compact() && sizeB <= float64(cpu.l2/8) && (!tB || sizeB <= code.StackScratch) && (!s.swapped || float64(p.m)*row <= code.StackScratch) &&
		(tB || !sparse(p.ldb) || p.m <= knob("sparsem", 64)) && (!tA || !sparse(p.lda) || p.n <= knob("sparsen", 4)*lanes || s.swapped) {
		s.small = true
		s.wholeM, s.tileN = s.outerTile(false)
		s.tileM = even(s.wholeM, kernel.MaxRows, 1)
		s.blockM, s.blockN, s.blockK = roundUp(p.m, s.tileM), roundUp(p.n, s.tileN), p.k
		return
	}

	depth, blockBytes := knob("kc", 512), min(knob("bb", cpu.l2/2), scratchB)
	nearB := sizeB <= float64(knob("directb", cpu.l2/4)) && !sparse(p.ldb)
	switch {
	case p.form.has(packedB):
		s.tileN = panelWidth(s.machine, p.n)
		s.tileM, _ = s.outerRows(s.tileN, true)
		depth = knob("pkc", 1024)
		blockBytes = 0
		if down := ceilDiv(p.m, s.tileM); sizeB <= float64(knob("pnear", cpu.l2/2)) {
		} else if down > knob("ps", 1) {
			s.prefetch.Stream = ceilDiv(4*s.tileN*size, 64*down)
		} else {
			s.prefetch.B = knob("ppb", 1024)
		}
	case !tB && !nearB && (p.m <= knob("skinny", 32) || p.m <= knob("skinny2", 64) && sizeB > float64(cpu.l2)):
		// Packing B would take longer than using it. A few rows at a time are read from end to end.
		s.tileM, s.tileN = s.outerTile(true)
		depth, blockBytes = knob("skc", 32), knob("sbb", 32<<10)
		s.prefetch.B = knob("spf", 256)
	default:
		s.packB = tB || p.m > knob("packm", 128) || !nearB
		s.packA = tA && (sparse(p.lda) && p.n > knob("sparsen", 4)*lanes || float64(p.m)*float64(min(p.k, depth)*size) > float64(knob("directa", cpu.l2/4)))
		s.tileM, s.tileN = s.outerTile(true)
		s.prefetch.C = knob("pfc", 1) != 0
		s.prefetch.B = knob("pfb", 0)
	}
	if s.swapped || s.prefetch.B != 0 && !p.form.has(packedB) {
		s.stripN = even(p.n, min(knob("strip", cpu.l2/4), scratchC/2)/(p.m*size), s.tileN)
	}
	s.blockK = even(p.k, depth, min(lanes, depth))
	s.blockN = even(s.stripN, blockBytes/(s.blockK*size), s.tileN)
	s.blockM = roundUp(p.m, s.tileM)
	if s.prefetch.C && float64(p.m)*float64(p.ldc*size) <= float64(cpu.l2/4) && float64(p.m)*float64(p.k*size) <= float64(cpu.l2/4) {
		s.prefetch.C = false
	}
	if s.prefetch.C && (!tA || s.packA) && float64(p.m)*float64(s.blockK*size) > float64(knob("as", cpu.l2/2)) {
		s.prefetch.Stream, s.prefetch.Across = min(3, ceilDiv(s.tileM, s.blockN/s.tileN)), kernel.RowsOfA
	}
	if s.packA {
		room := knob("ab", scratchA)
		if p.n <= s.blockN && p.n <= knob("abn", 256) {
			room = cpu.l2 / 4
		}
		s.blockM = even(p.m, room/paddedRow(s.blockK*size), s.tileM)
	}
}

// paddedRow returns the distance between packed rows of some bytes: an odd number of cache lines, so that they
// fall into different sets.
func paddedRow(bytes int) int { return (ceilDiv(bytes, 64) | 1) * 64 }
