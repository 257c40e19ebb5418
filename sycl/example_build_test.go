package sycl_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gosycl/gosycl/sycl"
)

func ExampleDevice_Link() {
	ctx := context.Background()
	dev, err := sycl.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	var objects []sycl.Object
	for _, text := range []string{
		"float twice(float x) { return 2 * x; }",
		"float twice(float); kernel void scale(global float *x) { *x = twice(*x); }",
	} {
		object, err := dev.Compile(ctx, sycl.OpenCLC(text))
		if err != nil {
			log.Print(err)
			return
		}
		objects = append(objects, object)
	}
	program, err := dev.Link(ctx, objects...)
	if err != nil {
		log.Print(err)
		return
	}
	defer program.Close()
	fmt.Println(program.Kernels(), dev.CacheStats().Memory.Misses)
}
