package gemm

import "github.com/gosycl/gosycl/gemm/internal/shape"

// Float is an element type.
type Float interface{ float32 | float64 }

// Transpose says whether an operand is used as it is stored or transposed.
type Transpose bool

// The two ways to use an operand.
const (
	NoTrans Transpose = false
	Trans   Transpose = true
)

// The mistakes that a call can have, for [errors.Is].
var (
	// ErrDimension is a negative size, a leading dimension shorter than its rows, or a size that overflows.
	ErrDimension = shape.ErrDimension
	// ErrShort is a slice that cannot hold its matrix or bias.
	ErrShort = shape.ErrShort
	// ErrOverlap is a C that shares an element with an input. Separate blocks of one matrix are fine.
	ErrOverlap = shape.ErrOverlap
)

// Sgemm computes C = alpha*op(A)*op(B) + beta*C, where op(A) is m×k, op(B) is k×n and C is m×n. A leading
// dimension (lda, ldb, ldc) is the distance between the rows of a matrix as it is stored.
//
// With beta = 0, C is not read. With alpha = 0 or k = 0, A and B are not read.
func Sgemm(tA, tB Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int, options ...Option) error {
	f := transposes(tA, tB) | factors(alpha, beta)
	if len(options) == 0 {
		if s := setOf(m, n, k, lda, ldb, ldc, f).find(m, n, k, lda, ldb, ldc, f); s != nil {
			var set settings
			scale(&set, alpha, beta)
			return s.call(&set, start(a), len(a), start(b), len(b), start(c), len(c))
		}
	}
	return multiply(f, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, options)
}

// Dgemm is [Sgemm] for float64.
func Dgemm(tA, tB Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int, options ...Option) error {
	f := transposes(tA, tB) | factors(alpha, beta)
	if len(options) == 0 {
		if s := setOf(m, n, k, lda, ldb, ldc, f).find(m, n, k, lda, ldb, ldc, f); s != nil {
			var set settings
			scale(&set, alpha, beta)
			return s.call(&set, start(a), len(a), start(b), len(b), start(c), len(c))
		}
	}
	return multiply(f, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, options)
}

// multiply does any call. Handing it the arguments takes as long as a small product, so Sgemm and Dgemm go
// straight to the schedule where they can.
func multiply[T Float](f form, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int, options []Option) error {
	var set settings
	scale(&set, alpha, beta)
	f, err := set.apply(f, options)
	if err != nil {
		return err
	}
	s, err := find(m, n, k, lda, ldb, ldc, f)
	if err != nil {
		return err
	}
	return s.call(&set, start(a), len(a), start(b), len(b), start(c), len(c))
}
