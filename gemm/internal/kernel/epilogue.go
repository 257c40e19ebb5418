package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// overC calls f for each piece of a tile, with its place in C.
func (g *generator) overC(s sums, f func(n, bytes int, c x86.Operand)) {
	c := g.walk(regA0, regTileC, g.ldc())
	for row := range s.rows {
		s.inRow(row, func(n, offset, bytes int) {
			if g.Detours.C != Direct && g.Job == Outer {
				bytes = widthFor(bytes) // there is room, and a masked store cannot be forwarded to a load
			}
			f(n, bytes, c.at(0).Plus(offset))
		})
		g.step(&c)
	}
}

// epilogue turns sums into C. It goes over the tile once for each term, so two spare registers do.
func (g *generator) epilogue(s sums) {
	value, spare := s.free, s.free+1
	widest := s.bytes(0)
	apply := func(op x86.Op, row int) {
		// With a NaN, min and max give their second operand, so it stays.
		s.inRow(row, func(n, _, bytes int) { g.op(op, bytes, n, value, n) })
	}
	applyAll := func(op x86.Op, from x86.Operand) {
		g.splat(value, widest, from)
		for row := range s.rows {
			apply(op, row)
		}
	}

	if g.Vector == AVX512 || g.Beta != Zero || g.Bias == PerColumn {
		g.setMask(s.bytes(s.pieces()-1), spare)
	}
	if g.Alpha == Any {
		applyAll(g.mul, argAlpha)
	}
	switch g.Beta {
	case One:
		g.overC(s, func(n, bytes int, c x86.Operand) { g.opLoad(g.add, bytes, n, n, c, spare) })
	case Any:
		g.splat(value, widest, argBeta)
		g.overC(s, func(n, bytes int, c x86.Operand) { g.opLoad(g.fma, bytes, n, value, c, spare) })
	}
	switch g.Bias {
	case PerRow:
		g.Mov(regTemp, slotBias)
		for row := range s.rows {
			g.splat(value, widest, x86.At(regTemp, row*g.Element))
			apply(g.add, row)
		}
	case PerColumn:
		g.Mov(regTemp, slotBias)
		s.inRow(0, func(n, offset, bytes int) {
			g.load(value, bytes, x86.At(regTemp, offset))
			for row := range s.rows {
				g.op(g.add, bytes, n+row*s.perRow, n+row*s.perRow, value)
			}
		})
	}
	if g.Clamp {
		applyAll(g.max, argLow)
		applyAll(g.min, argHigh)
	}
	g.overC(s, func(n, bytes int, c x86.Operand) {
		if g.store(c, n, bytes); n%s.perRow == (s.pieces()-1)*s.perPiece && g.Detours.C == Direct {
			g.pace(s.pieces())
		}
	})
}

// pace follows the stores of a row of C with idle ones. AMD's processors fetch the lines of all the stores that wait in
// their queue. If more of those fall into one set of the cache than it has ways, they evict each other unwritten.
func (g *generator) pace(stores int) {
	for range g.Pace - stores {
		g.Store(slotIdle, regArgs)
	}
}
