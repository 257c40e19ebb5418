package gemm

import (
	"math"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// turnCost estimates a turn of a kernel's inner loop, in eighths of a cycle. Processors do two multiplications
// and two loads in a cycle, and a sum is ready after four. The loads' own term breaks ties.
func turnCost(products, loads int) int {
	if products == 0 {
		return 0
	}
	return 4*max(products, loads, 8) + loads
}

// tiledCost adds up a cost over the tiles of an m×n matrix.
func tiledCost(m, n, tileM, tileN int, cost func(rows, columns int) int) float64 {
	row := func(rows int) float64 {
		return float64(n/tileN)*float64(cost(rows, tileN)) + float64(cost(rows, n%tileN))
	}
	return float64(m/tileM)*row(tileM) + row(m%tileM)
}

// cheapestRows returns the best height up to limit, of the limit and the one that shares the rows out evenly.
func cheapestRows(m, n, limit, tileN int, cost func(rows, columns int) int) (int, float64) {
	tallest, level := min(m, limit), even(m, limit, 1)
	best := tiledCost(m, n, level, tileN, cost)
	if tallest != level {
		if other := tiledCost(m, n, tallest, tileN, cost); other < best {
			return tallest, other
		}
	}
	return level, best
}

// outerTile returns the tile for the Outer job. If B is far, in the second-level cache or beyond, its loads count double.
func (s *strategy) outerTile(far bool) (tileM, tileN int) {
	lanes := s.machine.Lanes()
	if v := knob("tv", 0); v > 0 {
		return min(s.work.m, knob("tm", 6)), v * lanes
	}
	best := math.Inf(1)
	for vectors := 1; vectors <= min(ceilDiv(s.work.n, lanes), s.machine.Registers()/8+4); vectors++ {
		if rows, cost := s.outerRows(vectors*lanes, far); cost < best {
			best, tileM, tileN = cost, rows, vectors*lanes
		}
	}
	return tileM, tileN
}

// outerRows returns the best height for tiles of a width, and the cost of the problem with it.
func (s *strategy) outerRows(tileN int, far bool) (int, float64) {
	machine, p := s.machine, &s.work
	m, n, lanes := p.m, p.n, machine.Lanes()
	limit := machine.OuterRows(tileN/lanes, false)
	if tail := n % tileN; !s.packB && !p.form.has(packedB) && kernel.NeedsMask(tail%lanes) {
		limit = min(limit, machine.OuterRows(ceilDiv(tail, lanes), true))
	}
	switch {
	case !p.form.has(transA) && p.lda*machine.Element%4096 == 0:
		limit = min(limit, knob("ways", 6)) // the rows of A share a set of the cache
	case !s.small:
		limit = min(limit, kernel.MaxRows)
	default:
		limit = min(limit, knob("rows", 28))
	}
	return cheapestRows(m, n, limit, tileN, func(rows, columns int) int {
		vectors := ceilDiv(columns, lanes)
		loads := rows + vectors
		if far {
			loads += vectors
		}
		return turnCost(rows*vectors, loads)
	})
}

// panelWidth returns the columns in a panel of packed weights, which must suit any number of rows.
func panelWidth(machine kernel.Machine, n int) int {
	return min(roundUp(n, machine.Lanes()), knob("pv", 3)*machine.Lanes())
}

// dotTile returns the tile for the Dot job. Its sums are gathered four at a time.
func dotTile(machine kernel.Machine, m, n int) (tileM, tileN int) {
	if v := knob("dn", 0); v > 0 {
		return min(m, knob("dm", 6)), min(n, v)
	}
	best := math.Inf(1)
	for _, columns := range [...]int{4, 8, 3, 5, 6, 2, 1, 7} {
		if columns > n || columns > 5 && m > machine.DotRows(columns) && n > columns {
			continue
		}
		rows, cost := cheapestRows(m, n, machine.DotRows(columns), columns, func(rows, columns int) int {
			return turnCost(rows*columns, rows+columns) + rows*ceilDiv(columns, 4)
		})
		if cost < best {
			best, tileM, tileN = cost, rows, columns
		}
	}
	return tileM, tileN
}
