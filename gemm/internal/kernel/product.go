package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// product emits an Outer or Dot kernel.
func (g *generator) product() {
	scratch := constant(g.scratchRow())
	if g.Detour != Direct {
		g.Store(slotScratch, regScratch)
	}
	if g.Swapped {
		g.Mov(regTemp, regRowA.Operand())
		g.Mov(regRowA, regTileB.Operand())
		g.Mov(regTileB, regTemp.Operand())
	}
	switch g.Detour {
	case Direct:
		g.tiles()
	case TransB:
		g.Mov(regTileC, regScratch.Operand())
		g.transpose(regTileB, regTileC, g.ldb(), scratch, g.N, g.K, true)
		g.Mov(regTileB, slotScratch)
		g.LDB, g.Padded = scratch.bytes, true
		g.tiles()
	case TransC:
		ldc := g.ldc()
		g.Store(slotC, regRowC)
		if g.Beta != Zero {
			g.Mov(regTileC, regScratch.Operand())
			g.transpose(regRowC, regTileC, ldc, scratch, g.N, g.M, true)
		}
		g.Mov(regRowC, slotScratch)
		g.LDC = scratch.bytes
		g.tiles()
		g.Mov(regRowA, slotScratch)
		g.Mov(regRowC, slotC)
		g.transpose(regRowA, regRowC, scratch, ldc, g.M, g.N, false)
	}
}

// tiles emits the loops over the tiles of C.
func (g *generator) tiles() {
	if !g.Whole || g.M > g.TileM {
		g.Store(slotB, regTileB)
	}
	if g.Bias == PerRow {
		g.resetBias()
	}
	if g.Fetch.Stream > 0 {
		g.Mov(regStream, argStream)
	}
	g.bands(g.M, g.TileM, func(rows int, more bool) {
		g.rowOfTiles(rows)
		if !more {
			return
		}
		g.Mov(regTileB, slotB)
		g.moveStream(argStreamRow)
		if g.TransA {
			g.advance(regRowA, constant(g.Element), rows)
		} else {
			g.advance(regRowA, g.lda(), rows)
		}
		g.advance(regRowC, g.ldc(), rows)
		if g.Bias == PerRow {
			g.AddImm(slotBias, rows*g.Element)
		}
	})
}

func (g *generator) resetBias() {
	g.Mov(regTemp, argBias)
	g.Store(slotBias, regTemp)
}

func (g *generator) rowOfTiles(rows int) {
	g.Mov(regTileC, regRowC.Operand())
	if g.Bias == PerColumn {
		g.resetBias()
	}
	bytes := g.TileN * g.Element
	g.repeat(slotColumns, g.N/g.TileN, argColumnTiles, func() {
		g.tile(rows, g.TileN)
		switch {
		case !g.Whole:
			g.Add(regTileB, argPanel)
		case g.N == g.TileN:
			return
		case g.Job == Dot:
			g.advance(regTileB, g.ldb(), g.TileN)
		default:
			g.AddImm(regTileB.Operand(), bytes)
		}
		g.AddImm(regTileC.Operand(), bytes)
		if g.Bias == PerColumn {
			g.AddImm(slotBias, bytes)
		}
	})
	g.tail(g.N%g.TileN, func() { g.tile(rows, g.N%g.TileN) })
}

func (g *generator) tile(rows, columns int) {
	bytes := columns * g.Element
	if g.Fetch.C {
		c := g.walk(regA0, regTileC, g.ldc())
		for range rows {
			for offset := 0; offset < bytes; offset += lineBytes {
				g.Prefetch(x86.L1, c.at(0).Plus(offset))
			}
			g.Prefetch(x86.L1, c.at(0).Plus(bytes-1))
			g.step(&c)
		}
	}
	if g.Job == Dot {
		g.epilogue(g.dot(rows, columns))
	} else {
		g.epilogue(g.outer(rows, columns))
	}
	g.moveStream(argStreamTile)
}

// stream emits one turn's share of the fetching.
func (g *generator) stream() {
	lines := cursor{bases: [2]x86.Reg{regStream}, single: regLDA}
	if g.Fetch.Across == Lines {
		lines.across = lineBytes
	}
	for i := range g.Fetch.Stream {
		g.Prefetch(x86.L2, lines.at(i))
	}
	g.moveStream(argStreamTurn)
}

func (g *generator) moveStream(by x86.Operand) {
	if g.Fetch.Stream > 0 {
		g.Add(regStream, by)
	}
}

// sums says which registers hold a tile. Each row is cut into pieces of one size, of which the last may be short.
type sums struct {
	rows, rowBytes, pieceBytes int
	// The register of a piece is row*perRow + piece*perPiece. Those from free on are not in use.
	perRow, perPiece, free int
}

func (s sums) pieces() int                 { return (s.rowBytes + s.pieceBytes - 1) / s.pieceBytes }
func (s sums) bytes(piece int) int         { return min(s.pieceBytes, s.rowBytes-piece*s.pieceBytes) }
func (s sums) register(row, piece int) int { return row*s.perRow + piece*s.perPiece }

// inRow calls f for each piece of a row, with its register, offset and size.
func (s sums) inRow(row int, f func(n, offset, bytes int)) {
	for piece := range s.pieces() {
		f(s.register(row, piece), piece*s.pieceBytes, s.bytes(piece))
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
	overC := func(f func(n, bytes int, c x86.Operand)) {
		c := g.walk(regA0, regTileC, g.ldc())
		for row := range s.rows {
			s.inRow(row, func(n, offset, bytes int) {
				if g.Detour == TransC {
					bytes = widthFor(bytes) // there is room, and a masked store cannot be forwarded to a load
				}
				f(n, bytes, c.at(0).Plus(offset))
			})
			g.step(&c)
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
		overC(func(n, bytes int, c x86.Operand) { g.opLoad(g.add, bytes, n, n, c, spare) })
	case Any:
		g.splat(value, widest, argBeta)
		overC(func(n, bytes int, c x86.Operand) { g.opLoad(g.fma, bytes, n, value, c, spare) })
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
	overC(func(n, bytes int, c x86.Operand) { g.store(c, n, bytes) })
}
