package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

func (g *generator) tile(rows, columns int) {
	if bytes := columns * g.Element; g.Fetch.C {
		c := g.walk(regA0, regTileC, g.ldc())
		for range rows {
			for offset := 0; offset < bytes; offset += lineBytes {
				g.Prefetch(x86.L1, c.at(0).Plus(offset))
			}
			g.Prefetch(x86.L1, c.at(0).Plus(bytes-1))
			g.step(&c)
		}
	}
	switch g.Job {
	case Dot:
		g.epilogue(g.dot(rows, columns))
	case Finish:
		g.epilogue(g.loaded(columns))
	default:
		g.epilogue(g.outer(rows, columns))
	}
	g.moveStream(argStreamTile)
}

// loaded emits the loading of a row's sums. The register of B is the offset of their tile.
func (g *generator) loaded(columns int) sums {
	s := sums{rows: 1, rowBytes: columns * g.Element, pieceBytes: g.Vector, perPiece: 1}
	s.perRow, s.free = s.pieces(), s.pieces()
	g.setMask(s.bytes(s.pieces()-1), 0)
	s.inRow(0, func(n, offset, bytes int) {
		from := x86.At(regTileA, offset).Indexed(regTileB, 1)
		g.load(n, bytes, from)
		if g.Fetch.A != 0 {
			g.Prefetch(x86.L1, from.Plus(g.Fetch.A))
		}
	})
	return s
}

// stream emits one turn's share of the fetching.
func (g *generator) stream() {
	lines := cursor{bases: [2]x86.Reg{regStream}, single: regLDA}
	if g.Fetch.Across == Lines {
		lines.across = lineBytes
	}
	for i := range g.Fetch.Stream {
		g.Prefetch(g.Fetch.level(), lines.at(i))
	}
	g.moveStream(argStreamTurn)
}

func (g *generator) moveStream(by x86.Operand) {
	if g.Fetch.Stream > 0 {
		g.Add(regStream, by)
	}
}

// joinChains adds up the chains, which have so many registers each, into the first.
func (g *generator) joinChains(registers int) {
	for chains := g.Chains; chains > 1; chains /= 2 {
		for n := range chains / 2 * registers {
			g.op(g.add, g.Vector, n, n, n+chains/2*registers)
		}
	}
}

// sums says which registers hold a tile. Each row is cut into pieces of one size, of which the last may be short.
type sums struct {
	rows, rowBytes, pieceBytes int
	// The register of a piece is first + row*perRow + piece*perPiece. Those from free on are not in use.
	first, perRow, perPiece, free int
}

func (s sums) pieces() int                 { return (s.rowBytes + s.pieceBytes - 1) / s.pieceBytes }
func (s sums) bytes(piece int) int         { return min(s.pieceBytes, s.rowBytes-piece*s.pieceBytes) }
func (s sums) register(row, piece int) int { return s.first + row*s.perRow + piece*s.perPiece }

// inRow calls f for each piece of a row, with its register, offset and size.
func (s sums) inRow(row int, f func(n, offset, bytes int)) {
	for piece := range s.pieces() {
		f(s.register(row, piece), piece*s.pieceBytes, s.bytes(piece))
	}
}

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

// pace follows the stores of a row of C with idle ones. Processors fetch the lines of all the stores that wait in
// their queue. If more of those fall into one set of the cache than it has ways, they evict each other unwritten.
func (g *generator) pace(stores int) {
	for range g.Pace - stores {
		g.Store(slotIdle, regArgs)
	}
}
