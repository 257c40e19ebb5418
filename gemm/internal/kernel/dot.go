package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// DotRows returns the most rows that a Dot tile of some columns can have.
func (m Machine) DotRows(columns int) int { return min(m.mostRows(columns, false), MaxRows) }

// dot emits the sums of a tile, with a register for each element. The tile's shape has no bearing on the result.
func (g *generator) dot(rows, columns int) sums {
	chains := max(g.Chains, 1)
	free := chains * rows * columns
	a := g.walk(regA0, regTileA, constant(g.Vector))
	g.spread(&a, rows, g.LDA, regA1, regLDA, regLDA3)
	b := g.walk(regB0, regTileB, constant(g.Vector))
	g.spread(&b, columns, g.LDB, regB1, regLDB, regTemp)
	tripleLDB := func() {
		if g.LDB == 0 {
			g.Lea(regTemp, x86.At(regLDB, 0).Indexed(regLDB, 2))
		}
	}
	tripleLDB()
	for n := range free {
		g.zero(n)
	}

	// The vectors of the tile's shorter side are held, and the other side's pass through one register.
	type side struct {
		*cursor
		n, spacing, ahead int
	}
	held, passing := side{&a, rows, columns, g.Fetch.A}, side{&b, columns, 1, g.Fetch.B}
	if columns < rows {
		held, passing = passing, held
	}
	fetch := func(s side, i, into int) {
		g.load(into, g.Vector, s.at(i))
		if s.ahead != 0 {
			g.Prefetch(x86.L1, s.at(i).Plus(s.ahead))
		}
	}
	turn := func(chains int) {
		for chain := range chains {
			for i := range held.n {
				fetch(held, i, free+i)
			}
			for j := range passing.n {
				fetch(passing, j, free+held.n)
				for i := range held.n {
					g.op(g.fma, g.Vector, chain*rows*columns+i*held.spacing+j*passing.spacing, free+i, free+held.n)
				}
			}
			g.step(&a, &b)
		}
		g.settle(&a, &b)
	}
	g.repeat(regTurns.Operand(), g.K/g.Step(), argTurns, func() {
		g.stream()
		turn(chains)
	})
	if chains > 1 {
		g.joinChains(rows * columns)
		g.repeat(regTurns.Operand(), g.K%g.Step()/g.Lanes(), argRest, func() { turn(1) })
	}
	if bytes := g.K % g.Lanes() * g.Element; bytes != 0 {
		g.setMask(bytes, free)
		tripleLDB()
		for i := range held.n {
			g.load(free, bytes, held.at(i))
			for j := range passing.n {
				g.load(free+1, bytes, passing.at(j))
				g.op(g.fma, g.Vector, i*held.spacing+j*passing.spacing, free, free+1)
			}
		}
	}

	s := sums{rows: rows, rowBytes: columns * g.Element, pieceBytes: laneBytes, perRow: columns, perPiece: laneBytes / g.Element, free: free}
	for row := range rows {
		s.inRow(row, func(n, _, bytes int) { g.gatherSums(n, bytes/g.Element, free) })
	}
	return s
}

// gatherSums adds up the lanes of each of count registers from first on, and leaves the results side by side
// in the first.
func (g *generator) gatherSums(first, count, spare int) {
	interleave := func(low, high x86.Op, x, y int) {
		y = min(y, first+count-1) // what a missing register would give is never stored
		g.op(high, g.Vector, spare, x, y)
		g.op(low, g.Vector, x, x, y)
		g.op(g.add, g.Vector, x, x, spare)
	}
	next := first + 1
	if g.Element == 4 {
		interleave(x86.UNPCKLPS, x86.UNPCKHPS, first, first+1)
		if next = first; count > 2 {
			next = first + 2
			interleave(x86.UNPCKLPS, x86.UNPCKHPS, next, next+1)
		}
	}
	interleave(x86.UNPCKLPD, x86.UNPCKHPD, first, next)
	g.addHalves(first, laneBytes, spare)
}
