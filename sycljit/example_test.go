package sycljit_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/gosycl/gosycl/sycljit"
)

func ExampleCompiler_Compile() {
	compiler := sycljit.New(sycljit.Limits{})
	defer compiler.Close()
	program, err := compiler.Compile(context.Background(), sycljit.Source{
		Name: "scale.cpp",
		Text: `
			#include <gosycl/kernel.hpp>
			template <class T> GOSYCL_KERNEL void scale(T *x) { x[gosycl::global_id().x] *= FACTOR; }`,
		Flags:     []string{"-DFACTOR=2"},
		Instances: []string{"scale<float>", "scale<int>"},
	})
	if failure, ok := errors.AsType[*sycljit.BuildError](err); ok {
		fmt.Print(failure.Log)
		return
	} else if err != nil {
		log.Print(err)
		return
	}
	for _, k := range program.Kernels {
		fmt.Println(k.Name, "takes", k.Params[0].Type)
	}
	// The module needs no compiler where it runs.
	if err := os.WriteFile("scale.spv", program.SPIRV, 0o644); err != nil {
		log.Print(err)
	}
}

func ExampleFind() {
	installation, err := sycljit.Find()
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(installation.Version, installation.Path)
}
