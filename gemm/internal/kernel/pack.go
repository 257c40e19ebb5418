package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// panels emits the Panels job. It reads A row by row, which suits the prefetchers, and pads with zeros.
func (g *generator) panels() {
	piece := func(columns int) {
		s := sums{rowBytes: columns * g.Element, pieceBytes: g.Vector, perPiece: 1}
		s.inRow(0, func(n, offset, bytes int) {
			g.load(n, bytes, x86.At(regA0, offset))
			if g.Fetch.A != 0 && offset%lineBytes == 0 {
				g.Prefetch(x86.L1, x86.At(regA0, offset).Indexed(regLDA, g.Fetch.A))
			}
			g.store(x86.At(regTileC, offset), n, g.Vector)
		})
	}
	g.setMask(g.N*g.Element%g.Vector, 0)
	g.repeat(slotRows, 0, argRowTiles, func() {
		g.Mov(regA0, regRowA.Operand())
		g.Mov(regTileC, regRowC.Operand())
		g.repeat(regTurns.Operand(), 0, argColumnTiles, func() {
			piece(g.TileN)
			g.AddImm(regA0.Operand(), g.TileN*g.Element)
			g.Add(regTileC, argPanel)
		})
		g.tail(g.N, func() { piece(g.N) })
		g.advance(regRowA, g.lda(), 1)
		g.AddImm(regRowC.Operand(), g.TileN*g.Element)
	})
}

// transpose emits the transposition of m rows and n columns, in squares of a vector's side. It moves the
// registers src and dst.
func (g *generator) transpose(src, dst x86.Reg, lds, ldd stride, m, n int, padded bool) {
	side, height := g.Lanes(), g.TileM
	if g.Whole {
		height = side
	}
	g.bands(m, height, func(rows int, more bool) {
		g.Mov(regA1, src.Operand())
		out := g.walk(regB0, dst, ldd)
		g.repeat(slotColumns, n/side, argColumnTiles, func() {
			g.square(&out, lds, rows, side, padded)
			g.settle(&out)
			g.AddImm(regA1.Operand(), g.Vector)
		})
		g.tail(n%side, func() { g.square(&out, lds, rows, n%side, padded) })
		if more {
			g.advance(src, lds, rows)
			g.AddImm(dst.Operand(), rows*g.Element)
		}
	})
}

// square transposes the rows and columns at regA1. The loads put each 16 bytes into the lane where they belong,
// which leaves only shuffles within lanes. A row is read in one go, since rows may share a cache set.
func (g *generator) square(out *cursor, lds stride, rows, columns int, padded bool) {
	per := laneBytes / g.Element // elements in a lane, and registers in a group
	source := sums{rowBytes: columns * g.Element, pieceBytes: laneBytes, perPiece: per}
	spare := source.pieces() * per
	bytes := rows * g.Element
	width := widthFor(bytes)

	g.setMask(source.bytes(source.pieces()-1), spare)
	in := g.walk(regA0, regA1, lds)
	for row := range max(rows, per) {
		lane := row / per
		source.inRow(0, func(group, offset, size int) {
			n, from := group+row%per, in.at(0).Plus(offset)
			switch {
			case row >= rows:
				g.zero(n)
			case lane == 0:
				g.load(n, size, from)
			default:
				if size < laneBytes {
					g.load(spare, size, from)
					from = vec(spare, size).Operand()
				}
				filled := (lane + 1) * laneBytes
				g.Emit(x86.Inst{Op: x86.INSERTF128, Reg: vec(n, filled), Src: vec(n, filled), RM: from, Imm: uint8(lane)})
			}
		})
		if g.Job == Transpose && g.Fetch.A != 0 {
			g.Prefetch(x86.L1, in.at(0).Plus(g.Fetch.A))
		}
		g.step(&in)
	}

	if padded {
		bytes = width
	} else if g.Vector == AVX512 {
		g.setMask(bytes, spare)
	}
	source.inRow(0, func(n, _, size int) {
		// Each pair gives two columns, one from its low halves and one from its high.
		pairs := [2][2]int{{n, n + 1}}
		if g.Element == 4 {
			g.op(x86.UNPCKLPS, width, spare, n, n+1)
			g.op(x86.UNPCKLPS, width, spare+1, n+2, n+3)
			pairs = [2][2]int{{spare, spare + 1}, {n, n + 2}}
			if size > 8 {
				g.op(x86.UNPCKHPS, width, n, n, n+1)
				g.op(x86.UNPCKHPS, width, n+2, n+2, n+3)
			}
		}
		for column := range size / g.Element {
			pair := pairs[column/2]
			g.op([2]x86.Op{x86.UNPCKLPD, x86.UNPCKHPD}[column%2], width, spare+2, pair[0], pair[1])
			g.store(out.at(0), spare+2, bytes)
			g.step(out)
		}
	})
}
