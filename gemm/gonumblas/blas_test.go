package gonumblas_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/blas/testblas"
	"gonum.org/v1/gonum/mat"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/gemm/gonumblas"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m, func() { gemm.Release() }) }

var (
	ours   gonumblas.Implementation
	theirs gonum.Implementation
)

func TestGonumsOwnSuite(t *testing.T) {
	t.Run("Dgemm", func(t *testing.T) { testblas.TestDgemm(t, ours) })
	t.Run("Dgemv", func(t *testing.T) { testblas.DgemvTest(t, ours) })
}

type (
	gemmFunc[T any] func(tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	gemvFunc[T any] func(tA blas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int)
)

func TestResultsAndPanicsAreGonums(t *testing.T) {
	t.Run("float32", func(t *testing.T) { compare(t, ours.Sgemm, theirs.Sgemm, ours.Sgemv, theirs.Sgemv) })
	t.Run("float64", func(t *testing.T) { compare(t, ours.Dgemm, theirs.Dgemm, ours.Dgemv, theirs.Dgemv) })
}

// compare makes calls that are often wrong, on small integers, for which every order of summing is exact.
func compare[T float32 | float64](t *testing.T, ourMM, theirMM gemmFunc[T], ourMV, theirMV gemvFunc[T]) {
	r := rand.New(rand.NewPCG(1, 2))
	from := func(low, high int) int { return low + r.IntN(high-low+1) }
	values := func() []T {
		s := make([]T, from(0, 60))
		for i := range s {
			s[i] = T(from(-4, 4))
		}
		return s
	}
	transposes := []blas.Transpose{blas.NoTrans, blas.NoTrans, blas.NoTrans, blas.Trans, blas.Trans, blas.ConjTrans, 'x'}
	outcomes := map[any]int{}
	for range 20000 {
		tA, tB := transposes[r.IntN(len(transposes))], transposes[r.IntN(len(transposes))]
		m, n, k, alpha, beta := from(-1, 5), from(-1, 5), from(-1, 5), T(from(-1, 2)), T(from(-1, 2))
		a, b, c, lda, ldb, ldc, incX, incY := values(), values(), values(), from(0, 8), from(0, 8), from(0, 8), from(-2, 4), from(-2, 4)
		same := func(ourCall, theirCall func(c []T)) {
			got, want := slices.Clone(c), slices.Clone(c)
			outcome := panicOf(func() { theirCall(want) })
			call := []any{tA, tB, m, n, k, alpha, len(a), lda, len(b), ldb, incX, beta, len(c), ldc, incY}
			require.Equal(t, outcome, panicOf(func() { ourCall(got) }), "%v", call)
			require.Equal(t, want, got, "%v", call)
			outcomes[outcome]++
		}
		mm := func(f gemmFunc[T]) func([]T) {
			return func(c []T) { f(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) }
		}
		mv := func(f gemvFunc[T]) func([]T) {
			return func(y []T) {
				// With beta = 0, gonum 0.17's Sgemv clears all of y, also past the vector's end.
				if tA != blas.NoTrans && incY == 1 && n > 0 {
					y = y[:min(len(y), n)]
				}
				f(tA, m, n, alpha, a, lda, b, incX, beta, y, incY)
			}
		}
		same(mm(ourMM), mm(theirMM))
		same(mv(ourMV), mv(theirMV))
	}
	require.Greater(t, outcomes[nil], 2000, "calls that were right")
	require.Len(t, outcomes, 15, "success, and every panic that these routines have")
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

// gonum skips the zeros of A, and so loses a NaN in B. That tells who multiplied.
func TestBlocksOfOneMatrixGoThroughGemm(t *testing.T) {
	for _, test := range []struct {
		blas.Float64
		nan bool
	}{{ours, true}, {theirs, false}} {
		x := []float64{
			0, math.NaN(), 7,
			1, 2, 7,
		}
		test.Dgemm(blas.NoTrans, blas.NoTrans, 2, 1, 1, 1, x, 3, x[1:], 3, 0, x[2:], 3)
		require.Equal(t, test.nan, math.IsNaN(x[2]), "%T", test.Float64)
	}
}

func TestLAPACK(t *testing.T) {
	defer blas64.Use(blas64.Implementation())
	blas64.Use(ours)
	const n = 200 // past the block sizes, so that the factorisations call Dgemm
	r := rand.New(rand.NewPCG(3, 4))
	a := mat.NewDense(n, n, nil)
	a.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, a)

	var inverse, q, upper, product mat.Dense
	var qr mat.QR
	require.NoError(t, inverse.Inverse(a))
	qr.Factorize(a)
	qr.QTo(&q)
	qr.RTo(&upper)

	blas64.Use(theirs)
	product.Mul(&q, &upper)
	require.True(t, mat.EqualApprox(a, &product, 1e-10), "QR = A")
	product.Product(a, &inverse, a)
	require.True(t, mat.EqualApprox(a, &product, 1e-8), "A A⁻¹ A = A")
}
