//go:build linux

package main

import (
	"time"

	"github.com/gosycl/gosycl/bench/internal/measure"
	"github.com/gosycl/gosycl/gemm"
)

var transposes = [2]gemm.Transpose{gemm.NoTrans, gemm.Trans}

// ours returns the function that has gosycl multiply some number of times, called as a user would call it.
func (p *problem[T]) ours(how mode, threads int) (func(calls int) error, error) {
	tA, tB := transposes[p.ta], transposes[p.tb]
	var options []gemm.Option
	// No library uses threads on small shapes, and users pass no option there.
	if max(p.m, p.n, p.k) > 32 {
		options = append(options, gemm.Threads(threads))
	}
	switch how {
	case planned:
		plan, err := gemm.NewPlan(tA, tB, p.m, p.n, p.k, T(1), p.lda, p.ldb, 0, p.ldc, options...)
		return func(calls int) (err error) {
			for ; calls > 0 && err == nil; calls-- {
				err = plan.Run(p.a, p.b, p.c)
			}
			return err
		}, err
	case layer:
		options = append(options, gemm.BiasPerColumn(p.bias), gemm.ReLU())
		weights, err := gemm.Pack(tB, p.k, p.n, p.b, p.ldb)
		return func(calls int) (err error) {
			for ; calls > 0 && err == nil; calls-- {
				err = weights.Mul(tA, p.m, 1, p.a, p.lda, 0, p.c, p.ldc, options...)
			}
			return err
		}, err
	}
	if p, ok := any(p).(*problem[float32]); ok {
		return func(calls int) (err error) {
			for ; calls > 0 && err == nil; calls-- {
				err = gemm.Sgemm(tA, tB, p.m, p.n, p.k, 1, p.a, p.lda, p.b, p.ldb, 0, p.c, p.ldc, options...)
			}
			return err
		}, nil
	}
	d := any(p).(*problem[float64])
	return func(calls int) (err error) {
		for ; calls > 0 && err == nil; calls-- {
			err = gemm.Dgemm(tA, tB, d.m, d.n, d.k, 1, d.a, d.lda, d.b, d.ldb, 0, d.c, d.ldc, options...)
		}
		return err
	}, nil
}

// quietAfter lets gosycl's workers go to sleep before a peer is timed.
func quietAfter(loop measure.Loop) measure.Loop {
	return func(warm, calls int) (time.Duration, error) {
		defer time.Sleep(2 * time.Millisecond)
		return loop(warm, calls)
	}
}
