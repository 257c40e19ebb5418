package gemm

import (
	"fmt"
	"sync/atomic"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
	"github.com/gosycl/gosycl/gemm/internal/shape"
)

// hotCalls is how often a small problem runs on shared kernels before it gets one of its own. Generating that
// costs as much as some hundred calls lose, and both give the same bits.
const hotCalls = 64

// schedule is a checked problem with the way to do it. Only its atomic fields ever change.
type schedule struct {
	problem
	// whole is the ticket of the kernel that does all of the problem in one call.
	whole      atomic.Uint64
	a, b, bias footprint
	// brief problems never repay a second thread.
	brief   bool
	extentC int

	layout shape.Product
	strategy
	calls atomic.Int32
	// tickets are those of the shared kernels, by pass and by whether they do the last rows.
	tickets [passes][2]atomic.Uint64
	panels  atomic.Uint64
}

func newSchedule(p problem) (*schedule, error) {
	layout, err := shape.NewProduct(p.form.has(transA), p.form.has(transB), p.m, p.n, p.k, p.lda, p.ldb, p.ldc)
	if err != nil {
		return nil, fmt.Errorf("gemm: %w", err)
	}
	s := &schedule{problem: p, layout: layout, extentC: layout.C.Extent()}
	input := func(extent int) footprint { return newFootprint(extent, s.extentC, p.form.elementBytes()) }
	s.a, s.b = input(layout.A.Extent()), input(layout.B.Extent())
	switch p.form.epilogue().Bias {
	case kernel.PerRow:
		s.bias = input(p.m)
	case kernel.PerColumn:
		s.bias = input(p.n)
	}
	if s.extentC > 0 {
		s.strategy = chooseStrategy(p, thisProcessor())
		s.brief = s.cycles < 2*cyclesPerThread
	}
	return s, nil
}

// spec returns what the problem's kernels have in common.
func (s *schedule) spec() kernel.Spec {
	return kernel.Spec{
		Machine: s.machine, Job: s.job, Epilogue: s.work.form.epilogue(), TileM: s.tileM, TileN: s.tileN,
		TransA: s.job == kernel.Outer && s.work.form.has(transA) && !s.packA,
	}
}

// specialise gives the problem a kernel of its own, if it is small and has been run often enough.
func (s *schedule) specialise() {
	if !s.small || s.calls.Load() < hotCalls && s.calls.Add(1) < hotCalls {
		return
	}
	spec, size := s.spec(), s.machine.Element
	spec.Whole, spec.M, spec.N, spec.K = true, s.work.m, s.work.n, s.k
	spec.TileM = s.wholeM
	spec.LDA, spec.LDB, spec.LDC = s.work.lda*size, s.work.ldb*size, s.work.ldc*size
	switch {
	case s.swapped:
		spec.Detour = kernel.TransC
	case s.packB:
		spec.Detour = kernel.TransB
	}
	// If there is no room for it, the shared kernels serve, or report that.
	if ticket, err := code.Find(&spec); err == nil {
		s.whole.Store(uint64(ticket))
	}
}
