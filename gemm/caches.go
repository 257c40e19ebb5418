package gemm

import "github.com/gosycl/gosycl/gemm/internal/kernel"

// ways is those of the first-level cache, whose sets repeat every setSpan bytes.
const ways, setSpan = 12, 4096

// sets returns how many sets of the first-level cache the rows of a matrix take turns in, or more.
func (s *strategy) sets(ld int) int {
	span := setSpan / s.machine.Element
	return span / min(ld&-ld, span)
}

// aliased reports whether the rows of a matrix share one set.
func (s *strategy) aliased(ld int) bool { return s.sets(ld) == 1 }

// sparse reports whether going down a matrix defeats the prefetchers and the TLB.
func (s *strategy) sparse(ld int) bool { return ld >= 2048/s.machine.Element && s.work.k > 16 }

// far reports whether an operand with so many rows of k is well beyond the second-level cache.
func (s *strategy) far(rows int) bool {
	return s.bytes(rows, s.work.k) > 4*float64(s.cpu.l2)
}

// fetchesFar reports whether such an operand is best fetched only as far as that cache. A line that is on its way from
// memory to the first level holds one of Intel's few buffers all the time.
func (s *strategy) fetchesFar(rows int) bool {
	return !s.cpu.amd && s.bytes(rows, s.work.k) > float64(16*s.cpu.l2)
}

// unaligned reports whether the rows of a matrix cannot all start at a multiple of a vector.
func (s *strategy) unaligned(ld int) bool { return ld%s.machine.Lanes() != 0 }

// crowded reports whether the rows of B would be read for several rows of tiles, and evicted each time from their one set.
func (s *strategy) crowded() bool {
	p := &s.work
	return s.aliased(p.ldb) && p.k > 4 && p.m > 4+s.machine.Registers()/4
}

// bearsCrowding reports whether such a B may as well stay where it is: few tiles read it, each from several sets at once.
func (s *strategy) bearsCrowding() bool {
	return s.machine.Vector == kernel.AVX512 && s.work.m <= 32 && s.vectors(s.work.n) > 2
}

// rereadsSparseA reports whether a transposed A would be read in place for several tiles, each time with misses.
func (s *strategy) rereadsSparseA() bool {
	p, vectors := &s.work, s.vectors(s.work.n)
	// AVX2's tiles are so low that even a single column of them comes back to each line.
	evicted := p.k > ways && vectors >= 4 || p.k > shallow && s.machine.Vector == kernel.AVX2
	return p.form.has(transA) && (s.sparse(p.lda) && vectors > 2 || s.aliased(p.lda) && evicted)
}

// paceOfC returns the stores that each row of C must take on AMD's processors, for those in the queue to fit in their
// sets. A row with enough arithmetic needs none.
func (s *strategy) paceOfC() int {
	p, rows := &s.work, s.work.m
	if s.turnsC {
		rows = p.n
	} else if s.bytes(s.blockK, min(p.n, s.tileN)) > float64(32*s.machine.Vector) {
		return 0
	}
	if sets := s.sets(p.ldc); s.cpu.amd && rows > ways*sets {
		return ways / sets
	}
	return 0
}
