package main

import (
	"context"
	_ "embed"

	"github.com/gosycl/gosycl/sycl"
)

//go:embed blur.cl
var blurSource string

// blurOnDevice runs the kernel blur of source along the rows and then along the columns. A service would
// keep the queue and the kernel for all its images.
func blurOnDevice(ctx context.Context, dev *sycl.Device, source string, in picture) (picture, error) {
	q, err := dev.NewQueue()
	if err != nil {
		return picture{}, err
	}
	defer q.Close()

	program, err := dev.Build(ctx, sycl.OpenCLC(source))
	if err != nil {
		return picture{}, err
	}
	defer program.Close()
	blur, err := program.Kernel("blur")
	if err != nil {
		return picture{}, err
	}
	defer blur.Close()

	pixels, err := sycl.Upload(ctx, q, in.pixels)
	if err != nil {
		return picture{}, err
	}
	defer pixels.Close()
	halfway, err := sycl.Alloc[pixel](dev, pixels.Len())
	if err != nil {
		return picture{}, err
	}
	defer halfway.Close()

	// A driver chooses a group size that divides the range, and a prime side would leave it only 1.
	roundUp := func(side int) int { return (side + 15) / 16 * 16 }
	grid := sycl.Range(roundUp(in.width), roundUp(in.height))
	size := [2]int32{int32(in.width), int32(in.height)}

	// Launch returns at once. The queue keeps the order, and Download waits for both.
	if err := q.Launch(blur, grid, pixels, halfway, size, [2]int32{1, 0}); err != nil {
		return picture{}, err
	}
	if err := q.Launch(blur, grid, halfway, pixels, size, [2]int32{0, 1}); err != nil {
		return picture{}, err
	}
	out := in
	out.pixels, err = sycl.Download(ctx, q, pixels)
	return out, err
}
