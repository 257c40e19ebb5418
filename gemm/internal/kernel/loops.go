package kernel

import (
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/x86"
)

// Cut divides a side of C into tiles of one size, and one that has the rest unless that is 0.
type Cut struct{ Size, Rest int }

// CutOf returns the cut of a length.
func CutOf(length, size int) Cut { return Cut{size, length % size} }

// Counts are how many tiles there are of each size.
type Counts struct{ Full, Rest int }

// CountsOf returns the tiles in a stretch of a side. One that has a rest must be at the side's end.
func CountsOf(length, size int) Counts { return Counts{length / size, min(length%size, 1)} }

// side is the loops along one side of C.
type side struct {
	Cut
	// length is for a Whole kernel, and counts for any other.
	length          int
	counter, counts x86.Operand
}

func (g *generator) down() side   { return side{g.Rows, g.M, slotRows, argRows} }
func (g *generator) across() side { return side{g.Columns, g.N, slotColumns, argColumns} }

// wholeSide returns a side of a Whole kernel's matrix, in tiles of a size and one that has the rest.
func wholeSide(length, size int, counter x86.Operand) side {
	return side{Cut: CutOf(length, size), length: length, counter: counter}
}

// along emits the loops. Their body learns the size of its tile, and whether another can follow.
func (g *generator) along(s side, body func(size int, more bool)) {
	g.repeat(s.counter, s.length/s.Size, s.counts, func() { body(s.Size, !g.Whole || s.length > s.Size) })
	switch {
	case s.Rest == 0:
	case g.Whole:
		body(s.Rest, false)
	default:
		skip := g.skipIfZero(s.counts.Plus(int(unsafe.Offsetof(Counts{}.Rest))))
		body(s.Rest, false)
		g.Land(skip)
	}
}

// axis is a direction in which a product goes through its tiles.
type axis struct {
	side
	// next moves operand, and the register of C that it is given, past a tile.
	next    func(c x86.Reg, size int)
	operand x86.Reg
	// bias is the kind that changes on the way.
	bias Bias
}

// tiles emits the loops over the tiles of C.
func (g *generator) tiles() {
	outer, inner := axis{g.down(), g.nextRows, regTileA, PerRow}, axis{g.across(), g.nextColumns, regTileB, PerColumn}
	if g.Down {
		outer, inner = inner, outer
	}
	resetBias := func(a axis) {
		if g.Bias == a.bias {
			g.Mov(regTemp, argBias)
			g.Store(slotBias, regTemp)
		}
	}
	step := func(a axis, c x86.Reg, size int) {
		a.next(c, size)
		if g.Bias == a.bias {
			g.AddImm(slotBias, size*g.Element)
		}
	}

	if !g.Whole || outer.length > outer.Size {
		g.Store(slotStart, inner.operand)
	}
	if g.Fetch.Stream > 0 {
		g.Mov(regStream, argStream)
	}
	resetBias(outer)
	g.along(outer.side, func(width int, more bool) {
		g.Mov(regTileC, regLineC.Operand())
		resetBias(inner)
		g.along(inner.side, func(length int, more bool) {
			if g.Down {
				g.tile(length, width)
			} else {
				g.tile(width, length)
			}
			if more {
				step(inner, regTileC, length)
			}
		})
		if more {
			g.Mov(inner.operand, slotStart)
			g.moveStream(argStreamLine)
			step(outer, regLineC, width)
		}
	})
}

func (g *generator) nextRows(c x86.Reg, rows int) {
	if g.TransA {
		g.advance(regTileA, constant(g.Element), rows)
	} else {
		g.advance(regTileA, g.lda(), rows)
	}
	g.advance(c, g.ldc(), rows)
}

func (g *generator) nextColumns(c x86.Reg, columns int) {
	switch {
	case g.Job == Dot:
		g.advance(regTileB, g.ldb(), columns)
	case g.Whole || g.Job == Finish:
		g.advance(regTileB, constant(g.Element), columns)
	default:
		g.Add(regTileB, argPanel)
	}
	g.advance(c, constant(g.Element), columns)
}

// repeat emits a loop, counted in counter, that runs n times in a Whole kernel and as often as the argument
// says in any other. In both cases that may be never.
func (g *generator) repeat(counter x86.Operand, n int, argument x86.Operand, body func()) {
	var skip x86.Label
	switch {
	case !g.Whole:
		skip = g.skipIfZero(argument)
		g.Store(counter, regTurns)
	case n == 1:
		body()
		return
	case n == 0:
		return
	default:
		g.MovImm(counter, n)
	}
	top := g.Here()
	body()
	g.AddImm(counter, -1)
	g.JumpBackIfNotZero(top)
	if !g.Whole {
		g.Land(skip)
	}
}

func (g *generator) skipIfZero(argument x86.Operand) x86.Label {
	g.Mov(regTurns, argument)
	g.Test(regTurns)
	return g.JumpIfZero()
}
