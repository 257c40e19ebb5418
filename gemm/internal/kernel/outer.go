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

// outer emits the sums of a tile. The order in which an element gets its terms does not depend on the tile's
// shape, so neither does the result.
func (g *generator) outer(rows, columns int) sums {
	s := sums{rows: rows, rowBytes: columns * g.Element, pieceBytes: g.Vector, perPiece: 1}
	vectors := s.pieces()
	chains := max(g.Chains, 1)
	s.perRow, s.free = vectors, chains*rows*vectors

	if !g.Padded {
		g.setMask(s.bytes(vectors-1), 0)
	}
	if g.Resume {
		g.overC(s, func(n, bytes int, c x86.Operand) { g.load(n, bytes, c) })
	} else {
		for n := range s.free {
			g.zero(n)
		}
	}

	var a cursor
	if g.TransA {
		a = g.walk(regA0, regTileA, g.lda())
		a.across = g.Element
	} else {
		a = g.walk(regA0, regTileA, constant(g.Element))
		g.spread(&a, rows, g.LDA, regA1, regLDA, regLDA3)
	}
	b := g.walk(regB0, regTileB, g.ldb())
	b.single = regLDB // the distance between panels, for a tile that is wider than one

	pieceOfB := func(piece int) (from x86.Operand, bytes int) {
		bytes, offset := s.bytes(piece), piece*g.Vector
		if g.Padded {
			return b.at(offset / g.LDB).Plus(offset % g.LDB), widthFor(bytes)
		}
		return b.at(0).Plus(offset), bytes
	}
	loadB := func(into, piece int) {
		from, bytes := pieceOfB(piece)
		g.load(into, bytes, from)
		if g.Fetch.B != 0 && piece*g.Vector%lineBytes == 0 {
			g.Prefetch(g.Fetch.level(), from.Plus(g.Fetch.B))
		}
	}
	// terms emits so many terms, and leaves their last vector to a fold if there is one.
	terms := func(count int, f *fold) {
		for i := range count {
			if g.TransA && g.Fetch.A != 0 {
				g.Prefetch(x86.L1, a.at(0).Plus(g.Fetch.A))
			}
			if f == nil {
				chain := s
				chain.first = i % chains * rows * vectors
				g.products(chain, vectors, &a, loadB)
			} else {
				from, bytes := pieceOfB(vectors - 1)
				f.term(i, &a, from, bytes)
				g.products(s, vectors-1, &a, loadB)
			}
			g.step(&a, &b)
		}
	}
	turn := func(count int, f *fold) {
		terms(count, f)
		g.settle(&a, &b)
	}

	f, rest := g.foldOf(s), g.K%g.Step()
	if g.Whole && g.K*rows*vectors <= straightLine {
		terms(g.K-rest, f)
	} else {
		g.repeat(regTurns.Operand(), g.K/g.Step(), argTurns, func() {
			g.stream()
			turn(g.Step(), f)
		})
	}
	if f != nil {
		f.unfold()
	}
	g.joinChains(rows * vectors)
	if chains = 1; g.Whole {
		terms(rest, nil)
	} else {
		g.repeat(regTurns.Operand(), 0, argRest, func() { turn(1, nil) })
	}
	return s
}

// products adds one term to the first vectors of each row. The shorter side is held in registers, while the other
// passes through one.
func (g *generator) products(s sums, vectors int, a *cursor, loadB func(into, piece int)) {
	held, passing := s.free, s.free+min(s.rows, vectors)
	switch {
	case vectors == 0:
	case s.rows < vectors:
		for row := range s.rows {
			g.splat(held+row, g.Vector, a.at(row))
		}
		for piece := range vectors {
			loadB(passing, piece)
			for row := range s.rows {
				g.op(g.fma, s.bytes(piece), s.register(row, piece), passing, held+row)
			}
		}
	case vectors == 1 && g.Vector == AVX512:
		loadB(held, 0)
		for row := range s.rows {
			g.opMemory(g.fma, s.bytes(0), s.register(row, 0), held, a.at(row).Broadcast())
		}
	default:
		for piece := range vectors {
			loadB(held+piece, piece)
		}
		for row := range s.rows {
			g.splat(passing, s.bytes(0), a.at(row))
			for piece := range vectors {
				g.op(g.fma, s.bytes(piece), s.register(row, piece), held+piece, passing)
			}
		}
	}
}
