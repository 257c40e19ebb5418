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

// blockDepth is the usual most for blockK.
const blockDepth = 512

// stripRows lets a strip of the transpose of C, one tile wide, fit in scratchC.
const stripRows = 512

// even returns the size of the fewest equal blocks of at most about limit that cover n, in whole units.
func even(n, limit, unit int) int {
	return roundUp(ceilDiv(n, ceilDiv(n, max(limit/unit, 1)*unit)), unit)
}

// paddedRow returns the distance between packed rows of some bytes: an odd number of cache lines, so that they
// fall into different sets.
func paddedRow(bytes int) int { return (ceilDiv(bytes, 64) | 1) * 64 }

// panelBytes returns the distance between the panels of a block of B. They are written side by side, a row of each in turn.
func (s *strategy) panelBytes() int {
	return paddedRow(s.blockK * s.tileN * s.machine.Element)
}

// depth sets blockK to at most about limit, unless it has been set.
func (s *strategy) depth(limit int) {
	s.blockK = cmp.Or(s.blockK, even(s.work.k, limit, s.machine.Lanes()))
}

// blockDot keeps a block of the short operand in the first-level cache, while the rows of the other go by.
func (s *strategy) blockDot() {
	p, size := &s.work, s.machine.Element
	s.packA, s.packB = p.form.has(transA), !p.form.has(transB)
	// Intel's prefetchers keep up with the rows of a single tile.
	far := p.m > p.n && (p.n > 4 || p.n > 2 && s.cpu.amd) && s.far(p.m)
	s.tileM, s.tileN = dotTile(s.machine, p.m, p.n, far)
	s.wholeM = s.tileM
	if far {
		s.depth(min(s.cpu.l1/2/p.n, 3<<10) / size)
	} else {
		s.depth(max(s.cpu.l1/2, s.cpu.l2/48) / (min(p.m, p.n) * size))
	}
	// A load across two cache lines counts as two, so a B that many rows use is aligned first.
	s.packB = s.packB || p.m >= 64 && p.n > 1 && s.unaligned(p.ldb) && (p.n > 4 || !s.compact())
	if s.small = s.compact() && s.blockK >= p.k && s.fitsStack(); s.small {
		s.blockM, s.blockN = p.m, p.n
		return
	}
	if s.turnsC {
		s.narrowStrip()
	}
	row := paddedRow(s.blockK * size)
	s.blockM, s.blockN = even(p.m, scratchA/row, s.tileM), even(p.n, scratchB/row, s.tileN)

	// Rows that serve several tiles leave memory idle after the first, so the next ones are fetched meanwhile.
	const ahead = 256
	switch across := ceilDiv(p.n, s.tileN); {
	case p.m > p.n && (across > 1 || far) && s.tileN <= kernel.MaxStreamingColumns:
		s.prefetch = kernel.Prefetch{Stream: min(kernel.MaxStreamRows, ceilDiv(s.tileM, across)), Across: kernel.RowsOfA, Far: !s.cpu.amd}
	case p.m > p.n:
		s.prefetch.A = ahead
	default:
		s.prefetch.B = ahead
	}
}

func (s *strategy) blockOuter() {
	p := &s.work
	tB, sizeB := p.form.has(transB), s.bytes(p.k, roundUp(p.n, s.machine.Lanes()))
	nearB := sizeB <= float64(s.cpu.l2/4) && !s.sparse(p.ldb)
	fewRows := p.m <= 30 && (!nearB || s.crowded())
	if p.m > 30 && !nearB && s.bytes(1, p.n) >= 256 {
		fewRows = p.m <= 64 && sizeB > float64(s.cpu.l2/2) || p.m <= 144 && s.far(p.n)
	}
	fewRows = fewRows && !tB && (!s.crowded() || s.bearsCrowding())
	s.packB = tB
	// A thread's part comes with the depth of the whole problem's blocks, which it keeps.
	switch {
	case p.form.has(packedB):
		s.blockPacked()
	case (s.blockK == 0 || s.blockK >= p.k) && s.fitsOneKernel(sizeB):
		s.blockSmall()
	case fewRows:
		s.blockFewRows()
	default:
		s.packB = tB || p.m > 128 || !nearB || s.crowded()
		s.blockLarge()
	}
}

