package gemm

import "github.com/gosycl/gosycl/gemm/internal/kernel"

// keep is for a product that mostly waits for its long operand, whose rows or panels are a little too much for the
// second-level cache. Going down a matrix in three runs would lose more than it gains.
func (s *strategy) keep() {
	p, cache := &s.work, float64(s.cpu.l2)
	tiles := func(n, tile int) int {
		all := s.bytes(n, p.k)
		if s.takesTurns = all > 0.8*cache; !s.takesTurns || all > 5*cache {
			return 0
		}
		return min(int(0.85*cache/s.bytes(tile, p.k)), ceilDiv(n, tile)/2)
	}
	switch {
	case s.small || min(p.m, p.n) > 16:
	case p.m > p.n && !p.form.has(transA):
		s.keptM = tiles(p.m, s.tileM)
	case p.n > p.m && p.form.has(transB|packedB):
		s.keptN = tiles(p.n, s.tileN)
	}
}

// sweep does a product in three regions, from one end of its long side or from the other. Calls take turns, so that
// one with the same long operand as the last starts on what that left in the cache.
func (w *worker) sweep(o operands, terms *kernel.Terms, backwards bool) {
	r := region{0, w.work.m, 0, w.work.n}
	from, to, kept, tile := &r.left, &r.right, w.keptN, w.tileN
	if w.keptM > 0 {
		from, to, kept, tile = &r.top, &r.bottom, w.keptM, w.tileM
	}
	borders := [...]int{0, kept * tile, (ceilDiv(*to, tile) - kept) * tile, *to}
	if kept == 0 {
		borders[2] = 0
	}
	for i := range 3 {
		if backwards {
			i = 2 - i
		}
		if *from, *to = borders[i], borders[i+1]; *from < *to {
			w.multiply(o, terms, r)
		}
	}
}
