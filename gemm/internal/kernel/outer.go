package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// OuterRows returns the most rows that an Outer tile of some vectors can have, with or without a partial one.
func (m Machine) OuterRows(vectors int, masked bool) int {
	return m.mostRows(vectors, masked && m.Vector == AVX2)
}

// mostRows counts on the shorter side of a tile being held in registers while the other passes through one.
func (m Machine) mostRows(columns int, maskRegister bool) int {
	for rows := m.Registers() / columns; ; rows-- {
		spare := min(rows, columns) + 1
		if maskRegister {
			spare++
		}
		if rows*columns+max(spare, 3) <= m.Registers() { // the epilogue takes three
			return rows
		}
	}
}

// straightLine is the most multiplications that a tile of constant depth has without a loop.
const straightLine = 160

// outer emits the sums of a tile. Each element gets its terms one by one in order, whatever the tile's
// shape, so the shape has no bearing on the result.
func (g *generator) outer(rows, columns int) sums {
	s := sums{rows: rows, rowBytes: columns * g.Element, pieceBytes: g.Vector, perPiece: 1}
	vectors := s.pieces()
	s.perRow, s.free = vectors, rows*vectors

	var a cursor
	if g.TransA {
		a = g.walk(regA0, regRowA, g.lda())
		a.across = g.Element
	} else {
		a = g.walk(regA0, regRowA, constant(g.Element))
		g.spread(&a, rows, g.LDA, regA1, regLDA, regLDA3)
	}
	b := g.walk(regB0, regTileB, g.ldb())
	b.single = regLDB // the distance between panels, for a tile that is wider than one
	if !g.Padded {
		g.setMask(s.bytes(vectors-1), 0)
	}
	for n := range s.free {
		g.zero(n)
	}

	loadB := func(into, piece int) {
		bytes, offset := s.bytes(piece), piece*g.Vector
		from := b.at(0).Plus(offset)
		if g.Padded {
			bytes, from = widthFor(bytes), b.at(offset/g.LDB).Plus(offset%g.LDB)
		}
		g.load(into, bytes, from)
		if g.Fetch.B != 0 && offset%lineBytes == 0 {
			g.Prefetch(x86.L1, from.Plus(g.Fetch.B))
		}
	}
	term := func() {
		if g.TransA && g.Fetch.A != 0 {
			g.Prefetch(x86.L1, a.at(0).Plus(g.Fetch.A))
		}
		held, passing := s.free, s.free+min(rows, vectors)
		switch {
		case rows < vectors:
			for row := range rows {
				g.splat(held+row, g.Vector, a.at(row))
			}
			for piece := range vectors {
				loadB(passing, piece)
				for row := range rows {
					g.op(g.fma, s.bytes(piece), s.register(row, piece), passing, held+row)
				}
			}
		case vectors == 1 && g.Vector == AVX512:
			loadB(held, 0)
			for row := range rows {
				g.opMemory(g.fma, s.rowBytes, row, held, a.at(row).Broadcast())
			}
		default:
			for piece := range vectors {
				loadB(held+piece, piece)
			}
			for row := range rows {
				g.splat(passing, s.bytes(0), a.at(row))
				for piece := range vectors {
					g.op(g.fma, s.bytes(piece), s.register(row, piece), held+piece, passing)
				}
			}
		}
		g.step(&a)
		g.step(&b)
	}
	turn := func(terms int) {
		for range terms {
			term()
		}
		g.settle(&a)
		g.settle(&b)
	}

	rest := g.K
	if !g.Whole || g.K*s.free > straightLine {
		g.repeat(regTurns.Operand(), g.K/g.Step(), argTurns, func() {
			g.stream()
			turn(g.Step())
		})
		rest %= g.Step()
	}
	if g.Whole {
		for range rest {
			term()
		}
	} else {
		g.repeat(regTurns.Operand(), 0, argRest, func() { turn(1) })
	}
	return s
}
