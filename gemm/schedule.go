package gemm

import (
	"cmp"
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
	// calls counts up to hotCalls, and sweeps all the calls that take turns.
	calls, sweeps atomic.Int32
	grids         [2]atomic.Pointer[grid]
	// tickets are those of the shared kernels, by pass.
	tickets [passes]atomic.Uint64
	panels  atomic.Uint64
}

func newSchedule(p problem) (*schedule, error) {
	layout, err := p.layout()
	if err != nil {
		return nil, fmt.Errorf("gemm: %w", err)
	}
	s := laidOut(p, layout)
	if s.extentC > 0 {
		s.strategy = chooseStrategy(p, thisProcessor())
		s.brief = s.cycles < cyclesToShare
	}
	return s, nil
}

// laidOut returns a schedule that has no strategy yet.
func laidOut(p problem, layout shape.Product) *schedule {
	s := &schedule{problem: p, layout: layout, extentC: layout.C.Extent()}
	input := func(extent int) footprint { return newFootprint(extent, s.extentC, p.form.elementBytes()) }
	s.a, s.b = input(layout.A.Extent()), input(layout.B.Extent())
	switch p.form.epilogue().Bias {
	case kernel.PerRow:
		s.bias = input(p.m)
	case kernel.PerColumn:
		s.bias = input(p.n)
	}
	return s
}

// part returns the schedule for a part of the work.
func (s *schedule) part(rows, columns, depth int) *schedule {
	p := s.problem
	if p.m, p.n, p.k = rows, columns, depth; s.swapped {
		p.m, p.n = columns, rows
	}
	layout, _ := p.layout() // it lies within the whole, which has been checked
	part := laidOut(p, layout)
	part.strategy = s.narrowed(rows, columns, depth)
	return part
}

// spec returns what the problem's kernels have in common.
func (s *schedule) spec() kernel.Spec {
	return kernel.Spec{
		Machine: s.machine, Job: s.job, Epilogue: s.work.form.epilogue(), Down: s.down, Chains: s.chains,
		Rows: kernel.CutOf(s.work.m, s.tileM), Columns: kernel.CutOf(s.work.n, s.tileN),
		TransA: s.job == kernel.Outer && s.work.form.has(transA) && !s.packA,
		// A packed A would be folded the other way, with other bits.
		Fold: s.fold && !s.packA,
	}
}

// sharedSpec describes a kernel with as few constants as will do, so that many problems can use it.
func (s *schedule) sharedSpec(at pass) kernel.Spec {
	spec := s.spec()
	spec.Fetch, spec.Resume = s.prefetch, at == laterSlice
	if !s.turnsC && s.sliceK == 0 {
		spec.Pace = s.pace
	}
	spec.Epilogue = at.of(spec.Epilogue)
	if at&lastPass != 0 && s.job == kernel.Dot {
		spec.K = s.work.k % spec.Lanes()
	}
	if s.job == kernel.Outer && (s.packB || s.work.form.has(packedB)) {
		spec.LDB, spec.Padded = cmp.Or(s.panelN, s.tileN)*s.machine.Element, true
	}
	return spec
}

// finishSpec describes the kernel that adds a block's sums to the C of p, which is the problem or its work.
func (s *schedule) finishSpec(p *problem, width int, at pass) kernel.Spec {
	return kernel.Spec{Machine: s.machine, Job: kernel.Finish, Epilogue: at.of(p.form.epilogue()), Rows: kernel.Cut{Size: 1}, Columns: kernel.CutOf(p.n, width)}
}

// wholeSpec describes the kernel that does all of a small problem.
func (s *schedule) wholeSpec() kernel.Spec {
	spec, p, size := s.spec(), &s.work, s.machine.Element
	spec.Whole, spec.M, spec.N, spec.K = true, p.m, p.n, p.k
	spec.Rows, spec.Pace = kernel.CutOf(p.m, s.wholeM), s.pace
	spec.LDA, spec.LDB, spec.LDC = p.lda*size, p.ldb*size, p.ldc*size
	spec.Swapped, spec.Detours = s.swapped, s.detours()
	return spec
}

// specialise gives the problem a kernel of its own, if it is small and has been run often enough.
func (s *schedule) specialise() {
	if !s.small || s.calls.Load() < hotCalls && s.calls.Add(1) < hotCalls {
		return
	}
	// If there is no room for it, the shared kernels serve, or report that.
	spec := s.wholeSpec()
	if ticket, err := code.Find(&spec); err == nil {
		s.whole.Store(uint64(ticket))
	}
}
