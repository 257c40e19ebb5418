package gonumblas

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/gosycl/gosycl/gemm"
)

// Implementation is gonum's BLAS with the real GEMM and GEMV replaced.
//
// A call that package gemm refuses goes to gonum with its operands untouched. So bad arguments panic just as they
// do there, and what only gonum takes, such as a negative increment, still works.
type Implementation struct{ gonum.Implementation }

var (
	_ blas.Float32 = Implementation{}
	_ blas.Float64 = Implementation{}
)

// Sgemm computes C = alpha·op(A)·op(B) + beta·C.
func (i Implementation) Sgemm(tA, tB blas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if !suits(tA, tB, m, n, k) || gemm.Sgemm(op(tA), op(tB), m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) != nil {
		i.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dgemm computes C = alpha·op(A)·op(B) + beta·C.
func (i Implementation) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if !suits(tA, tB, m, n, k) || gemm.Dgemm(op(tA), op(tB), m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) != nil {
		i.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Sgemv computes y = alpha·op(A)·x + beta·y.
func (i Implementation) Sgemv(tA blas.Transpose, m, n int, alpha float32, a []float32, lda int, x []float32, incX int, beta float32, y []float32, incY int) {
	if !gemv(gemm.Sgemm, tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		i.Implementation.Sgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Dgemv computes y = alpha·op(A)·x + beta·y.
func (i Implementation) Dgemv(tA blas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if !gemv(gemm.Dgemm, tA, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		i.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

type multiply[T any] func(tA, tB gemm.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int, options ...gemm.Option) error

// gemv takes the vectors as matrices of one column, whose leading dimensions are the increments. It reports
// whether the product was done.
func gemv[T any](mul multiply[T], tA blas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	if tA != blas.NoTrans {
		m, n = n, m
	}
	return suits(tA, blas.NoTrans, m, 1, n) && incX > 0 && incY > 0 &&
		mul(op(tA), gemm.NoTrans, m, 1, n, alpha, a, lda, x, incX, beta, y, incY) == nil
}

// suits leaves empty products to gonum, since libraries differ in what they check and scale then.
func suits(tA, tB blas.Transpose, m, n, k int) bool {
	known := func(t blas.Transpose) bool { return t == blas.NoTrans || t == blas.Trans || t == blas.ConjTrans }
	return known(tA) && known(tB) && m > 0 && n > 0 && k > 0
}

func op(t blas.Transpose) gemm.Transpose {
	if t == blas.NoTrans {
		return gemm.NoTrans
	}
	return gemm.Trans
}
