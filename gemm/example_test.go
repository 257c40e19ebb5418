package gemm_test

import (
	"fmt"
	"log"

	"github.com/gosycl/gosycl/gemm"
)

func ExampleSgemm() {
	a := []float32{1, 2, 3, 4, 5, 6} // 2×3
	b := []float32{1, 0, 1, 0, 1, 0} // 2×3, used as its transpose
	c := make([]float32, 4)
	if err := gemm.Sgemm(gemm.NoTrans, gemm.Trans, 2, 2, 3, 1, a, 3, b, 3, 0, c, 2); err != nil {
		log.Fatal(err)
	}
	fmt.Println(c)
	// Output: [4 2 10 5]
}

func ExampleNewPlan() {
	rotate, err := gemm.NewPlan[float64](gemm.NoTrans, gemm.NoTrans, 2, 2, 2, 1, 2, 2, 0, 2)
	if err != nil {
		log.Fatal(err)
	}
	quarterTurn, halfTurn := []float64{0, -1, 1, 0}, make([]float64, 4)
	if err := rotate.Run(quarterTurn, quarterTurn, halfTurn); err != nil {
		log.Fatal(err)
	}
	fmt.Println(halfTurn)
	// Output: [-1 0 0 -1]
}

// A dense layer with two inputs and three outputs.
func ExamplePack() {
	weights, err := gemm.Pack(gemm.Trans, 2, 3, []float32{1, 1, 1, -1, -1, 1}, 2)
	if err != nil {
		log.Fatal(err)
	}
	bias, in, out := []float32{10, 0, 0}, []float32{3, 1}, make([]float32, 3)
	if err := weights.Mul(gemm.NoTrans, 1, 1, in, 2, 0, out, 3, gemm.BiasPerColumn(bias), gemm.ReLU()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out)
	// Output: [14 2 0]
}
