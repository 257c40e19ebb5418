package gemm

import "github.com/gosycl/gosycl/gemm/internal/kernel"

// strategy is how a problem is done. The order of its sums follows from the problem and the processor alone, never
// from the threads or the addresses of a call, so that the results do not either.
//
// C is cut into blocks of blockM×blockN, which are summed over blockK at a time, in tiles. A block of B stays in
// the second-level cache while the rows of A go by, so A is read where it is unless it is transposed.
//
// The thresholds were fitted on Zen 5 and on Sapphire and Emerald Rapids, with both vector widths.
type strategy struct {
	// machine is zero on the portable path.
	machine kernel.Machine
	cpu     processor
	job     kernel.Job
	// work is the problem that the kernels do. If swapped is set, it is the transposed one, and
	// turnsC says that its result then has to be transposed, which that of a vector does not.
	work            problem
	swapped, turnsC bool
	// fold is set if the last columns share their vector among terms or rows.
	fold bool
	// chains is how many sums each element has. A tiny C needs several to keep the processor busy.
	chains int

	packA, packB bool
	// holdsB is set if all of B is packed at once, so that a thread's next rows of the product can use it again.
	holdsB bool

	tileM, tileN           int
	blockM, blockN, blockK int
	// sliceK, unless it is 0, is how many of a block's terms are summed at a time, in scratch memory.
	sliceK int
	// down is set if a block's tiles are taken column by column.
	down bool
	// pace is the least stores for a row of C. See kernel.Spec.
	pace int
	// panelN is the width of the panels of packed weights.
	panelN int
	// A strip is a part of C that is finished before the next is begun.
	stripM, stripN int
	// keptM or keptN is how many tiles' part of a long operand the second-level cache keeps from call to call.
	keptM, keptN int
	// takesTurns is set if the product, or a thread's part of it, may keep anything.
	takesTurns bool
	prefetch   kernel.Prefetch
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
		return strategy{work: p, cycles: m * n}
	case cpu.vector == 0:
		return strategy{work: p, cycles: m * n * k}
	}
	s := strategy{cpu: cpu, machine: kernel.Machine{Vector: cpu.vector, Element: p.form.elementBytes()}, work: p.tidy()}
	w := s.chooseWay()
	if s.job, s.swapped, s.fold, s.chains = w.job, w.swapped, w.fold, w.chains; w.swapped {
		s.work, s.turnsC = s.work.transposed(), !s.work.givesVector()
	}
	s.cycles = w.cost/2 + (s.bytes(p.m, p.k)+s.bytes(p.k, p.n)+s.bytes(p.m, p.n))/32
	if p.form.has(packedB) {
		s.panelN = panelWidth(s.machine, p.n)
	}
	s.block()
	return s
}

// narrowed returns the strategy for a part of the work. It sums in the same order, so that it gives the same bits.
func (s *strategy) narrowed(rows, columns, depth int) strategy {
	part := strategy{machine: s.machine, cpu: s.cpu, job: s.job, work: s.work, swapped: s.swapped, turnsC: s.turnsC,
		chains: s.chains, blockK: s.blockK, panelN: s.panelN}
	part.work.m, part.work.n, part.work.k = rows, columns, depth
	part.cycles = s.cycles * float64(rows) / float64(s.work.m) * float64(columns) / float64(s.work.n) * float64(depth+1) / float64(s.work.k+1) // k may be 0
	// Only the part with the last columns ends in a partial vector.
	part.fold = s.fold && s.machine.Folds(columns) > 1
	if s.machine.Vector > 0 {
		part.block()
	}
	return part
}

// block settles the tiles, the blocks and the packing. It keeps blockK if that is set.
func (s *strategy) block() {
	s.stripM, s.stripN = s.work.m, s.work.n
	if s.job == kernel.Dot {
		s.blockDot()
	} else {
		s.blockOuter()
	}
	s.keep()
	s.pace = s.paceOfC()
}

// bytes is in floating point, where it cannot overflow.
func (s *strategy) bytes(rows, columns int) float64 {
	return float64(rows) * float64(columns) * float64(s.machine.Element)
}
