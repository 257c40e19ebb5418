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
	prefetch               kernel.Prefetch
	// small problems are worth a kernel of their own.
	small bool
	// cycles is a rough cost, for sharing the work among threads.
	cycles float64
}

// The parts of a thread's scratch memory.
const (
	scratchB = 1 << 20
	scratchA = code.ScratchBytes - scratchB
)

func chooseStrategy(p problem, cpu processor) strategy {
	size := p.form.elementBytes()
	m, n, k := float64(p.m), float64(p.n), float64(p.k)
	if cpu.vector == 0 || p.k == 0 || p.form.epilogue().Alpha == kernel.Zero {
		return strategy{work: p, tileM: portableTile, tileN: portableTile, cycles: m * n * (k + 1)}
	}
	s := strategy{machine: kernel.Machine{Vector: cpu.vector, Element: size}, work: p.tidy()}
	s.cycles = m*n*k/float64(2*s.machine.Lanes()) + (m*k+k*n+m*n)*float64(size)/32
	s.chooseJob()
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
func (s *strategy) chooseJob() {
	p, lanes := s.work, s.machine.Lanes()
	if p.form.has(packedB) {
		return
	}
	tA, tB := p.form.has(transA), p.form.has(transB)
	vectors := func(n int) float64 { return float64(ceilDiv(n, lanes)) }
	m, n, k := float64(p.m), float64(p.n), float64(p.k)
	const transposing, call = 5, 300 // for each vector; for leaving the problem's own kernel

	best := m * vectors(p.n) * k
	if tB {
		best += transposing * vectors(p.n) * k
	}
	if min(p.m, p.n) <= knob("dotmax", 32) {
		cost := m * n * (float64(knob("dotw", 110))/100*vectors(p.k) + 4)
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
	if tA && p.n <= 32 && n*vectors(p.m)*k+2*transposing*m*vectors(p.n)+call < best*float64(knob("swapw", 100))/100 {
		s.job, s.swapped, s.work = kernel.Outer, true, p.transposed()
	}
}

// even returns the size of the fewest equal blocks of at most about limit that cover n, in whole units.
func even(n, limit, unit int) int {
	return roundUp(ceilDiv(n, ceilDiv(n, max(limit/unit, 1)*unit)), unit)
}

// compact reports whether the problem could be one kernel: one that is short, and whose strides fit in its code.
func (s *strategy) compact() bool {
	p := s.work
	return !s.swapped && !p.form.has(packedB) && s.cycles < float64(knob("small", 20000)) &&
		max(p.lda, p.ldb, p.ldc)*max(p.m, p.n, p.k) < 1<<26 && max(p.lda, p.ldb, p.ldc) < 1<<26
}

func (s *strategy) blockDot(cpu processor) {
	p, size, lanes := s.work, s.machine.Element, s.machine.Lanes()
	s.packA, s.packB = p.form.has(transA), !p.form.has(transB)
	s.tileM, s.tileN = dotTile(s.machine, p.m, p.n)
	s.blockK = even(p.k, knob("dotk", cpu.l2/4)/(min(p.m, p.n)*size), lanes)
	row := paddedRow(s.blockK * size)
	s.blockM = even(p.m, scratchA/row, s.tileM)
	s.blockN = even(p.n, scratchB/row, s.tileN)
	if !s.packB && p.m > s.tileM && p.n > p.m {
		s.blockN = even(p.n, knob("dotn", 0)/row, s.tileN)
	}
	s.small = s.compact() && !s.packA && !s.packB && s.blockK >= p.k
	if !s.small {
		if p.m > p.n {
			s.prefetch.A = knob("dotpf", 0)
		} else {
			s.prefetch.B = knob("dotpf", 0)
		}
	}
}

func (s *strategy) blockOuter(cpu processor) {
	p, size, lanes := s.work, s.machine.Element, s.machine.Lanes()
	tA, tB := p.form.has(transA), p.form.has(transB)
	sizeB := float64(p.k) * float64(roundUp(p.n, lanes)*size)
	s.packB = tB
	if s.compact() && (sizeB <= float64(knob("smallb", cpu.l2/8)) && !tB || sizeB <= code.StackScratch) {
		s.small = true
		s.tileM, s.tileN = outerTile(s.machine, p.m, p.n, tB, false)
		s.blockM, s.blockN, s.blockK = roundUp(p.m, s.tileM), roundUp(p.n, s.tileN), p.k
		return
	}

	depth, blockBytes := knob("kc", 512), min(knob("bb", cpu.l2/2), scratchB)
	switch {
	case p.form.has(packedB):
		s.tileN = panelWidth(s.machine, p.n)
		s.tileM = outerRows(s.machine, p.m, p.n, s.tileN, true)
		depth = knob("pkc", 1024)
		blockBytes = 0
	case !tB && p.m <= knob("skinny", 32) && sizeB > float64(knob("smallb", cpu.l2/8)):
		// Packing B would take longer than using it. A few rows at a time are read from end to end.
		s.tileM, s.tileN = outerTile(s.machine, p.m, p.n, false, true)
		depth, blockBytes = knob("skc", 16), knob("sbb", 32<<10)
		s.prefetch.B = knob("spf", 512)
	default:
		s.packB = tB || p.m > knob("packm", 64) || sizeB > float64(knob("directb", cpu.l2/4))
		s.packA = tA && !s.swapped && p.n > knob("packan", 64)
		s.tileM, s.tileN = outerTile(s.machine, p.m, p.n, s.packB, true)
		s.prefetch.C = knob("pfc", 1) != 0
		s.prefetch.B = knob("pfb", 0)
	}
	s.blockK = even(p.k, depth, min(lanes, depth))
	s.blockN = even(p.n, blockBytes/(s.blockK*size), s.tileN)
	s.blockM = roundUp(p.m, s.tileM)
	if s.packA {
		s.blockM = even(p.m, knob("ab", scratchA)/paddedRow(s.blockK*size), s.tileM)
	}
}

// paddedRow returns the distance between packed rows of some bytes: an odd number of cache lines, so that they
// fall into different sets.
func paddedRow(bytes int) int { return (ceilDiv(bytes, 64) | 1) * 64 }
