package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gosycl/gosycl/algo"
	"github.com/gosycl/gosycl/graph"
	"github.com/gosycl/gosycl/internal/kernelgen"
	"github.com/gosycl/gosycl/sycl"
)

type floats = sycl.Buffer[float32]

// bench is a device with the buffers of all jobs. No job writes x or y, which both hold values.
type bench struct {
	ctx               context.Context
	dev               *sycl.Device
	q                 *sycl.Queue
	x, y, dst, result *floats
	values, got       []float32
	failed            bool
}

// newBench returns a bench to close, whatever the error.
func newBench(ctx context.Context, id string, n int) (b *bench, err error) {
	b = &bench{ctx: ctx, values: make([]float32, n), got: make([]float32, n)}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range b.values {
		b.values[i] = random.Float32()
	}
	if b.dev, err = sycl.Open(id); err != nil {
		return b, err
	}
	if b.q, err = b.dev.NewQueue(); err != nil {
		return b, err
	}
	for _, buffer := range []**floats{&b.x, &b.y, &b.dst} {
		if *buffer, err = sycl.Upload(ctx, b.q, b.values); err != nil {
			return b, err
		}
	}
	b.result, err = sycl.Alloc[float32](b.dev, 1)
	return b, err
}

func (b *bench) close() (err error) {
	for _, c := range []io.Closer{b.x, b.y, b.dst, b.result, b.q, b.dev} {
		err = errors.Join(err, c.Close())
	}
	return err
}

func (b *bench) copy() error {
	_, err := sycl.Copy(b.q, b.dst, b.x)
	return err
}

type job struct {
	family, name string
	geometry     kernelgen.Geometry
	// passes is the number of whole buffers that have to be read or written.
	passes int
	// prepare checks the job, and returns its call and that of any rival.
	prepare func() (calls []func() error, done func(), err error)
}

func (b *bench) jobs(g kernelgen.Geometries) []job {
	const a = float32(1.7)
	ctx, q, x := b.ctx, b.q, algo.Elements("x", b.x)
	greatest, total := slices.Max(b.values), 0.0
	for _, v := range b.values {
		total += float64(v)
	}
	var got float32
	var index int
	isTotal := func() error { return near(float64(got), total, 1e-5) }
	return []job{
		{"map", "Map a*x", g.Map, 2, b.checked(
			func() error { return algo.Map(ctx, q, b.dst, "a*x", x, algo.Scalar("a", a)) },
			func() error { return b.expect(func(v float32) float32 { return a * v }) })},
		{"saxpy", "Map a*x + y", g.Map, 3, b.checked(
			func() error {
				return algo.Map(ctx, q, b.dst, "a*x + y", x, algo.Elements("y", b.y), algo.Scalar("a", a))
			},
			func() error { return b.expect(func(v float32) float32 { return float32(a*v) + v }) })},
		{"sum", "SumInto", g.Reduce, 1, b.checked(
			func() error { return algo.SumInto(ctx, q, b.result, b.x) },
			func() error {
				err := sycl.Read(ctx, q, b.got[:1], b.result)
				return errors.Join(err, near(float64(b.got[0]), total, 1e-5))
			})},
		{"sum", "Sum, to the host", g.Reduce, 1, b.checked(func() (err error) { got, err = algo.Sum(ctx, q, b.x); return err }, isTotal)},
		{"max", "Max, to the host", g.Reduce, 1, b.checked(
			func() (err error) { got, err = algo.Max(ctx, q, b.x); return err },
			func() error { return near(float64(got), float64(greatest), 0) })},
		{"argmax", "ArgMax, to the host", g.Reduce, 1, b.checked(
			func() (err error) { index, err = algo.ArgMax(ctx, q, b.x); return err },
			func() error { return near(float64(index), float64(slices.Index(b.values, greatest)), 0) })},
		{"scan", "InclusiveSum", g.Scan, 2, b.checked(
			func() error { return algo.InclusiveSum(ctx, q, b.dst, b.x) },
			func() error {
				err, sum := sycl.Read(ctx, q, b.got, b.dst), 0.0
				for i := 0; i < len(b.got) && err == nil; i++ {
					sum += float64(b.values[i])
					err = near(float64(b.got[i]), sum, 1e-5)
				}
				return err
			})},
		{"chain", "Chain of 8 maps, fused", g.Map, 2, b.chain},
	}
}

// checked prepares a job of one call. What it has to write is cleared first.
func (b *bench) checked(call, check func() error) func() ([]func() error, func(), error) {
	return func() ([]func() error, func(), error) { return []func() error{call}, func() {}, b.try(call, check) }
}

func (b *bench) try(call, check func() error) error {
	for _, output := range []*floats{b.dst, b.result} {
		if _, err := sycl.Fill(b.q, output, 0); err != nil {
			return err
		}
	}
	if err := call(); err != nil {
		return err
	}
	return check()
}

func near(got, want, tolerance float64) error {
	if math.Abs(got-want) <= tolerance*want {
		return nil
	}
	return fmt.Errorf("wrong result: got %v, want %v", got, want)
}

// expect checks that dst holds exactly f of each value.
func (b *bench) expect(f func(float32) float32) error {
	err := sycl.Read(b.ctx, b.q, b.got, b.dst)
	for i := 0; i < len(b.got) && err == nil; i++ {
		err = near(float64(b.got[i]), float64(f(b.values[i])), 0)
	}
	return err
}

// chain multiplies and adds in turn, so a contraction across steps would show as a wrong result.
func (b *bench) chain() (calls []func() error, done func(), err error) {
	const steps, a = 8, float32(1.1)
	g := graph.New(b.dev)
	defer g.Close()
	_, err = g.Record(b.q, func() (err error) {
		from := b.x
		for i := 0; i < steps && err == nil; i++ {
			to := b.dst
			if i < steps-1 {
				to = graph.Alloc[float32](g, b.x.Len())
			}
			err = algo.Map(b.ctx, b.q, to, []string{"x * a", "x + a"}[i%2], algo.Elements("x", from), algo.Scalar("a", a))
			from = to
		}
		return err
	})
	want := func(v float32) float32 {
		for range steps / 2 {
			v = float32(v*a) + a
		}
		return v
	}
	fused, errFused := g.Finalize()
	unfused, errUnfused := g.Finalize(graph.Unfused())
	done = func() { _, _ = fused.Close(), unfused.Close() }
	err = errors.Join(err, errFused, errUnfused)
	for _, exec := range []*graph.Exec{fused, unfused} {
		call := func() error { return exec.Run(b.q) }
		if calls = append(calls, call); err == nil {
			err = b.try(call, func() error { return b.expect(want) })
		}
	}
	if err != nil {
		done()
	}
	return calls, done, err
}
