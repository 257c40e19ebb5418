package gemm

import "github.com/gosycl/gosycl/gemm/internal/kernel"

// shallow is the most terms for which the rows of B can be read side by side.
const shallow = 64

// blockFewRows is for a B that would take longer to pack than to use. A few of its rows at a time are read from
// end to end, which the prefetchers can follow. Each piece serves all the rows of A at once.
func (s *strategy) blockFewRows() {
	p, size := &s.work, s.machine.Element
	s.down, s.packA = true, s.aliased(p.lda) && s.rereadsSparseA()
	s.slice()
	if s.tileM, s.tileN = s.outerTile(); p.m <= 2 {
		s.tileN = min(256/p.m/size, roundUp(p.n, s.machine.Lanes())) // only memory counts, and it comes in whole lines
	}
	s.narrowStrip()
	s.blockM, s.blockN = s.stripM, s.stripN
	switch {
	case s.bytes(p.k, p.n) <= float64(s.cpu.l2/2):
	case s.bytes(shallow, p.ldb) <= oneStream:
		s.prefetch.B = oneStream / 4
	case s.fetchesFar(p.n) && p.m > 6:
		s.prefetch.B, s.prefetch.Far = 512, true
	default:
		s.prefetch.B = 384
	}
}

// oneStream is how many bytes of short rows are read at a time. They count as one stream.
const oneStream = 32 << 10

// slice sets blockK, and how many of its rows of B are read side by side.
func (s *strategy) slice() {
	p, size, depth := &s.work, s.machine.Element, shallow/2
	// Slices would change the order of terms that are in chains or folded, and a thread's part must keep that.
	fixed := s.chains > 1 || s.blockK > 0 && s.fold && !p.form.has(transA)
	s.depth(blockDepth)
	switch skew := (p.ldb*size + 64) % setSpan; {
	case fixed || p.k <= shallow:
		return
	case s.bytes(shallow, p.ldb) <= oneStream:
		depth = oneStream / size / p.ldb
	case p.m <= 2 && skew < 128:
		depth = 16 // the rows crowd into a few sets of the first-level cache
	}
	if all := min(s.blockK, p.k); depth < all {
		s.sliceK, s.fold = even(all, depth, kernel.OuterStep), false
	}
}
