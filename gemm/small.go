package gemm

import (
	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// compact reports whether the problem could be one kernel: one that is short, and whose strides fit in its code.
func (s *strategy) compact() bool {
	p := &s.work
	return !p.form.has(packedB) && s.cycles < 75000 && s.bytes(max(p.lda, p.ldb, p.ldc), max(p.m, p.n, p.k)) < 1<<28
}

// fitsOneKernel reports whether an Outer problem is best done without blocks, and if so settles what is packed.
func (s *strategy) fitsOneKernel(sizeB float64) bool {
	p, most := &s.work, s.cpu.l2/4
	if p.m <= 2 || p.m <= 16 && !s.sparse(p.ldb) {
		most *= 3 // B is read only once or twice
	}
	if !s.compact() || sizeB > float64(most) {
		return false
	}
	small := *s
	small.packA, small.packB = s.rereadsSparseA(), s.packB || s.crowded() || s.sparse(p.ldb) && p.m > 64
	// With few rows or terms, not packing is better than going by blocks.
	if !small.fitsStack() && p.m <= 16 && s.bearsCrowding() {
		small.packB = s.packB
	}
	if !small.fitsStack() && p.k <= s.machine.Registers() {
		small.packA = false
	}
	if !small.fitsStack() {
		return false
	}
	*s = small
	return true
}

func (s *strategy) blockSmall() {
	s.small = true
	s.wholeM, s.tileN = s.outerTile()
	s.tileM = even(s.wholeM, kernel.MaxRows, 1)
	s.blockM, s.blockN, s.blockK = roundUp(s.work.m, s.tileM), roundUp(s.work.n, s.tileN), s.work.k
}

// detours returns what a small problem's own kernel takes through the stack: all that the shared ones pack or turn.
func (s *strategy) detours() (d kernel.Detours) {
	if s.packA {
		d.A = kernel.Turned
	}
	if s.packB {
		d.B = kernel.Copied
		if s.work.form.has(transB) == (s.job == kernel.Outer) {
			d.B = kernel.Turned
		}
	}
	if s.turnsC {
		d.C = kernel.Turned
	}
	return d
}

// fitsStack reports whether the detours of a compact problem do.
func (s *strategy) fitsStack() bool {
	spec := kernel.Spec{Machine: s.machine, Job: s.job, M: s.work.m, N: s.work.n, K: s.work.k, Detours: s.detours()}
	return spec.ScratchBytes() <= code.StackScratch
}
