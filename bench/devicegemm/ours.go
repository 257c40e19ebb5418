package main

import (
	"context"
	"errors"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/gemm/device"
	"github.com/gosycl/gosycl/sycl"
)

type ours struct {
	*device.GEMM
	ctx     context.Context
	q       *sycl.Queue
	a, b, c *sycl.Buffer[float32]
}

func openOurs(ctx context.Context, dev *sycl.Device, a, b []float32) (*ours, error) {
	o := &ours{ctx: ctx}
	var errs [5]error
	o.GEMM, errs[0] = device.New(dev)
	o.q, errs[1] = dev.NewQueue()
	o.a, errs[2] = sycl.Upload(ctx, o.q, a)
	o.b, errs[3] = sycl.Upload(ctx, o.q, b)
	o.c, errs[4] = sycl.Alloc[float32](dev, len(a))
	return o, errors.Join(errs[:]...)
}

func (o *ours) multiply(s shape) error {
	return o.Sgemm(o.ctx, o.q, gemm.Transpose(s.transA), gemm.Transpose(s.transB), s.m, s.n, s.k, 1, o.a, s.lda(), o.b, s.ldb(), 0, o.c, s.n)
}

func (o *ours) wait() error { return o.q.Wait(o.ctx) }

func (o *ours) read(c []float32) error {
	part, err := o.c.View(0, len(c))
	if err != nil {
		return err
	}
	defer part.Close()
	return sycl.Read(o.ctx, o.q, c, part)
}

func (o *ours) Close() error {
	return errors.Join(o.a.Close(), o.b.Close(), o.c.Close(), o.q.Close(), o.GEMM.Close())
}
