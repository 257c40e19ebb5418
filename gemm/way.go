package gemm

import (
	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
)

// way is a direction of the vectors, with its cost in vector instructions. The costs were fitted to the times of
// every way on 1,600 random shapes, for each type, vector width and processor.
type way struct {
	job           kernel.Job
	swapped, fold bool
	chains        int
	cost          float64
}

// when returns a cost if a condition holds.
func when(condition bool, cost float64) float64 {
	if condition {
		return cost
	}
	return 0
}

// chooseWay picks the direction of the vectors: along n, along k, or along m by swapping the operands.
func (s *strategy) chooseWay() way {
	p := s.work
	best := s.outerWay(p)
	if p.form.has(packedB) {
		return best
	}
	consider := func(w way) {
		if w.cost < best.cost {
			best = w
		}
	}
	if min(p.m, p.n) <= 32 {
		consider(s.dotWay())
	}
	if tA, tB := p.form.has(transA), p.form.has(transB); tA && (p.n <= 64 || tB && p.n <= stripRows) || tB && p.m <= 64 {
		// The transpose of C is transposed back, and first made from C if that counts.
		w := s.outerWay(p.transposed())
		turning := (1 + when(p.form.epilogue().Beta != kernel.Zero, 1)) * s.transposing(p.m, p.n)
		w.cost += when(!p.givesVector(), turning+when(s.sets(p.ldc) <= 2, 3*float64(p.m)))
		w.swapped = true
		consider(w)
	}
	return best
}

func (s *strategy) vectors(n int) float64 { return float64(ceilDiv(n, s.machine.Lanes())) }

// transposing returns the cost of making a matrix of some rows and columns from its transpose.
func (s *strategy) transposing(rows, columns int) float64 {
	return (2.25*s.vectors(columns) + 0.29*float64(columns)) * float64(rows)
}

// chainsFor returns how many chains suit a whole product of some sums and terms.
func chainsFor(sums, terms float64) int {
	switch {
	case terms < 32 || sums > 4:
		return 1
	case sums > 2:
		return 2
	}
	return 4
}

func (s *strategy) outerWay(p problem) way {
	const narrow = 1.3 // a row of one vector takes a load for each product
	tA, m, k, vectors := p.form.has(transA), float64(p.m), float64(p.k), s.vectors(p.n)
	// Few sums wait for each other, unless they are short enough to overlap with those of the next call.
	latency := when(k > 32, 8)
	term := max(m*max(vectors, narrow), latency)
	w := way{job: kernel.Outer, chains: 1, cost: term * k}

	if folds := float64(s.machine.Folds(p.n)); folds > 1 && (!tA || m >= folds) {
		folded := max(m*(vectors-1+1.4/folds)+0.7*float64(ceilDiv(p.m, 8)), latency/(1+when(!tA && vectors == 1, folds-1)))
		unfolding := m*(1.1+when(!tA, 0.65*folds)) + 8
		if saved := (term-folded)*float64(p.k-p.k%kernel.OuterStep) - unfolding; saved > 0 {
			w.fold, w.cost = true, w.cost-saved
		}
	}
	if chains := chainsFor(m*vectors, k); chains > 1 && !p.form.has(packedB) {
		if cost := max(m*max(vectors, narrow), 2)*k + 8; cost < w.cost {
			w.chains, w.fold, w.cost = chains, false, cost
		}
	}
	if p.form.has(transB) {
		w.cost += s.transposing(p.k, p.n)
	} else if s.sets(p.ldb) <= 2 && k > 16 {
		w.cost += k * (1 + 0.1*float64(ceilDiv(p.m, 8))) // its rows miss one by one
	}
	w.cost += when(tA && s.bytes(p.m, p.k) > float64(s.cpu.l2/4), 0.1*s.transposing(p.m, p.k))
	return w
}

func (s *strategy) dotWay() way {
	p := &s.work
	m, n := float64(p.m), float64(p.n)
	w := way{job: kernel.Dot, chains: chainsFor(m*n, s.vectors(p.k))}
	packing := func(rows int) float64 {
		size := s.bytes(rows, p.k)
		return (1+when(size > float64(s.cpu.l2/4), 1))*s.transposing(rows, p.k) + when(size > code.StackScratch, 500)
	}
	// Sums are gathered along the rows of C, so a column of short sums is taken for a row.
	if w.swapped = p.n == 1 && p.givesVector() && s.vectors(p.k) <= 12; w.swapped {
		m, n = n, m
	}
	// Dot products load more once the short side takes several tiles, and their lanes have to be added up.
	w.cost = m*n*(0.85+when(min(p.m, p.n) > 4, 0.17))*s.vectors(p.k) + m*max(n, 2)*(1.75+0.2*float64(s.machine.Lanes())) +
		when(p.form.has(transA), packing(p.m)) + when(!p.form.has(transB), packing(p.n))
	// The kernels hold B and let the rows of A go by, which they can fetch ahead. A long B suits them only if it is
	// near and one tile has all the rows.
	w.swapped = w.swapped || p.n > p.m && (p.m > max(s.machine.DotRows(4), 4) && w.cost > 20e3 || p.m > 2 && s.far(p.n))
	return w
}
