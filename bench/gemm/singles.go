//go:build linux

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/gosycl/gosycl/bench/internal/measure"
	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/gemm/gonumblas"
)

// singles are the measurements that are not a race over a class of shapes.
var singles = []string{"peak", "gonum", "first", "batch"}

// besidePeak sets one thread at 1024³ beside a loop of nothing but FMAs.
func besidePeak[T float](b *bench) (string, error) {
	p, err := newProblem[T](b.memory, shape{m: 1024, n: 1024, k: 1024}, plain)
	if err != nil {
		return "", err
	}
	repeat, err := p.ours(plain, 1)
	if err != nil {
		return "", err
	}
	loop, flops := b.fmaLoop(sizeOf[T]())
	fma, err := b.start(loop, 1)
	if err != nil {
		return "", err
	}
	defer fma.stop()
	seconds, err := measure.Best(20*b.budget, measure.Timed(repeat), fma.loop(p.request))
	if err != nil {
		return "", err
	}
	ours, peak := p.flops()/seconds[0]/1e9, flops/seconds[1]/1e9
	return fmt.Sprintf("%T, 1024³ on one thread: %.1f GFLOP/s, %.1f%% of the %s peak of %.1f", T(0), ours, 100*ours/peak, fma.about, peak), nil
}

// besideGonum times mat.Dense.Mul with the adapter and without. Both use all cores.
func besideGonum(b *bench) (string, error) {
	const n = 512
	p, err := newProblem[float64](b.memory, shape{m: n, n: n, k: n}, plain)
	if err != nil {
		return "", err
	}
	x, y, z := mat.NewDense(n, n, p.a), mat.NewDense(n, n, p.b), mat.NewDense(n, n, p.c)
	var loops []measure.Loop
	var results [][]float64
	for _, implementation := range []blas.Float64{gonumblas.Implementation{}, gonum.Implementation{}} {
		loop := quietAfter(measure.Timed(func(calls int) error {
			blas64.Use(implementation)
			for range calls {
				z.Mul(x, y)
			}
			return nil
		}))
		_, _ = loop(0, 1)
		loops, results = append(loops, loop), append(results, p.takeResult())
	}
	if err := agree(results[0], results[1], n); err != nil {
		return "", fmt.Errorf("gonum disagrees: %w", err)
	}
	seconds, err := measure.Best(10*b.budget, loops...)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("gonum's mat.Dense.Mul at 512³: %.1f GFLOP/s with the adapter and %.1f without, %.1f×",
		p.flops()/seconds[0]/1e9, p.flops()/seconds[1]/1e9, seconds[1]/seconds[0]), nil
}

// firstCall measures how long the first call of a shape generates, and how much longer it takes than later ones, from an empty table.
func firstCall[T float](b *bench) (string, error) {
	var lines []string
	for _, c := range []class{classes[0], {name: "medium", draw: func(r sides) shape {
		return shape{m: r.wide(1, 256), n: r.wide(1, 256), k: r.wide(33, 256)}
	}}, {name: "threaded", allCores: true, draw: func(r sides) shape {
		return shape{m: r.wide(8, 512), n: r.wide(8, 512), k: r.wide(256, 2048)}
	}}} {
		var extra, generating []time.Duration
		for _, s := range c.shapes(b.seed, 2*b.count) {
			p, err := newProblem[T](b.memory, s, plain)
			if err != nil {
				return "", err
			}
			repeat, err := p.ours(plain, b.threadsFor(c))
			if err != nil {
				return "", err
			}
			var first, later, spent []time.Duration
			for range 3 {
				// No kernel for the shape is left, while the memory that all shapes share is mapped again.
				gemm.Release()
				if err := warmOther[T](b.memory, b.threadsFor(c)); err != nil {
					return "", err
				}
				before := gemm.Stats().Generating
				for _, times := range []*[]time.Duration{&first, &later} {
					took, err := measure.Timed(repeat)(0, 1)
					if err != nil {
						return "", err
					}
					*times = append(*times, took)
				}
				spent = append(spent, gemm.Stats().Generating-before)
			}
			extra, generating = append(extra, slices.Min(first)-slices.Min(later)), append(generating, slices.Min(spent))
		}
		spread := func(times []time.Duration) string {
			slices.Sort(times)
			return fmt.Sprintf("%d (%d)", times[len(times)/2].Microseconds(), slices.Max(times).Microseconds())
		}
		lines = append(lines, fmt.Sprintf("%s shapes %s and %s", c.name, spread(generating), spread(extra)))
	}
	return fmt.Sprintf("%T, first call, median (worst) µs for generating and for all that it takes longer: %s", T(0), strings.Join(lines, "; ")), nil
}

// besideCalls times a Batch of small products beside as many single calls, which the class small sets beside the peers.
func besideCalls[T float](b *bench) (string, error) {
	const n, count = 12, 2000
	x, c := slices.Repeat([]T{0.5}, n*n*count), make([]T, n*n*count)
	single, err1 := gemm.NewPlan[T](gemm.NoTrans, gemm.NoTrans, n, n, n, 1, n, n, 0, n)
	batch, err2 := gemm.NewPlan[T](gemm.NoTrans, gemm.NoTrans, n, n, n, 1, n, n, 0, n, gemm.Batch(count, n*n, n*n, n*n), gemm.Threads(1))
	if err := errors.Join(err1, err2); err != nil {
		return "", err
	}
	seconds, err := measure.Best(5*b.budget, measure.Timed(func(calls int) (err error) {
		for ; calls > 0 && err == nil; calls-- {
			err = batch.Run(x, x, c)
		}
		return err
	}), measure.Timed(func(calls int) (err error) {
		for i := 0; i < calls*count && err == nil; i++ {
			at := i % count * n * n
			err = single.Run(x[at:], x[at:], c[at:])
		}
		return err
	}))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%T, %d products of %d³ on one thread: %.0f ns each as a batch, %.0f ns one by one", T(0), count, n, seconds[0]*1e9/count, seconds[1]*1e9/count), nil
}

// warmOther does a product in the type that is not T.
func warmOther[T float](m *memory, threads int) error {
	const n = 300
	if sizeOf[T]() == 4 {
		x := view[float64](m, half+half/2, 2*n*n)
		return gemm.Dgemm(gemm.Trans, gemm.Trans, n, n, n, 1, x, n, x, n, 0, x[n*n:], n, gemm.Threads(threads))
	}
	x := view[float32](m, half+half/2, 2*n*n)
	return gemm.Sgemm(gemm.Trans, gemm.Trans, n, n, n, 1, x, n, x, n, 0, x[n*n:], n, gemm.Threads(threads))
}
