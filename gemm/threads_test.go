package gemm_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/gemm"
)

// sameBitsEveryWay holds a product's bits against those that it gets with other threads, with its own kernel, and
// from its other end. Each cuts it differently.
func sameBitsEveryWay[T gemm.Float](t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(12))
	random := rand.New(rand.NewPCG(11, 12))
	shapes := 240
	if testing.Short() || gemm.ISA() == "portable" {
		shapes /= 8
	}
	const most = 1 << 21
	noise := make([]T, 2*most)
	for i := range noise {
		noise[i] = T(random.NormFloat64())
	}
	side := func(limit int) int { return int(math.Pow(float64(limit), random.Float64())) }
	for i := range shapes {
		m, n, k := 16+side(300), 16+side(300), 16+side(1200)
		switch i % 4 {
		case 3: // threads share out k
			m, n, k = side(80), side(80), 2000+side(20000)
		case 1:
			m, n, k = side(20), 100+side(1000), 200+side(1200)
		case 2:
			m, n, k = 100+side(1000), side(20), 200+side(1200)
		}
		tA, tB := gemm.Transpose(random.IntN(2) == 0), gemm.Transpose(random.IntN(2) == 0)
		lda, ldb := map[gemm.Transpose]int{gemm.NoTrans: k, gemm.Trans: m}[tA], map[gemm.Transpose]int{gemm.NoTrans: n, gemm.Trans: k}[tB]
		rowsA, rowsB := m*k/lda, k*n/ldb
		if random.IntN(3) == 0 && max(rowsA, rowsB) < most/1024 {
			lda, ldb = max(lda, 1024), max(ldb, 1024)
		}
		// In allocations of their own, the race detector's checks catch a pointer past an operand.
		some := func(n int) []T { return slices.Clone(noise[random.IntN(most):][:n]) }
		a, b, before := some(rowsA*lda), some(rowsB*ldb), some(m*n)
		bias := []gemm.Option{gemm.BiasPerColumn(some(n)), gemm.BiasPerRow(some(m))}[random.IntN(2)]

		multiply := func(c []T, threads int) error {
			plan, err := gemm.NewPlan[T](tA, tB, m, n, k, 0.3, lda, ldb, 0.7, n, bias, gemm.Threads(threads))
			require.NoError(t, err)
			return plan.Run(a, b, c)
		}
		if random.IntN(4) == 0 {
			weights, err := gemm.Pack(tB, k, n, b, ldb)
			require.NoError(t, err)
			multiply = func(c []T, threads int) error {
				return weights.Mul(tA, m, 0.3, a, lda, 0.7, c, n, bias, gemm.Threads(threads))
			}
		}
		want := slices.Clone(before)
		require.NoError(t, multiply(want, 1))
		calls := []int{1, 2, 3, 5, 5, 12, 12}
		if m*n*k < 2e6 {
			calls = append(calls, slices.Repeat([]int{4}, 70)...) // the parts get kernels of their own
		}
		for _, threads := range calls {
			got := slices.Clone(before)
			require.NoError(t, multiply(got, threads))
			require.True(t, slices.Equal(want, got), "%d×%d×%d, %v and %v, on %d threads", m, n, k, tA, tB, threads)
		}
	}
}

// Products without terms take the portable path on any machine, and threads share them too.
func TestThreadsShareAProductWithoutTerms(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	const m, n = 1100, 1001
	x, bias := slices.Repeat([]float32{float32(math.NaN())}, 3*m), make([]float32, n)
	var row []float32
	for j := range bias {
		bias[j], row = float32(j), append(row, float32(j+6))
	}
	for k, alpha := range []float32{1, 0, 0} {
		c := slices.Repeat([]float32{2}, m*n)
		require.NoError(t, gemm.Sgemm(gemm.Trans, gemm.NoTrans, m, n, k, alpha, x, m, x, n, 3, c, n, gemm.BiasPerColumn(bias)))
		require.True(t, slices.Equal(slices.Repeat(row, m), c), "k = %d, alpha = %v", k, alpha)
	}
}

// Threads keep a packed B from one of their tasks to the next, and must not from one call to the next.
func TestChangedOperandIsPackedAgain(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	const m, n, k = 1500, 64, 300
	a, b, c := slices.Repeat([]float32{1}, m*k), make([]float32, k*n), make([]float32, m*n)
	for value := range 20 {
		for i := range b {
			b[i] = float32(value)
		}
		require.NoError(t, gemm.Sgemm(gemm.NoTrans, gemm.Trans, m, n, k, 1, a, k, b, k, 0, c, n))
		require.Equal(t, []float32{float32(value * k)}, slices.Compact(slices.Clone(c)))
	}
}
