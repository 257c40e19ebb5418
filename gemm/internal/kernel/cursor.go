package kernel

import "github.com/gosycl/gosycl/gemm/internal/x86"

// stride is a distance in memory: bytes, or if that is 0, what variable holds.
type stride struct {
	bytes    int
	variable x86.Operand
}

func constant(bytes int) stride { return stride{bytes: bytes} }

// advance adds n strides to r. It may use regTemp.
func (g *generator) advance(r x86.Reg, s stride, n int) {
	switch {
	case s.bytes != 0:
		g.AddImm(r.Operand(), n*s.bytes)
	case n == 1:
		g.Add(r, s.variable)
	default:
		g.MulImm(regTemp, s.variable, n)
		g.Add(r, regTemp.Operand())
	}
}

// rowsPerBase is how many rows one register reaches, given a stride and its triple in two others.
const rowsPerBase = 5

// cursor moves along a few rows of memory at once. Constant distances become displacements, and cost no
// instruction until the cursor settles.
type cursor struct {
	bases [2]x86.Reg
	used  int
	// across is the distance between rows. If it is 0, single and triple hold it.
	across         int
	single, triple x86.Reg
	along          stride
	disp           int
}

// walk returns a cursor for one row, which moves base.
func (g *generator) walk(base, from x86.Reg, along stride) cursor {
	g.Mov(base, from.Operand())
	return cursor{bases: [2]x86.Reg{base}, used: 1, along: along}
}

// spread widens a cursor to n rows that are ld apart, or if that is 0, as far as single and triple say.
func (g *generator) spread(c *cursor, n, ld int, second, single, triple x86.Reg) {
	c.across, c.single, c.triple = ld, single, triple
	if ld == 0 && n > rowsPerBase {
		g.Lea(second, c.at(4))
		g.Add(second, single.Operand())
		c.bases[1], c.used = second, 2
	}
}

func (c *cursor) at(row int) x86.Operand {
	if c.across != 0 || row == 0 {
		return x86.At(c.bases[0], c.disp+row*c.across)
	}
	place := x86.At(c.bases[row/rowsPerBase], c.disp)
	switch row %= rowsPerBase; row {
	case 0:
		return place
	case 3:
		return place.Indexed(c.triple, 1)
	}
	return place.Indexed(c.single, row)
}

func (g *generator) step(cursors ...*cursor) {
	for _, c := range cursors {
		if c.disp += c.along.bytes; c.along.bytes == 0 {
			g.Add(c.bases[0], c.along.variable) // rows that are a variable apart never move by one
		}
	}
}

// settle puts the displacement into the registers, as the end of a loop needs.
func (g *generator) settle(cursors ...*cursor) {
	for _, c := range cursors {
		if c.disp != 0 {
			for _, base := range c.bases[:c.used] {
				g.AddImm(base.Operand(), c.disp)
			}
			c.disp = 0
		}
	}
}
