package graph_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gosycl/gosycl/graph"
	"github.com/gosycl/gosycl/sycl"
)

const exampleSource = `
__kernel void scale(__global const float *x, __global float *y, float a) { size_t i = get_global_id(0); y[i] = a * x[i]; }
__kernel void add(__global const float *x, __global const float *y, __global float *z) { size_t i = get_global_id(0); z[i] = x[i] + y[i]; }`

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// The examples need a device, so they have no Output. TestExamples runs them where there is one.

func Example() {
	ctx := context.Background()
	dev := must(sycl.Open(""))
	defer dev.Close()
	q := must(dev.NewQueue())
	defer q.Close()
	program := must(dev.Build(ctx, sycl.OpenCLC(exampleSource)))
	defer program.Close()
	scale := must(program.Kernel("scale"))
	defer scale.Close()
	x := must(sycl.Upload(ctx, q, []float32{1, 2, 3}))
	defer x.Close()

	g := graph.New(dev)
	tmp := graph.Alloc[float32](g, 3)
	first := g.Launch(scale, sycl.Range(3), x, tmp, float32(2))
	g.Launch(scale, sycl.Range(3), tmp, x, float32(5))
	exec := must(g.Finalize())
	defer exec.Close()

	check(exec.Run(q))
	check(exec.Update(graph.SetArg(first, 2, float32(-1))))
	check(exec.Run(q))
	fmt.Println(must(sycl.Download(ctx, q, x))) // [-50 -100 -150]
}

func ExampleGraph_Record() {
	ctx := context.Background()
	dev := must(sycl.Open(""))
	defer dev.Close()
	q := must(dev.NewQueue())
	defer q.Close()

	g, out := graph.New(dev), make([]int32, 2)
	tmp := graph.Alloc[int32](g, 2)
	must(g.Record(q, func() error {
		must(sycl.Fill(q, tmp, 7))
		_, err := sycl.ReadAsync(q, out, tmp)
		return err
	}))
	exec := must(g.Finalize())
	defer exec.Close()

	check(exec.Run(q))
	check(q.Wait(ctx))
	fmt.Println(out) // [7 7]
}

// This draws the picture in docs/graphs.md.
func ExampleExec_WriteDOT() {
	dev := must(sycl.Open(""))
	defer dev.Close()
	program := must(dev.Build(context.Background(), sycl.OpenCLC(exampleSource)))
	defer program.Close()
	scale, add := must(program.Kernel("scale")), must(program.Kernel("add"))
	defer scale.Close()
	defer add.Close()
	const n = 1024
	x := must(sycl.Alloc[float32](dev, 2*n))
	defer x.Close()

	g := graph.New(dev)
	alloc := func(name string, n int, after ...graph.Node) *sycl.Buffer[float32] {
		b := graph.Alloc[float32](g, n, graph.Uninitialized())
		g.AllocNode(b).Named(name).After(after...)
		return b
	}
	left, right := alloc("left", n), alloc("right", n)
	g.Launch(scale, sycl.Range(n), x, left, float32(2))
	g.Launch(scale, sycl.Range(n), x, right, float32(3))
	g.Launch(add, sycl.Range(n), left, right, x)
	wide := alloc("wide", 2*n, g.Free(left).Named("left"), g.Free(right).Named("right"))
	g.Launch(scale, sycl.Range(2*n), x, wide, float32(4))
	graph.Copy(g, x, wide)
	exec := must(g.Finalize())
	defer exec.Close()
	check(exec.WriteDOT(os.Stdout))
}
