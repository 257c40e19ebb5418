package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/klauspost/cpuid/v2"
	"github.com/spf13/cobra"

	"github.com/gosycl/gosycl/gemm"
)

// usualShapes are small, skinny and large products.
var usualShapes = []string{"8x8x8", "23x23x23", "64x64x64", "1x4096x1024:NT", "16x3072x768", "128x768x768:NT", "256x256x256", "1024x1024x1024"}

// maxElements bounds each matrix: 16384 squared.
const maxElements = 1 << 28

type gemmReport struct {
	Processor string      `json:"processor"`
	Path      string      `json:"path"`
	Threads   int         `json:"threads"`
	Speeds    []gemmSpeed `json:"speeds"`
}

type gemmSpeed struct {
	Shape   string `json:"shape"`
	Float32 gflops `json:"float32"`
	Float64 gflops `json:"float64"`
}

type gflops struct {
	OneThread  float64 `json:"oneThread"`
	AllThreads float64 `json:"allThreads"`
}

func benchCommand() *cobra.Command {
	var budget time.Duration
	cmd := &cobra.Command{
		Use:   "gemm [MxNxK[:NT]...]",
		Short: "Time the CPU GEMM on this machine",
		Long: "Time the CPU GEMM on this machine, in GFLOP/s, on one thread and on all.\n" +
			"A shape may end in the transposes of A and B: NN, NT, TN or TT.",
		Example: "  gosycl bench gemm\n  gosycl bench gemm 32x4096x1024:NT 2048x2048x2048",
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := benchGemm(cmd.Context(), args, budget)
			if err != nil {
				return err
			}
			return printResult(cmd, report, printGemmReport)
		},
	}
	cmd.Flags().DurationVar(&budget, "time", 50*time.Millisecond, "time for each figure")
	cmd.Flags().Bool("json", false, "print JSON")
	group := &cobra.Command{
		Use:   "bench",
		Short: "Time gosycl on this machine",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usageError{errors.New("name what to time: gemm")} },
	}
	group.AddCommand(cmd)
	return group
}

type product struct {
	m, n, k, lda, ldb int
	tA, tB            gemm.Transpose
}

var productSyntax = regexp.MustCompile(`^([1-9]\d{0,8})x([1-9]\d{0,8})x([1-9]\d{0,8})(?::([NT])([NT]))?$`)

func parseProduct(text string) (product, error) {
	parts := productSyntax.FindStringSubmatch(text)
	if parts == nil {
		return product{}, fmt.Errorf("%q is not a shape such as 16x3072x768 or 16x3072x768:NT", text)
	}
	side := func(i int) int { n, _ := strconv.Atoi(parts[i]); return n }
	p := product{m: side(1), n: side(2), k: side(3), lda: side(3), ldb: side(2), tA: gemm.NoTrans, tB: gemm.NoTrans}
	if max(p.m*p.n, p.m*p.k, p.k*p.n) > maxElements {
		return product{}, fmt.Errorf("%s has a matrix of more than %d elements", text, maxElements)
	}
	if parts[4] == "T" {
		p.tA, p.lda = gemm.Trans, p.m
	}
	if parts[5] == "T" {
		p.tB, p.ldb = gemm.Trans, p.k
	}
	return p, nil
}

func benchGemm(ctx context.Context, shapes []string, budget time.Duration) (report gemmReport, err error) {
	if budget <= 0 {
		return report, usageError{errors.New("--time must be positive")}
	}
	if len(shapes) == 0 {
		shapes = usualShapes
	}
	products := make([]product, len(shapes))
	for i, shape := range shapes {
		if products[i], err = parseProduct(shape); err != nil {
			return report, usageError{err}
		}
	}
	defer gemm.Release()
	report = gemmReport{Processor: cpuid.CPU.BrandName, Path: gemmPath(), Threads: runtime.GOMAXPROCS(0)}
	for i, p := range products {
		speed := gemmSpeed{Shape: shapes[i]}
		if speed.Float32, err = timeProduct(ctx, gemm.Sgemm, p, budget); err != nil {
			return report, err
		}
		if speed.Float64, err = timeProduct(ctx, gemm.Dgemm, p, budget); err != nil {
			return report, err
		}
		report.Speeds = append(report.Speeds, speed)
	}
	return report, nil
}

type gemmFunc[T any] func(tA, tB gemm.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int, options ...gemm.Option) error

// timeProduct takes the best of the samples that fit in the budget, and of two at least.
func timeProduct[T float32 | float64](ctx context.Context, multiply gemmFunc[T], p product, budget time.Duration) (gflops, error) {
	random := func(n int) []T {
		values := make([]T, n)
		for i := range values {
			values[i] = T(rand.Float32() - 0.5)
		}
		return values
	}
	a, b, c := random(p.m*p.k), random(p.k*p.n), make([]T, p.m*p.n)
	flops := 2 * float64(p.m) * float64(p.n) * float64(p.k)
	calls := int(math.Ceil(1e7 / (flops + 1e3))) // enough for the clock's own cost to vanish

	var speeds [2]float64
	for i, options := range [][]gemm.Option{{gemm.Threads(1)}, nil} {
		for sample, begun := 0, time.Now(); sample < 2 || time.Since(begun) < budget; sample++ {
			if err := ctx.Err(); err != nil {
				return gflops{}, err
			}
			start := time.Now()
			for range calls {
				if err := multiply(p.tA, p.tB, p.m, p.n, p.k, 1, a, p.lda, b, p.ldb, 0, c, p.n, options...); err != nil {
					return gflops{}, err
				}
			}
			speeds[i] = max(speeds[i], flops*float64(calls)/float64(max(1, time.Since(start).Nanoseconds())))
		}
	}
	return gflops{speeds[0], speeds[1]}, nil
}

func printGemmReport(out io.Writer, r gemmReport) error {
	fmt.Fprintf(out, "GEMM path: %s\nProcessor: %s\n\n", r.Path, r.Processor)
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(w, "GFLOP/s\tfloat32, 1 thread\tall %[1]d\tfloat64, 1 thread\tall %[1]d\t\n", r.Threads)
	for _, s := range r.Speeds {
		fmt.Fprintf(w, "%s\t%.1f\t%.1f\t%.1f\t%.1f\t\n", s.Shape, s.Float32.OneThread, s.Float32.AllThreads, s.Float64.OneThread, s.Float64.AllThreads)
	}
	return w.Flush()
}
