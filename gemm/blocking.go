package gemm

import (
	"cmp"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// The parts of a thread's scratch memory, in this order.
const (
	scratchB = 1 << 20
	scratchA = code.ScratchBytes - scratchB - scratchC
	scratchC = 1 << 20
)

// stripRows lets a strip of the transpose of C, one tile wide, fit in scratchC.
const stripRows = 512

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

// depth sets blockK to at most about limit, unless it has been set.
func (s *strategy) depth(limit int) {
	s.blockK = cmp.Or(s.blockK, even(s.work.k, limit, s.machine.Lanes()))
}

// blockDot keeps a block of the short operand in the first-level cache, while the rows of the other go by.
func (s *strategy) blockDot(cpu processor) {
	p, size := &s.work, s.machine.Element
	s.packA, s.packB = p.form.has(transA), !p.form.has(transB)
	far := p.m > p.n && p.n > 2 && s.far(p.m, cpu)
	s.tileM, s.tileN = dotTile(s.machine, p.m, p.n, far)
	s.wholeM = s.tileM
	s.depth(max(cpu.l1/2, cpu.l2/48) / (min(p.m, p.n) * size))
	// A load across two cache lines counts as two, so a B that many rows use is aligned first.
	split := p.m >= 64 && p.n > 1 && s.unaligned(p.ldb)
	s.small = s.compact() && !s.packA && !s.packB && !s.turnsC && s.blockK >= p.k && (!split || p.n <= 4)
	if s.small {
		s.blockM, s.blockN = p.m, p.n
		return
	}
	s.packB = s.packB || split
	if s.turnsC {
		s.narrowStrip(cpu)
	}
	row := paddedRow(s.blockK * size)
	s.blockM, s.blockN = even(p.m, scratchA/row, s.tileM), even(p.n, scratchB/row, s.tileN)

	// Rows that serve several tiles leave memory idle after the first, so the next ones are fetched meanwhile.
	const ahead = 256
	switch across := ceilDiv(p.n, s.tileN); {
	case p.m > p.n && (across > 1 || far) && s.tileN <= kernel.MaxStreamingColumns:
		s.prefetch = kernel.Prefetch{Stream: min(kernel.MaxStreamRows, ceilDiv(s.tileM, across)), Across: kernel.RowsOfA}
	case p.m > p.n:
		s.prefetch.A = ahead
	default:
		s.prefetch.B = ahead
	}
}

func (s *strategy) blockOuter(cpu processor) {
	p := &s.work
	tB, sizeB := p.form.has(transB), s.bytes(p.k, roundUp(p.n, s.machine.Lanes()))
	nearB := sizeB <= float64(cpu.l2/4) && !s.sparse(p.ldb)
	// A thread's part comes with the depth of the whole problem's blocks, which it keeps.
	free, shallow := s.blockK == 0, s.blockK > 0 && s.blockK <= 2*fewRowsDepth
	onePass := free || s.blockK >= p.k
	fewRows := !tB && !nearB && !s.crowded() && (p.m <= 32 || p.m <= 64 && sizeB > float64(cpu.l2))
	s.packB = tB
	switch {
	case p.form.has(packedB):
		s.blockPacked(sizeB > float64(cpu.l2/2))
	case onePass && s.fitsOneKernel(sizeB, cpu):
		s.blockSmall()
	case shallow && !onePass, fewRows && (free || shallow):
		s.blockFewRows(cpu)
	default:
		s.packB = tB || p.m > 128 || !nearB || s.crowded()
		s.blockLarge(cpu)
	}
}

// fitsOneKernel reports whether an Outer problem is best done without blocks, with its transposes on the stack.
func (s *strategy) fitsOneKernel(sizeB float64, cpu processor) bool {
	p, most := &s.work, cpu.l2/8
	if p.m <= 16 && !s.sparse(p.ldb) {
		most = cpu.l2 / 2 // B is read only once or twice
	}
	switch {
	case !s.compact() || sizeB > float64(most) || s.rereadsSparseA():
		return false
	case p.form.has(transB):
		return !s.turnsC && sizeB <= code.StackScratch
	case s.turnsC && s.bytes(p.m, roundUp(p.n, s.machine.Lanes())) > code.StackScratch:
		return false
	}
	return !s.crowded() && (!s.sparse(p.ldb) || p.m <= 64)
}

// crowded reports whether the rows of B would be read for more than three rows of tiles, and evicted each time from
// their one set of the first-level cache.
func (s *strategy) crowded() bool {
	p := &s.work
	return s.aliased(p.ldb) && p.k > 4 && p.m > 3*s.machine.Registers()/4 && (p.n > s.machine.Lanes() || p.k >= 32)
}

// rereadsSparseA reports whether a transposed A would be read in place for several tiles, each time with misses.
func (s *strategy) rereadsSparseA() bool {
	p, wide := &s.work, 4*s.machine.Lanes()
	return p.form.has(transA) && (s.sparse(p.lda) && p.n > wide || s.aliased(p.lda) && p.k > 12 && p.n >= wide)
}

func (s *strategy) blockSmall() {
	s.small = true
	s.wholeM, s.tileN = s.outerTile()
	s.tileM = even(s.wholeM, kernel.MaxRows, 1)
	s.blockM, s.blockN, s.blockK = roundUp(s.work.m, s.tileM), roundUp(s.work.n, s.tileN), s.work.k
}

// cut sets the blocks for all the rows, a depth, and so many bytes of B.
func (s *strategy) cut(depth, bytesOfB int) {
	s.depth(depth)
	s.blockM = roundUp(s.work.m, s.tileM)
	s.blockN = even(s.stripN, bytesOfB/(s.blockK*s.machine.Element), s.tileN)
}

// narrowStrip keeps the part of C that is being summed in the second-level cache.
func (s *strategy) narrowStrip(cpu processor) {
	s.stripM = even(s.work.m, stripRows, s.tileM)
	s.stripN = even(s.work.n, min(cpu.l2/4, scratchC/2)/(s.stripM*s.machine.Element), s.tileN)
}

// blockPacked takes the weights one tile's width at a time.
func (s *strategy) blockPacked(far bool) {
	s.tileM, s.tileN = s.packedTile(far)
	down, depth := ceilDiv(s.work.m, s.tileM), 1024
	if down == 1 {
		depth *= 4 // no part of the weights is read twice
	}
	s.cut(depth, 0)
	switch {
	case !far:
	case down > 1 && s.tileN == s.panelN:
		s.prefetch.Stream = ceilDiv(kernel.OuterStep*s.tileN*s.machine.Element, 64*down)
	default:
		s.prefetch.B = 2048
	}
}

const fewRowsDepth = 32

// blockFewRows is for a B that would take longer to pack than to use. A few of its rows at a time are read from
// end to end, which the prefetchers can follow.
func (s *strategy) blockFewRows(cpu processor) {
	p, depth := &s.work, fewRowsDepth
	s.tileM, s.tileN = s.outerTile()
	s.narrowStrip(cpu)
	switch skew := (p.ldb*s.machine.Element + 64) % 4096; {
	case p.k <= 2*depth:
		depth = p.k // a second pass over C would cost more
	case p.m <= 2 && skew < 128:
		depth /= 4 // the rows crowd into a few sets of the first-level cache
	}
	s.cut(depth, 32<<10)
	s.stagesC = p.k > 4*s.blockK
	if s.bytes(p.k, p.n) > float64(cpu.l2/2) {
		s.prefetch.B = 256
		if p.m <= 3 {
			s.prefetch.B *= 2 // the tiles are wider and quicker
		}
	}
}

func (s *strategy) blockLarge(cpu processor) {
	const depth = 512
	p, near := &s.work, float64(cpu.l2/4)
	// Few rows of a transposed A stay in the first-level cache and the TLB, wherever they are. Few columns do not repay
	// packing it, except in a thread's part, which has only a short piece of each row.
	few := (p.k <= 96 || p.n <= 32+4*s.machine.Registers() && s.blockK == 0) && !s.aliased(p.lda)
	s.packA = !few && (s.rereadsSparseA() || p.form.has(transA) && s.bytes(p.m, min(p.k, depth)) > near)
	s.tileM, s.tileN = s.outerTile()
	if s.turnsC {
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
	s.holdsB = s.packB && s.bytes(p.k, roundUp(p.n, s.tileN)) <= float64(min(cpu.l2/2, scratchB))
}
