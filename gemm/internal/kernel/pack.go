package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// copy emits the copying of a matrix, whose tiles go to places that are panel apart. It reads row by row, which suits
// the prefetchers, pads with zeros, and moves the registers src and dst.
func (g *generator) copy(src, dst x86.Reg, lds, ldd, panel stride, rows, columns side) {
	g.setMask(columns.Rest*g.Element%g.Vector, 0)
	g.along(rows, func(int, bool) {
		from, to := g.walk(regA0, src, constant(columns.Size*g.Element)), g.walk(regA1, dst, panel)
		g.along(columns, func(width int, more bool) {
			sums{rowBytes: width * g.Element, pieceBytes: g.Vector, perPiece: 1}.inRow(0, func(n, offset, bytes int) {
				g.load(n, bytes, from.at(0).Plus(offset))
				if g.Job == Panels && g.Fetch.A != 0 && offset%lineBytes == 0 {
					g.Prefetch(x86.L1, from.at(0).Plus(offset).Indexed(regLDA, g.Fetch.A))
				}
				g.store(to.at(0).Plus(offset), n, g.Vector)
			})
			if more {
				g.step(&from, &to)
				g.settle(&from, &to)
			}
		})
		g.advance(src, lds, 1)
		g.advance(dst, ldd, 1)
	})
}

// transpose emits the transposition of a matrix. It moves the registers src and dst.
func (g *generator) transpose(src, dst x86.Reg, lds, ldd stride, rows, columns side, padded bool) {
	g.along(rows, func(height int, more bool) {
		g.Mov(regA1, src.Operand())
		out := g.walk(regB0, dst, ldd)
		g.along(columns, func(width int, more bool) {
			g.square(&out, lds, height, width, padded)
			if more {
				g.settle(&out)
				g.advance(regA1, constant(g.Element), width)
			}
		})
		if more {
			g.advance(src, lds, height)
			g.advance(dst, constant(g.Element), height)
		}
	})
}

// square transposes the rows and columns at regA1. The loads fill the two halves of each register from two rows,
// which spares one round of shuffles. A row is read in one go, since rows may share a cache set.
func (g *generator) square(out *cursor, lds stride, rows, columns int, padded bool) {
	per := laneBytes / g.Element // elements in a lane, and registers in a set
	bytes := rows * g.Element
	width := widthFor(bytes)
	// A piece of the rows goes to one set of registers, or if it has two lanes, to two.
	pieceBytes := max(width/2, laneBytes)
	sets := pieceBytes / laneBytes
	source := sums{rowBytes: columns * g.Element, pieceBytes: pieceBytes, perPiece: sets * per}
	spare := source.pieces() * source.perPiece

	g.setMask(source.bytes(source.pieces()-1), spare)
	in := g.walk(regA0, regA1, lds)
	for row := range max(rows, (2*sets-1)*per) {
		source.inRow(0, func(first, offset, size int) {
			n, from := first+row/per/2*per+row%per, in.at(0).Plus(offset)
			switch {
			case row >= rows:
				g.zero(n)
			case row/per%2 == 0:
				g.load(n, size, from)
			default:
				g.insert(n, width, pieceBytes, 1, from, size, spare)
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
	source.inRow(0, func(first, _, size int) {
		columns, turned := size/g.Element, spare+2
		put := func(n int) {
			g.store(out.at(0), n, bytes)
			g.step(out)
			if !padded {
				g.pace(1)
			}
		}
		if sets == 1 {
			g.turnLanes(first, columns, width, spare, func(int) int { return turned }, put)
			return
		}
		for set := range sets {
			g.turnLanes(first+set*per, min(columns, per), width, spare, func(column int) int { return turned + set*per + column }, func(int) {})
		}
		// The even lanes of both sets have the piece's first columns, and the odd ones the rest.
		for column := range columns {
			x, y := turned+column%per, turned+per+column%per
			g.Emit(x86.Inst{Op: x86.SHUFF32X4, Reg: vec(spare, width), Src: vec(x, width), RM: vec(y, width).Operand(), Imm: [2]uint8{0x88, 0xdd}[column/per]})
			put(spare)
		}
	})
}

// turnLanes transposes within each lane of the set of registers from n on. It destroys those and two from spare on.
// Each column goes to the register that place names, with which done is called.
func (g *generator) turnLanes(n, columns, width, spare int, place func(column int) int, done func(n int)) {
	// Each pair gives two columns, one from its low halves and one from its high.
	pairs := [2][2]int{{n, n + 1}}
	if g.Element == 4 {
		g.op(x86.UNPCKLPS, width, spare, n, n+1)
		g.op(x86.UNPCKLPS, width, spare+1, n+2, n+3)
		pairs = [2][2]int{{spare, spare + 1}, {n, n + 2}}
		if columns > 2 {
			g.op(x86.UNPCKHPS, width, n, n, n+1)
			g.op(x86.UNPCKHPS, width, n+2, n+2, n+3)
		}
	}
	for column := range columns {
		pair := pairs[column/2]
		g.op([2]x86.Op{x86.UNPCKLPD, x86.UNPCKHPD}[column%2], width, place(column), pair[0], pair[1])
		done(place(column))
	}
}
