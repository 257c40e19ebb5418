package gemm

import "github.com/gosycl/gosycl/gemm/internal/kernel"

// way is a direction of the vectors, with its cost in vector instructions. The costs were fitted to the times of
// every way on 900 random shapes, for each type, vector width and processor.
type way struct {
	job           kernel.Job
	swapped, fold bool
	cost          float64
}

// sharedCall is what a problem costs more if it cannot have a kernel of its own.
const sharedCall = 1500

// when returns a cost if a condition holds.
func when(condition bool, cost float64) float64 {
	if condition {
		return cost
	}
	return 0
}

// chooseWay picks the direction of the vectors: along n, along k, or along m by swapping the operands.
func (s *strategy) chooseWay(cpu processor) way {
	p := s.work
	best := s.outerWay(p, cpu)
	if p.form.has(packedB) {
		return best
	}
	consider := func(w way) {
		if w.cost < best.cost {
			best = w
		}
	}
	if min(p.m, p.n) <= 32 {
		consider(s.dotWay(cpu))
	}
	if tA, tB := p.form.has(transA), p.form.has(transB); tA && (p.n <= 64 || tB && p.n <= stripRows) || tB && p.m <= 64 {
		// The transpose of C is transposed back, and first made from C if that counts.
		w := s.outerWay(p.transposed(), cpu)
		w.cost += when(!p.givesVector(), (1+when(p.form.epilogue().Beta != kernel.Zero, 1))*0.85*s.transposing(p.m, p.n)+36+when(!tA, sharedCall))
		w.cost *= 1 + when(s.aliased(p.lda) || s.aliased(p.ldc), 0.2)
		w.swapped = true
		consider(w)
	}
	return best
}

func (s *strategy) vectors(n int) float64 { return float64(ceilDiv(n, s.machine.Lanes())) }

// transposing returns the cost of making a matrix of some rows and columns from its transpose.
func (s *strategy) transposing(rows, columns int) float64 {
	return (2.8 + 0.2*float64(s.machine.Lanes())) * float64(rows) * s.vectors(columns)
}

func (s *strategy) outerWay(p problem, cpu processor) way {
	const narrow = 1.3 // a row of one vector takes a load for each product
	tA, m, k, vectors := p.form.has(transA), float64(p.m), float64(p.k), s.vectors(p.n)
	// Few sums wait for each other, unless they are short enough to overlap with those of the next call.
	latency := when(p.k > 64, 8)
	term := max(m*max(vectors, narrow), latency)
	w := way{job: kernel.Outer, cost: term * k}

	if folds := float64(s.machine.Folds(p.n)); folds > 1 && (!tA || m >= folds) {
		folded := max(m*(vectors-1+1.4/folds)+0.6*float64(ceilDiv(p.m, 8)), latency/(1+when(!tA && vectors == 1, folds-1)))
		unfolding := 0.9*m*(1+when(!tA, folds)) + 9
		if saved := (term-folded)*float64(p.k-p.k%kernel.OuterStep) - unfolding; saved > 0 {
			w.fold, w.cost = true, w.cost-saved
		}
	}
	if size := s.bytes(p.k, p.n); p.form.has(transB) {
		// Nothing hides the wait for a B that is transposed from beyond the nearest caches.
		w.cost += s.transposing(p.k, p.n) + 11 + (when(size > float64(cpu.l1), 1)+when(size > float64(cpu.l2/4), 8))*vectors*k
	}
	w.cost += when(tA && s.bytes(p.m, p.k) > float64(cpu.l2/4), 0.3*s.transposing(p.m, p.k))
	return w
}

func (s *strategy) dotWay(cpu processor) way {
	p := &s.work
	m, n := float64(p.m), float64(p.n)
	// Dot products load more once the short side takes several tiles, and their lanes have to be added up.
	w := way{job: kernel.Dot}
	w.cost = m*n*(0.85+when(min(p.m, p.n) > 4, 0.17))*s.vectors(p.k) + m*max(n, 2)*(1.75+0.2*float64(s.machine.Lanes())) +
		when(p.form.has(transA), 4*s.transposing(p.m, p.k)+sharedCall) + when(!p.form.has(transB), 4*s.transposing(p.n, p.k)+sharedCall)
	// The kernels hold B and let the rows of A go by, which they can fetch ahead. A long B suits them only if it is
	// near and one tile has all the rows.
	w.swapped = p.n > p.m && (p.m > max(s.machine.DotRows(4), 4) && w.cost > 40e3 || p.m > 2 && s.far(p.n, cpu))
	return w
}
