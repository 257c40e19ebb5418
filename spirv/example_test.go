package spirv_test

import (
	"encoding/binary"
	"fmt"
	"log"
	"os"

	"github.com/gosycl/gosycl/spirv"
)

func ExampleParse() {
	data, err := os.ReadFile("testdata/kernels.spv")
	if err != nil {
		log.Fatal(err)
	}
	module, err := spirv.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	kernel := module.Kernels[0]
	fmt.Println(kernel.Name)
	for _, p := range kernel.Params {
		fmt.Println(p.Kind, p.Type, p.Name)
	}
	// Output:
	// saxpy
	// global float* x
	// global float* y
	// value float a
}

func ExampleModule_Specialize() {
	data, err := os.ReadFile("testdata/constants.spv")
	if err != nil {
		log.Fatal(err)
	}
	module, err := spirv.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(module.Constants)
	_, err = module.Specialize(map[uint32][]byte{7: binary.LittleEndian.AppendUint64(nil, 1024)})
	fmt.Println(err)
	// Output:
	// [{1 float32} {2 int8} {3 int16} {7 int64}]
	// <nil>
}
