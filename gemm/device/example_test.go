package device_test

import (
	"context"
	"fmt"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/gemm/device"
	"github.com/gosycl/gosycl/sycl"
)

// A dense layer: y = max(0, x·wᵀ + bias).
func Example() {
	ctx := context.Background()
	dev, err := sycl.Open("")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer dev.Close()
	q, _ := dev.NewQueue()
	defer q.Close()
	g, _ := device.New(dev)
	defer g.Close()

	x, _ := sycl.Upload(ctx, q, []float32{1, 2, 3})
	defer x.Close()
	w, _ := sycl.Upload(ctx, q, []float32{1, 1, 1, -1, -1, -1})
	defer w.Close()
	bias, _ := sycl.Upload(ctx, q, []float32{0.5, 0.5})
	defer bias.Close()
	y, _ := sycl.Alloc[float32](dev, 2)
	defer y.Close()

	err = g.Sgemm(ctx, q, gemm.NoTrans, gemm.Trans, 1, 2, 3, 1, x, 3, w, 3, 0, y, 2, device.BiasPerColumn(bias), device.ReLU())
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(sycl.Download(ctx, q, y)) // [6.5 0] <nil>
}
