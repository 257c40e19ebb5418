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
	// weights is a B that comes from Pack, and packedB one that it has laid out in panels.
	weights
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

// bare returns the form of the plain product, with no epilogue.
func (f form) bare() form { return f&(transA|transB|double) | form(kernel.One)<<alphaShift }

// factors returns the part of the form that the element type, alpha and beta make.
func factors[T Float](alpha, beta T) form {
	return factor(alpha)<<alphaShift | factor(beta)<<betaShift | double*form(unsafe.Sizeof(alpha)>>3)
}

func factor[T Float](x T) form {
	if x == 1 {
		return form(kernel.One)
	}
	if x == 0 {
		return form(kernel.Zero)
	}
	return form(kernel.Any)
}

func (p problem) layout() (shape.Product, error) {
	return shape.NewProduct(p.form.has(transA), p.form.has(transB), p.m, p.n, p.k, p.lda, p.ldb, p.ldc)
}

// biasAt returns the bias of the part of C that starts at a row and a column.
func (p *problem) biasAt(bias unsafe.Pointer, row, column int) unsafe.Pointer {
	switch p.form.epilogue().Bias {
	case kernel.PerRow:
		return unsafe.Add(bias, row*p.form.elementBytes())
	case kernel.PerColumn:
		return unsafe.Add(bias, column*p.form.elementBytes())
	}
	return bias
}

// tidy takes a vector whose elements are adjacent for a single row, and replaces the leading dimension of a single
// row, which may be anything.
func (p problem) tidy() problem {
	if p.m == 1 && p.lda == 1 {
		p.form &^= transA
	}
	if p.n == 1 && p.ldb == 1 {
		p.form |= transB
	}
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

// givesVector reports whether C has the same layout as its transpose. The problem is tidy.
func (p problem) givesVector() bool { return p.m == 1 || p.ldc == 1 }

// transposed returns the problem that computes the transpose of C, as op(B)ᵀ op(A)ᵀ. Unless that is a vector, its ldc
// is still that of C.
func (p problem) transposed() problem {
	f := p.form&^(transA|transB|biasBits) | transposes(Transpose(!p.form.has(transB)), Transpose(!p.form.has(transA)))
	switch p.form.epilogue().Bias {
	case kernel.PerRow:
		f |= form(kernel.PerColumn) << biasShift
	case kernel.PerColumn:
		f |= form(kernel.PerRow) << biasShift
	}
	if p.givesVector() {
		p.ldc = p.m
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
