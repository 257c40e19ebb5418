package gemm_test

import (
	"flag"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/gemm/internal/gemmtest"
	"github.com/gosycl/gosycl/internal/testenv"
)

// TestConformance gives each instruction set a process of its own, with more threads than a small machine has.
func TestConformance(t *testing.T) {
	for _, isa := range []string{"avx512", "avx2", "portable"} {
		t.Run(isa, func(t *testing.T) {
			if !testenv.IsChild(t) {
				t.Parallel()
				testenv.InChild(t, "GOSYCL_GEMM_ISA="+isa, "GOMAXPROCS=4", "GOSYCL_TEST_SHORT="+strconv.FormatBool(testing.Short()))
				return
			}
			require.NoError(t, flag.Set("test.short", os.Getenv("GOSYCL_TEST_SHORT")))
			if gemm.ISA() != isa {
				t.Skipf("this machine has only %s", gemm.ISA())
			}
			t.Run("float32", func(t *testing.T) { conform(t, gemm.Sgemm) })
			t.Run("float64", func(t *testing.T) { conform(t, gemm.Dgemm) })
			t.Run("same bits float32", sameBitsEveryWay[float32])
			t.Run("same bits float64", sameBitsEveryWay[float64])
		})
	}
}

func conform[T gemmtest.Float](t *testing.T,
	direct func(tA, tB gemm.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int, options ...gemm.Option) error,
) {
	op := map[bool]gemm.Transpose{false: gemm.NoTrans, true: gemm.Trans}
	t.Run("direct", gemmtest.Suite[T]{Multiply: func(c gemmtest.Call[T]) error {
		return direct(op[c.TransA], op[c.TransB], c.M, c.N, c.K, c.Alpha, c.A, c.LDA, c.B, c.LDB, c.Beta, c.C, c.LDC, optionsOf(c)...)
	}}.Run)
	t.Run("plan", gemmtest.Suite[T]{Multiply: func(c gemmtest.Call[T]) error {
		plan, err := gemm.NewPlan(op[c.TransA], op[c.TransB], c.M, c.N, c.K, c.Alpha, c.LDA, c.LDB, c.Beta, c.LDC, optionsOf(c)...)
		if err != nil {
			return err
		}
		return plan.Run(c.A, c.B, c.C)
	}}.Run)
	t.Run("packed", gemmtest.Suite[T]{CopiesB: true, Multiply: func(c gemmtest.Call[T]) error {
		weights, err := gemm.Pack(op[c.TransB], c.K, c.N, c.B, c.LDB)
		if err != nil {
			return err
		}
		return weights.Mul(op[c.TransA], c.M, c.Alpha, c.A, c.LDA, c.Beta, c.C, c.LDC, optionsOf(c)...)
	}}.Run)
}

func optionsOf[T gemmtest.Float](c gemmtest.Call[T]) (options []gemm.Option) {
	switch c.Bias {
	case gemmtest.BiasPerColumn:
		options = append(options, gemm.BiasPerColumn(c.BiasValues))
	case gemmtest.BiasPerRow:
		options = append(options, gemm.BiasPerRow(c.BiasValues))
	}
	switch c.Activation {
	case gemmtest.ReLU:
		options = append(options, gemm.ReLU())
	case gemmtest.Clamp:
		options = append(options, gemm.Clamp(float64(c.Low), float64(c.High)))
	}
	if c.Batched {
		options = append(options, gemm.Batch(c.Count, c.StrideA, c.StrideB, c.StrideC))
	}
	if c.Threads != 0 {
		options = append(options, gemm.Threads(c.Threads))
	}
	return options
}
