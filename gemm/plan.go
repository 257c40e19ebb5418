package gemm

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/kernel"
	"github.com/gosycl/gosycl/gemm/internal/shape"
)

// Plan is a product whose shape, factors and options are fixed, so that a call goes straight to its code. It
// needs no Close, and keeps working after [Release].
type Plan[T Float] struct {
	schedule *schedule
	settings
}

// settings are the values of a call that have no bearing on its schedule.
type settings struct {
	args    kernel.Args
	biasLen int
	threads int
	batched bool
	count   int
	strides [3]int
}

// NewPlan prepares the product that [Sgemm] or [Dgemm] does with these arguments. A bias is not copied: each
// Run reads its current values.
func NewPlan[T Float](tA, tB Transpose, m, n, k int, alpha T, lda, ldb int, beta T, ldc int, options ...Option) (*Plan[T], error) {
	p := new(Plan[T])
	f, err := p.setOptions(options)
	if err != nil {
		return nil, err
	}
	if p.schedule, err = find(problem{m, n, k, lda, ldb, ldc, f | transposes(tA, tB) | p.setFactors(alpha, beta)}); err != nil {
		return nil, err
	}
	p.schedule.calls.Store(hotCalls)
	return p, p.schedule.specialise()
}

// setFactors stores the factors and returns what they and T add to the form.
func (p *Plan[T]) setFactors(alpha, beta T) form {
	*scalar[T](&p.args.Alpha), *scalar[T](&p.args.Beta) = alpha, beta
	return factor(alpha)<<alphaShift | factor(beta)<<betaShift | double*form(unsafe.Sizeof(alpha)/8)
}

// Run does the product.
func (p *Plan[T]) Run(a, b, c []T) error {
	s := p.schedule
	if s == nil {
		return errors.New("gemm: a Plan must come from NewPlan")
	}
	// The usual call passes a few comparisons, and has a kernel of its own.
	pa, pb, pc := start(a), start(b), start(c)
	size := unsafe.Sizeof(c[0])
	apart := func(input unsafe.Pointer, extent int) bool {
		// The distance wraps round if the input is the lower one.
		return uintptr(input)-uintptr(pc) >= uintptr(s.extentC)*size && uintptr(pc)-uintptr(input) >= uintptr(extent)*size
	}
	if len(a) < s.extentA || len(b) < s.extentB || len(c) < s.extentC || !apart(pa, s.extentA) || !apart(pb, s.extentB) ||
		p.batched || s.extentBias > 0 && (p.biasLen < s.extentBias || !apart(p.args.Bias, s.extentBias)) {
		if err := p.check(a, b, c); err != nil {
			return err
		}
	}
	if !p.batched && s.runWhole(pa, pb, pc, &p.args) {
		return nil
	}
	return s.run(operands{pa, pb, pc}, &p.settings)
}

func (p *Plan[T]) check(a, b, c []T) error {
	s, count := p.schedule, 1
	if p.batched {
		count = p.count
	}
	operand := func(name string, m shape.Matrix, at unsafe.Pointer, n, stride int) shape.Operand {
		return shape.Operand{Name: name, Matrix: m, Start: int(uintptr(at) / unsafe.Sizeof(c[0])), Len: n, Stride: stride}
	}
	if s.form.has(packedB) && p.strides[1] != 0 {
		return fmt.Errorf("gemm: %w: packed weights are one matrix, so their stride must be 0", ErrDimension)
	}
	err := shape.CheckOperands(count, operand("c", s.layout.C, start(c), len(c), p.strides[2]),
		operand("a", s.layout.A, start(a), len(a), p.strides[0]), operand("b", s.layout.B, start(b), len(b), p.strides[1]),
		operand("the bias", shape.Matrix{Rows: 1, Columns: s.extentBias, LD: s.extentBias}, p.args.Bias, p.biasLen, 0))
	if err != nil {
		return fmt.Errorf("gemm: %w", err)
	}
	return nil
}

// runWhole runs the problem's own kernel, if there is one now.
func (s *schedule) runWhole(a, b, c unsafe.Pointer, args *kernel.Args) bool {
	return code.Call(code.Ticket(s.whole.Load()), a, b, c, args)
}
