// This program uses the names that gosycl promises to keep. Its arguments are a device and a language. Without
// them it multiplies matrices.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/graph"
	"github.com/gosycl/gosycl/sycl"
)

const source = `kernel void saxpy(global const float *x, global float *y, float a) {
	size_t i = get_global_id(0);
	if (i < N) y[i] += a * x[i];
}`

const cppSource = `#include <gosycl/kernel.hpp>
GOSYCL_KERNEL void saxpy(const float *x, float *y, float a) {
	auto i = gosycl::global_id().x;
	if (i < N) y[i] += a * x[i];
}`

var (
	_ = []error{sycl.ErrOutOfResources, sycl.ErrOutOfHostMemory, sycl.ErrOutOfDeviceMemory}
	_ = []sycl.Source{sycl.SPIRV(nil)}
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	if len(os.Args) > 1 {
		sources := map[string]sycl.Source{"OpenCL C": sycl.OpenCLC(source), "C++": sycl.CPP(cppSource)}
		onDevice(context.Background(), os.Args[1], sources[os.Args[2]])
		return
	}
	s, d := make([]float32, 4), make([]float64, 4)
	check(gemm.Sgemm(gemm.NoTrans, gemm.Trans, 2, 2, 2, 1, []float32{1, 2, 3, 4}, 2, []float32{5, 6, 7, 8}, 2, 0, s, 2))
	check(gemm.Dgemm(gemm.NoTrans, gemm.Trans, 2, 2, 2, 1, []float64{1, 2, 3, 4}, 2, []float64{5, 6, 7, 8}, 2, 0, d, 2))
	fmt.Printf("%v\n%v\n", s, d)
}

func onDevice(ctx context.Context, selector string, source sycl.Source) {
	const n = 3
	dev := must(sycl.Open(selector))
	q := must(dev.NewQueue())
	check(must(dev.NewQueue(sycl.OutOfOrder(), sycl.Profiling())).Close())
	prog := must(dev.Build(ctx, source, sycl.Flags("-DN=3")))
	k := must(prog.Kernel("saxpy"))
	x := must(sycl.Upload(ctx, q, []float32{1, 2, 3}))
	y := must(sycl.Alloc[float32](dev, n))

	before := must(q.Tag())
	check(q.Launch(k, sycl.Range(n), x, y, float32(2)))
	after := must(q.Tag())
	fmt.Println("saxpy", must(sycl.Download(ctx, q, y)))
	check(q.Wait(ctx))
	var elapsed time.Duration = must(after.Time(ctx)) - must(before.Time(ctx))
	fmt.Println("tags in order:", elapsed >= 0)

	g := graph.New(dev)
	tmp := graph.Alloc[float32](g, n)
	g.Launch(k, sycl.Range(n), x, tmp, float32(2))
	g.Launch(k, sycl.Range(n), x, y, float32(10))
	g.Free(tmp)
	exec := must(g.Finalize())
	var size int64 = exec.MemoryBytes()
	check(exec.Run(q))
	fmt.Println("graph", must(sycl.Download(ctx, q, y)), size >= 4*n)

	check(errors.Join(exec.Close(), dev.Close(), q.Close(), prog.Close(), k.Close(), x.Close(), y.Close(), before.Close(), after.Close()))
	fmt.Println("closed:", errors.Is(q.Wait(ctx), sycl.ErrClosed))
}
