// Sycl compiles a SYCL C++ kernel template at run time, and takes a dot product with it. A second run finds the
// kernel in the disk cache. It needs libsycl-jit and a device that takes SPIR-V, which `make setup` installs.
//
//	go run ./examples/sycl [-device selector]
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"

	"github.com/gosycl/gosycl/sycl"
)

//go:embed kernels/dot.cpp
var source string

func main() {
	log.SetFlags(0)
	selector := flag.String("device", "", "a `selector` such as opencl:cpu; by default the best device")
	flag.Parse()
	dev, err := sycl.Open(*selector)
	if err != nil {
		log.Fatal(err)
	}
	x := make([]int32, 1000)
	for i := range x {
		x[i] = int32(i + 1)
	}
	total, err := dot(context.Background(), dev, x, x)
	dev.Close()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("The first %d squares add up to %d on %s. Disk cache hits: %d\n", len(x), total, dev.Info().Name, dev.CacheStats().Disk.Hits)
}

// dot takes slices of one length, which is not zero.
func dot(ctx context.Context, dev *sycl.Device, xs, ys []int32) (int32, error) {
	const name = "dot<int>"
	program, err := dev.Build(ctx, sycl.CPP(source), sycl.Instances(name))
	if err != nil {
		return 0, err
	}
	defer program.Close()
	k, err := program.Kernel(name)
	if err != nil {
		return 0, err
	}
	defer k.Close()
	q, err := dev.NewQueue()
	if err != nil {
		return 0, err
	}
	defer q.Close()

	var buffers [3]*sycl.Buffer[int32]
	for i, values := range [][]int32{xs, ys, {0}} {
		if buffers[i], err = sycl.Upload(ctx, q, values); err != nil {
			return 0, err
		}
		defer buffers[i].Close()
	}
	x, y, total := buffers[0], buffers[1], buffers[2]
	if err := q.Launch(k, sycl.Range(len(xs)), x, y, int32(len(xs)), total); err != nil {
		return 0, err
	}
	result, err := sycl.Download(ctx, q, total)
	if err != nil {
		return 0, err
	}
	return result[0], nil
}
