package ocloc_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/spirv"
)

func ExampleCompiler_SPIRV() {
	result, err := ocloc.Default().SPIRV(context.Background(), ocloc.Source{
		Name:    "fill.cl",
		Text:    "#include \"types.h\"\nkernel void fill(global real *x) { x[get_global_id(0)] = VALUE; }",
		Headers: map[string]string{"types.h": "typedef float real;"},
		Flags:   []string{"-DVALUE=2"},
	}, "")
	if rejected, ok := errors.AsType[*ocloc.BuildError](err); ok {
		log.Fatal(rejected.Log)
	} else if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(result.Code), "bytes of SPIR-V")
}

func ExampleCompiler_Native() {
	source := ocloc.Source{Text: "kernel void zero(global int *x) { x[get_global_id(0)] = 0; }"}
	result, err := ocloc.Default().Native(context.Background(), source, ocloc.Target{Devices: []string{"dg2", "pvc"}})
	if err != nil {
		log.Fatal(err)
	}
	// The rest needs no compiler.
	embedded, err := ocloc.EmbeddedSPIRV(result.Code)
	if err != nil {
		log.Fatal(err)
	}
	module, err := spirv.Parse(embedded)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(module.Kernels[0].Name)
}
