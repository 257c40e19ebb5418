package sycl_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gosycl/gosycl/sycl"
)

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleQueue_Tag() {
	ctx := context.Background()
	dev := orExit(sycl.Open(""))
	defer dev.Close()
	q := orExit(dev.NewQueue())
	defer q.Close()
	x := orExit(sycl.Alloc[float32](dev, 1<<24))
	defer x.Close()

	before := orExit(q.Tag())
	orExit(sycl.Fill(q, x, 1))
	after := orExit(q.Tag())
	fmt.Println("the fill took", orExit(after.Time(ctx))-orExit(before.Time(ctx)))
}

func ExampleWriteTrace() {
	ctx := context.Background()
	dev := orExit(sycl.Open(""))
	defer dev.Close()
	q := orExit(dev.NewQueue(sycl.Tracing(10_000)))
	defer q.Close()
	x := orExit(sycl.Upload(ctx, q, make([]float32, 1<<20)))
	defer x.Close()

	// Save the output, and open it at ui.perfetto.dev.
	if err := sycl.WriteTrace(ctx, os.Stdout, q); err != nil {
		log.Print(err)
	}
}
