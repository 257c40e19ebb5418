package gemm

import (
	"math"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// turnCost estimates a turn of a kernel's inner loop, in eighths of a cycle. Processors do two multiplications
// and two loads in a cycle, and a sum is ready after a little over four. The loads' own term breaks ties.
func turnCost(products, loads int) int {
	if products == 0 {
		return 0
	}
	return 4*max(products, loads, 9) + loads
}

// choice keeps the cheapest of the tiles that it is offered for an m×n matrix.
type choice struct {
	m, n         int
	tileM, tileN int
	total        float64
}

func newChoice(m, n int) choice { return choice{m: m, n: n, total: math.Inf(1)} }

// offer tries a width with the greatest height, and with the height that shares the rows out evenly.
func (c *choice) offer(mostRows, columns int, cost func(rows, columns int) int) {
	row := func(rows int) float64 {
		return float64(c.n/columns)*float64(cost(rows, columns)) + float64(cost(rows, c.n%columns))
	}
	for _, rows := range [...]int{even(c.m, mostRows, 1), min(c.m, mostRows)} {
		if total := float64(c.m/rows)*row(rows) + row(c.m%rows); total < c.total {
			c.tileM, c.tileN, c.total = rows, columns, total
		}
	}
}

func (s *strategy) outerTile() (tileM, tileN int) {
	c, lanes := newChoice(s.work.m, s.work.n), s.machine.Lanes()
	widest := s.machine.Registers()/8 + 4 // or the next tile's part of B would be beyond what is fetched ahead
	if s.small {
		widest = s.machine.Registers() - 4
	}
	for vectors := 1; vectors <= min(ceilDiv(c.n, lanes), widest); vectors++ {
		s.offerOuter(&c, vectors*lanes)
	}
	return c.tileM, c.tileN
}

// packedTile lets a few rows take several panels at once, which gives them enough sums and reads memory in
// several streams.
func (s *strategy) packedTile(far bool) (tileM, tileN int) {
	c := newChoice(s.work.m, s.work.n)
	for panels := min(kernel.MaxPanels, ceilDiv(c.n, s.panelN)); panels > 0; panels-- {
		// Only a single panel can be fetched ahead, which several rows of tiles need.
		if panels == 1 || !far || c.m <= s.machine.OuterRows(panels*s.panelN/s.machine.Lanes(), false) {
			s.offerOuter(&c, panels*s.panelN)
		}
	}
	return c.tileM, c.tileN
}

// panelWidth returns the columns in a panel of packed weights, which must suit any number of rows.
func panelWidth(machine kernel.Machine, n int) int {
	return min(roundUp(n, machine.Lanes()), 3*machine.Lanes())
}

func (s *strategy) offerOuter(c *choice, tileN int) {
	p, lanes := &s.work, s.machine.Lanes()
	limit := s.machine.OuterRows(tileN/lanes, false)
	if tail := p.n % tileN; !s.packB && !p.form.has(packedB) && kernel.NeedsMask(tail%lanes) {
		limit = min(limit, s.machine.OuterRows(ceilDiv(tail, lanes), true))
	}
	switch {
	case !p.form.has(transA) && s.aliased(p.lda):
		limit = min(limit, 8) // the ways of a set
		if s.cpu.amd && s.bytes(1, p.k) <= 128 {
			limit = min(limit, 6) // the next tile starts before this one has ended
		}
	case !s.small:
		limit = min(limit, kernel.MaxRows)
	case tileN > lanes:
		limit = min(limit, 10) // a tile's stores then overlap the next one's arithmetic
	}
	// With few terms the time goes on writing C, which is quicker in long runs.
	switch {
	case p.n < 4*lanes || s.turnsC || s.bytes(p.m, p.n) <= float64(s.cpu.l1):
	case p.k <= 4:
		limit = min(limit, 2)
	case p.k <= 16 && p.m > 128 && s.aliased(p.ldc):
		limit = min(limit, 4)
	}
	const weightOfB = 2 // it may come from the second-level cache or beyond
	c.offer(limit, tileN, func(rows, columns int) int {
		vectors := ceilDiv(columns, lanes)
		if folds := s.machine.Folds(columns); s.fold && folds > 1 && rows > 0 {
			groups := ceilDiv(rows, folds) + 1
			return turnCost(rows*(vectors-1)+groups, min(vectors-1, 1)*rows+groups+weightOfB*vectors)
		}
		return turnCost(rows*vectors, rows+weightOfB*vectors)
	})
}

// dotTile prefers four columns, since sums are gathered four at a time.
func dotTile(machine kernel.Machine, m, n int, far bool) (tileM, tileN int) {
	c := newChoice(m, n)
	for _, columns := range [...]int{4, 8, 3, 5, 6, 2, 1, 7} {
		rows := machine.DotRows(columns)
		if far { // every row of the next tiles has to be fetched ahead
			rows = min(rows, kernel.MaxStreamRows*ceilDiv(n, columns))
		}
		if columns > n || columns > kernel.MaxStreamingColumns && m > rows && n > columns {
			continue
		}
		c.offer(rows, columns, func(rows, columns int) int {
			return turnCost(rows*columns, rows+columns) + rows*ceilDiv(columns, 4)
		})
	}
	return c.tileM, c.tileN
}
