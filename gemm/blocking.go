package gemm

import (
	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// The parts of a thread's scratch memory, in this order.
const (
	scratchB = 1 << 20
	scratchA = code.ScratchBytes - scratchB - scratchC
	scratchC = 1 << 20
)

// mostSwappedRows lets a strip of the transpose of C, one tile wide, fit in scratchC.
const mostSwappedRows = 512

// even returns the size of the fewest equal blocks of at most about limit that cover n, in whole units.
func even(n, limit, unit int) int {
	return roundUp(ceilDiv(n, ceilDiv(n, max(limit/unit, 1)*unit)), unit)
}

// paddedRow returns the distance between packed rows of some bytes: an odd number of cache lines, so that they
// fall into different sets.
func paddedRow(bytes int) int { return (ceilDiv(bytes, 64) | 1) * 64 }

// compact reports whether the problem could be one kernel: one that is short, and whose strides fit in its code.
func (s *strategy) compact() bool {
	p := &s.work
	return !p.form.has(packedB) && s.cycles < 75000 && s.bytes(max(p.lda, p.ldb, p.ldc), max(p.m, p.n, p.k)) < 1<<28
}

// blockDot keeps a block of the short operand in the first-level cache, while the rows of the other go by.
func (s *strategy) blockDot(cpu processor) {
	p, size := &s.work, s.machine.Element
	s.packA, s.packB = p.form.has(transA), !p.form.has(transB)
	s.tileM, s.tileN = dotTile(s.machine, p.m, p.n)
	s.wholeM = s.tileM
	s.blockK = even(p.k, max(cpu.l1/2, cpu.l2/48)/(min(p.m, p.n)*size), s.machine.Lanes())
	row := paddedRow(s.blockK * size)
	s.blockM, s.blockN = even(p.m, scratchA/row, s.tileM), even(p.n, scratchB/row, s.tileN)

	down, across := ceilDiv(p.m, s.tileM), ceilDiv(p.n, s.tileN)
	streamsB := p.n > p.m && down > 1 && !s.packB
	if streamsB {
		s.blockN = s.tileN
	}
	s.small = s.compact() && !s.packA && !s.packB && s.blockK >= p.k
	// Rows that serve several tiles leave memory idle after the first, so the next ones are fetched meanwhile.
	const ahead = 256
	switch canStream := s.tileN <= kernel.MaxStreamingColumns; {
	case s.small:
	case p.m > p.n && across > 1 && canStream:
		s.prefetch = kernel.Prefetch{Stream: min(kernel.MaxStreamRows, ceilDiv(s.tileM, across)), Across: kernel.RowsOfA}
	case p.m > p.n:
		s.prefetch.A = ahead
	case streamsB && canStream:
		s.prefetch = kernel.Prefetch{Stream: min(kernel.MaxStreamRows, ceilDiv(s.tileN, down)), Across: kernel.RowsOfB}
	default:
		s.prefetch.B = ahead
	}
}

func (s *strategy) blockOuter(cpu processor) {
	p := &s.work
	tB, columns := p.form.has(transB), roundUp(p.n, s.machine.Lanes())
	sizeB := s.bytes(p.k, columns)
	nearB := sizeB <= float64(cpu.l2/4) && !s.sparse(p.ldb)
	s.packB = tB
	switch {
	case p.form.has(packedB):
		s.blockPacked(sizeB > float64(cpu.l2/2))
	case s.compact() && sizeB <= float64(cpu.l2/8) && !s.rereadsSparseA() && (tB || !s.sparse(p.ldb) || p.m <= 64) &&
		(!tB || sizeB <= code.StackScratch) && (!s.swapped || s.bytes(p.m, columns) <= code.StackScratch):
		s.blockSmall()
	case !tB && !nearB && (p.m <= 32 || p.m <= 64 && sizeB > float64(cpu.l2) && !s.aliased(p.ldb)):
		s.blockFewRows(cpu)
	default:
		s.packB = tB || p.m > 128 || !nearB
		s.blockLarge(cpu)
	}
}

// rereadsSparseA reports whether a transposed A would be read in place for several tiles, each time with misses.
func (s *strategy) rereadsSparseA() bool {
	return s.work.form.has(transA) && s.sparse(s.work.lda) && s.work.n > 4*s.machine.Lanes()
}

func (s *strategy) blockSmall() {
	s.small = true
	s.wholeM, s.tileN = s.outerTile()
	s.tileM = even(s.wholeM, kernel.MaxRows, 1)
	s.blockM, s.blockN, s.blockK = roundUp(s.work.m, s.tileM), roundUp(s.work.n, s.tileN), s.work.k
}

// cut sets the blocks for all the rows, a depth, and so many bytes of B.
func (s *strategy) cut(depth, bytesOfB int) {
	s.blockM, s.blockK = roundUp(s.work.m, s.tileM), even(s.work.k, depth, s.machine.Lanes())
	s.blockN = even(s.stripN, bytesOfB/(s.blockK*s.machine.Element), s.tileN)
}

// narrowStrip keeps the part of C that is being summed in the second-level cache.
func (s *strategy) narrowStrip(cpu processor) {
	s.stripN = even(s.work.n, min(cpu.l2/4, scratchC/2)/(s.work.m*s.machine.Element), s.tileN)
}

// blockPacked takes the weights one tile's width at a time.
func (s *strategy) blockPacked(far bool) {
	s.panelN = panelWidth(s.machine, s.work.n)
	s.tileM, s.tileN = s.packedTile()
	s.cut(1024, 0)
	switch down := ceilDiv(s.work.m, s.tileM); {
	case !far:
	case down > 1 && s.tileN == s.panelN:
		s.prefetch.Stream = ceilDiv(kernel.OuterStep*s.tileN*s.machine.Element, 64*down)
	default:
		s.prefetch.B = 2048
	}
}

// blockFewRows is for a B that would take longer to pack than to use. A few of its rows at a time are read from
// end to end, which the prefetchers can follow.
func (s *strategy) blockFewRows(cpu processor) {
	s.tileM, s.tileN = s.outerTile()
	s.narrowStrip(cpu)
	depth := 32
	if s.work.k <= 2*depth {
		depth = s.work.k // a second pass over C would cost more
	}
	s.cut(depth, 32<<10)
	s.prefetch.B = 256
}

func (s *strategy) blockLarge(cpu processor) {
	const depth = 512
	p, near := &s.work, float64(cpu.l2/4)
	// Few rows of a transposed A stay in the first-level cache and the TLB, wherever they are.
	few := p.k <= 96 && !s.aliased(p.lda)
	s.packA = !few && (s.rereadsSparseA() || p.form.has(transA) && s.bytes(p.m, min(p.k, depth)) > near)
	s.tileM, s.tileN = s.outerTile()
	if s.swapped {
		s.narrowStrip(cpu)
	}
	s.cut(depth, min(cpu.l2/2, scratchB))

	s.prefetch.C = s.bytes(p.m, max(p.ldc, p.k)) > near
	if (s.packA || !p.form.has(transA)) && s.bytes(p.m, s.blockK) > 2*near {
		s.prefetch.Stream, s.prefetch.Across = min(kernel.MaxStreamRows, ceilDiv(s.tileM, s.blockN/s.tileN)), kernel.RowsOfA
	}
	if p.form.has(transA) && !s.packA && s.bytes(p.m, p.k) > near {
		s.prefetch.A = 128
	}
	if s.packA {
		room := scratchA
		if p.n <= min(s.blockN, 256) { // B is cheap to pack again, so A can stay in the cache
			room = cpu.l2 / 4
		}
		s.blockM = even(p.m, room/paddedRow(s.blockK*s.machine.Element), s.tileM)
	}
}
