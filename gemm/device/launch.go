package device

import (
	"context"
	"fmt"
	"math"

	"github.com/gosycl/gosycl/gemm/internal/shape"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

// A launch has at most maxGroups of maxItems, since some drivers count work-items in 32 bits.
const maxGroups, maxItems = 1 << 21, 512

// run queues a normalized problem.
func (g *GEMM) run(ctx context.Context, q *sycl.Queue, p *problem, pl plan) error {
	groups := pl.groups(p)
	if uint64(groups) > math.MaxInt32 {
		return fmt.Errorf("%w: the product has %d tiles, and at most %d can be numbered", shape.ErrDimension, groups, math.MaxInt32)
	}
	k, err := g.kernel(ctx, p.variant(pl.tile))
	if err != nil {
		return err
	}
	if pl.parts > 1 {
		return g.runInParts(ctx, q, k, p, pl)
	}
	for first := 0; first < groups && err == nil; first += maxGroups {
		_, err = launch{k, min(groups-first, maxGroups) * pl.tile.items(), first}.on(q, p, pl, false, nil)
	}
	return err
}

// runInParts writes the parts of each sum to scratch memory, and adds them up in a second launch.
func (g *GEMM) runInParts(ctx context.Context, q *sycl.Queue, k *sycl.Kernel, p *problem, pl plan) error {
	adder := tile{Family: reduceFamily, M: 1, N: min(128, g.info.MaxGroupSize), ItemM: 1, ItemN: 1, Slices: 1}
	reduce, err := g.kernel(ctx, variant{tile: adder})
	if err != nil {
		return err
	}
	queue, err := (*own.Ref[core.Queue])(q).Acquire()
	if err != nil {
		return fmt.Errorf("queue: %w", err)
	}
	defer queue.Drop()
	return g.scratch.use(g.device, queue, p.results()*pl.parts, func(parts *sycl.Buffer[float32]) error {
		first, second := *p, *p
		first.c, first.columnC = operand{buffer: parts, ld: p.n, stride: p.m * p.n}, 1
		first.alpha, first.beta, first.rowBias, first.columnBias = 1, 0, 0, 0
		first.low, first.high = float32(math.Inf(-1)), float32(math.Inf(1))
		done, err := launch{k, pl.groups(p) * pl.tile.items(), 0}.on(q, &first, pl, queue.Options.OutOfOrder, nil)
		if err != nil {
			return err
		}
		second.a.buffer = parts
		_, err = launch{reduce, ceilDiv(p.results(), adder.N) * adder.N, 0}.on(q, &second, pl, done != nil, done)
		return err
	})
}

type launch struct {
	kernel            *sycl.Kernel
	items, firstGroup int
}

// on passes the PARAMETERS of kernels/common.cl. Only with events does it wait for one and return one.
func (l launch) on(q *sycl.Queue, p *problem, pl plan, events bool, after *sycl.Event) (*sycl.Event, error) {
	args := [...]any{
		p.a.buffer, p.b.buffer, p.bias, p.c.buffer,
		int64(p.a.offset), int64(p.b.offset), int64(p.c.offset), int64(p.a.ld), int64(p.b.ld), int64(p.c.ld), int64(p.columnC),
		int64(p.a.stride), int64(p.b.stride), int64(p.c.stride), int64(p.results()),
		int32(p.m), int32(p.n), int32(p.k), int32(pl.partK), int32(pl.parts), int32(p.rowBias), int32(p.columnBias), int32(p.count), uint32(l.firstGroup),
		p.alpha, p.beta, p.low, p.high,
	}
	if events {
		return q.Submit(l.kernel, sycl.Range(l.items), []*sycl.Event{after}, args[:]...)
	}
	return nil, q.Launch(l.kernel, sycl.Range(l.items), args[:]...)
}
