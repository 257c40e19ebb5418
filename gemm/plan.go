package gemm

import "errors"

// Plan is a product whose shape, factors and options are fixed, so that a call goes straight to its code. It
// needs no Close, and keeps working after [Release].
type Plan[T Float] struct {
	schedule *schedule
	settings settings
}

// NewPlan prepares the product that [Sgemm] or [Dgemm] does with these arguments. A bias is not copied: each
// Run reads its current values.
func NewPlan[T Float](tA, tB Transpose, m, n, k int, alpha T, lda, ldb int, beta T, ldc int, options ...Option) (*Plan[T], error) {
	p := new(Plan[T])
	scale(&p.settings, alpha, beta)
	f, err := p.settings.apply(transposes(tA, tB)|factors(alpha, beta), options)
	if err != nil {
		return nil, err
	}
	if p.schedule, err = find(m, n, k, lda, ldb, ldc, f); err != nil {
		return nil, err
	}
	p.schedule.calls.Store(hotCalls)
	p.schedule.specialise()
	return p, nil
}

// Run does the product.
func (p *Plan[T]) Run(a, b, c []T) error {
	if p == nil || p.schedule == nil {
		return errNoPlan
	}
	return p.schedule.call(&p.settings, start(a), len(a), start(b), len(b), start(c), len(c))
}

var errNoPlan = errors.New("gemm: a Plan must come from NewPlan")