// narrowStrip keeps the part of C that is being summed in the second-level cache.
func (s *strategy) narrowStrip() {
	s.stripM = even(s.work.m, stripRows, s.tileM)
	s.stripN = even(s.work.n, min(s.cpu.l2/4, scratchC/2)/(s.stripM*s.machine.Element), s.tileN)
}

// blockPacked takes the weights one tile's width at a time, for all the rows of a block.
func (s *strategy) blockPacked() {
	p := &s.work
	beyond := s.bytes(p.k, p.n) > float64(s.cpu.l2/2)
	s.down = true
	s.tileM, s.tileN = s.packedTile(beyond)
	down, depth := ceilDiv(p.m, s.tileM), 1024
	switch {
	case down == 1:
		depth *= 4 // no part of the weights is read twice
	case s.fetchesFar(p.n):
		depth = 8 * s.machine.Vector // what has been fetched is soon used
	}
	s.depth(depth)
	// A block of A is read again for each panel.
	s.blockM, s.blockN = even(p.m, min(max(s.cpu.l2/2/(s.blockK*s.machine.Element), 72), 256), s.tileM), roundUp(p.n, s.tileN)
	switch {
	case !beyond:
	case down > 1 && s.tileN == s.panelN:
		s.prefetch = kernel.Prefetch{Stream: ceilDiv(kernel.OuterStep*s.tileN*s.machine.Element, 64*ceilDiv(s.blockM, s.tileM)), Far: true}
	case s.far(p.n):
		// This much is in flight from memory, in all the panels.
		s.prefetch = kernel.Prefetch{B: 12 << 10 * s.panelN / s.tileN, Far: s.fetchesFar(p.n) && s.tileN == s.panelN}
	default:
		s.prefetch.B = 2048
	}
}

func (s *strategy) blockLarge() {
	p, near := &s.work, float64(s.cpu.l2/4)
	// Few rows of a transposed A stay in the first-level cache and the TLB, wherever they are. Few columns do not repay
	// packing it, except in a thread's part, which has only a short piece of each row.
	few := (p.k <= 96 || p.n <= 6*s.machine.Registers()-32 && (s.blockK == 0 || 2*p.m >= p.lda)) && !s.aliased(p.lda)
	s.packA = !few && (s.rereadsSparseA() || p.form.has(transA) && s.bytes(p.m, min(p.k, blockDepth)) > near)
	s.tileM, s.tileN = s.outerTile()
	if s.turnsC {
		s.narrowStrip()
	}
	s.depth(blockDepth)
	panels := min(s.cpu.l2/2, scratchB) / s.panelBytes()
	s.blockM, s.blockN = roundUp(p.m, s.tileM), even(s.stripN, panels*s.tileN, s.tileN)

	s.prefetch.C = s.bytes(p.m, max(p.ldc, p.k)) > near
	if (s.packA || !p.form.has(transA)) && s.bytes(p.m, s.blockK) > 2*near {
		s.prefetch.Stream, s.prefetch.Across, s.prefetch.Far = min(kernel.MaxStreamRows, ceilDiv(s.tileM, s.blockN/s.tileN)), kernel.RowsOfA, true
	}
	if p.form.has(transA) && !s.packA && s.bytes(p.m, p.k) > near {
		s.prefetch.A = 128
	}
	if s.packA {
		room := scratchA
		if p.n <= min(s.blockN, 256) { // B is cheap to pack again, so A can stay in the cache
			room = s.cpu.l2 / 4
		}
		s.blockM = even(p.m, room/paddedRow(s.blockK*s.machine.Element), s.tileM)
	}
	s.holdsB = s.packB && ceilDiv(p.k, s.blockK) <= panels/ceilDiv(p.n, s.tileN)
}
