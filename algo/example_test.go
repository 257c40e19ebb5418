package algo_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gosycl/gosycl/algo"
	"github.com/gosycl/gosycl/graph"
	"github.com/gosycl/gosycl/sycl"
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

// The examples need a device, so they have no Output. TestExamples runs them where there is one.
func Example() {
	ctx := context.Background()
	dev := must(sycl.Open(""))
	defer dev.Close()
	q := must(dev.NewQueue())
	defer q.Close()
	pixels := must(sycl.Upload(ctx, q, []uint8{0, 255, 51}))
	defer pixels.Close()
	y := must(sycl.Alloc[float32](dev, pixels.Len()))
	defer y.Close()

	check(algo.Map(ctx, q, y, "gain * p / 255", algo.Elements("p", pixels), algo.Scalar("gain", float32(10))))
	fmt.Printf("%.2f %d\n", must(algo.Sum(ctx, q, y)), must(algo.ArgMax(ctx, q, y)))
}

// The two maps become one kernel, and the squares are never stored.
func Example_graph() {
	ctx := context.Background()
	dev := must(sycl.Open(""))
	defer dev.Close()
	q := must(dev.NewQueue())
	defer q.Close()
	x := must(sycl.Upload(ctx, q, []float32{1, 2, 3}))
	defer x.Close()

	g := graph.New(dev)
	squares := graph.Alloc[float32](g, x.Len())
	must(g.Record(q, func() error {
		if err := algo.Map(ctx, q, squares, "x * x", algo.Elements("x", x)); err != nil {
			return err
		}
		return algo.Map(ctx, q, x, "s + 1", algo.Elements("s", squares))
	}))
	exec := must(g.Finalize())
	defer exec.Close()
	check(exec.Run(q))
	fmt.Println(must(sycl.Download(ctx, q, x)), exec.MemoryBytes())
}
