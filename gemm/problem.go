package gemm

import (
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
	"github.com/gosycl/gosycl/gemm/internal/shape"
)

// problem is all that decides how a product is done.
type problem struct {
	m, n, k, lda, ldb, ldc int
	form                   form
}

// form holds a problem's small facts in one word, which is quick to build and to compare.
type form uint32

const (
	transA form = 1 << iota
	transB
	double
	// packedB is a B that Pack has laid out.
	packedB
	clamped

	// These hold a kernel.Factor or a kernel.Bias each.
	alphaShift, betaShift, biasShift      = 8, 10, 12
	biasBits                         form = 3 << biasShift
)

func transposes(tA, tB Transpose) (f form) {
	if tA {
		f = transA
	}
	if tB {
		f |= transB
	}
	return f
}

func (f form) has(flag form) bool { return f&flag != 0 }

func (f form) elementBytes() int {
	if f.has(double) {
		return 8
	}
	return 4
}

func (f form) epilogue() kernel.Epilogue {
	return kernel.Epilogue{
		Alpha: kernel.Factor(f >> alphaShift & 3), Beta: kernel.Factor(f >> betaShift & 3),
		Bias: kernel.Bias(f >> biasShift & 3), Clamp: f.has(clamped),
	}
}

// factors returns the part of the form that the element type, alpha and beta make.
func factors(alpha, beta float64, size int) form {
	return factor(alpha)<<alphaShift | factor(beta)<<betaShift | double*form(size>>3)
}

func factor(x float64) form {
	if x == 1 {
		return form(kernel.One)
	}
	if x == 0 {
		return form(kernel.Zero)
	}
	return form(kernel.Any)
}

// tidy replaces the leading dimension of a single row, which may be anything.
func (p problem) tidy() problem {
	tidy := func(m shape.Matrix) int {
		if m.Rows == 1 {
			return m.Columns
		}
		return m.LD
	}
	p.lda = tidy(shape.Stored(p.form.has(transA), p.m, p.k, p.lda))
	p.ldb = tidy(shape.Stored(p.form.has(transB), p.k, p.n, p.ldb))
	p.ldc = tidy(shape.Stored(false, p.m, p.n, p.ldc))
	return p
}

// transposed returns the problem that computes the transpose of C, as op(B)ᵀ op(A)ᵀ.
func (p problem) transposed() problem {
	f := p.form&^(transA|transB|biasBits) | transposes(Transpose(!p.form.has(transB)), Transpose(!p.form.has(transA)))
	switch p.form.epilogue().Bias {
	case kernel.PerRow:
		f |= form(kernel.PerColumn) << biasShift
	case kernel.PerColumn:
		f |= form(kernel.PerRow) << biasShift
	}
	return problem{p.n, p.m, p.k, p.ldb, p.lda, p.ldc, f}
}

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

func start[T Float](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// scalar returns the element in one of the words of kernel.Terms.
func scalar[T Float](word *uint64) *T { return (*T)(unsafe.Pointer(word)) }

// word is the inverse of scalar.
func word(x float64, size int) (w uint64) {
	if size == 4 {
		*scalar[float32](&w) = float32(x)
	} else {
		*scalar[float64](&w) = x
	}
	return w
}

func ceilDiv(n, d int) int    { return (n + d - 1) / d }
func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }
