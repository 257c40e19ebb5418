package main

import (
	"context"
	"errors"
	"io"

	"github.com/gosycl/gosycl/graph"
	"github.com/gosycl/gosycl/sycl"
)

// withoutPeer returns the calls that plain OpenCL has no counterpart of, and what has to be closed after them.
func withoutPeer(ctx context.Context, dev *sycl.Device, q *sycl.Queue, k *sycl.Kernel, x *sycl.Buffer[uint32]) ([]work, []io.Closer, error) {
	all := sycl.Range(x.Len())
	traced, err1 := dev.NewQueue(sycl.Tracing(1000))
	object, err2 := dev.Compile(ctx, sycl.OpenCLC(source))

	launches, calls := graph.New(dev), graph.New(dev)
	node := launches.Launch(k, all, x)
	calls.Host(func() error { return nil })
	launch, err3 := launches.Finalize()
	call, err4 := calls.Finalize()

	works := []work{
		{"Launch, Wait, traced", func() error { return errors.Join(traced.Launch(k, all, x), traced.Wait(ctx)) }},
		{"Link, cached", func() error { return closed(dev.Link(ctx, object)) }},
		{"Exec.Update, Run", func() error {
			return errors.Join(launch.Update(graph.SetRange(node, all)), launch.Run(q), q.Wait(ctx))
		}},
		{"Exec.Run, a host function", func() error { return errors.Join(call.Run(q), q.Wait(ctx)) }},
	}
	if info := dev.Info(); info.HostMemory && info.SharedMemory {
		works = append(works,
			work{"Alloc, host", func() error { return closed(sycl.Alloc[uint32](dev, x.Len(), sycl.Host())) }},
			work{"Alloc, shared", func() error { return closed(sycl.Alloc[uint32](dev, x.Len(), sycl.Shared())) }})
	}
	return works, []io.Closer{traced, launch, call}, errors.Join(err1, err2, err3, err4)
}
