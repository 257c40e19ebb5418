package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// OuterRows returns the most rows that an Outer tile of some vectors can have, with or without a partial one.
func (m Machine) OuterRows(vectors int, masked bool) int {
	spare := vectors + 1 // a row of B and an element of A
	if m.Vector == AVX2 {
		if masked {
			spare++
		}
		spare = max(spare, 3) // what the epilogue needs
	}
	return (m.Registers() - spare) / vectors
}

// straightLine is the most multiplications that a tile of constant depth has without a loop.
const straightLine = 160

// outer emits the sums of a tile. Each element gets its terms one by one in order, whatever the tile's
// shape, so the shape has no bearing on the result.
func (g *generator) outer(rows, columns int) sums {
	s := sums{rows: rows, rowBytes: columns * g.Element, pieceBytes: g.Vector, perPiece: 1}
	vectors := s.pieces()
	s.perRow, s.free = vectors, rows*vectors
	firstB, elementA := s.free, s.free+vectors

	var a cursor
	if g.TransA {
		a = g.walk(regA0, regRowA, g.lda())
		a.across = g.Element
	} else {
		a = g.walk(regA0, regRowA, constant(g.Element))
		g.spread(&a, rows, g.LDA, regA1, regLDA, regLDA3)
	}
	b := g.walk(regB0, regTileB, g.ldb())
	if !g.Padded {
		g.setMask(s.bytes(vectors-1), 0)
	}
	for n := range s.free {
		g.zero(n)
	}

	term := func() {
		s.inRow(0, func(piece, offset, bytes int) {
			if g.Padded {
				bytes = widthFor(bytes)
			}
			g.load(firstB+piece, bytes, b.at(0).Plus(offset))
			if g.Fetch.B != 0 && offset%lineBytes == 0 {
				g.Prefetch(x86.L1, b.at(0).Plus(offset+g.Fetch.B))
			}
		})
		for row := range rows {
			if vectors == 1 && g.Vector == AVX512 {
				g.opMemory(g.fma, s.rowBytes, row, firstB, a.at(row).Broadcast())
				continue
			}
			g.splat(elementA, s.bytes(0), a.at(row))
			for piece := range vectors {
				g.op(g.fma, s.bytes(piece), s.register(row, piece), firstB+piece, elementA)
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
