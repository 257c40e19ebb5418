package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// tile emits one tile of C.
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
