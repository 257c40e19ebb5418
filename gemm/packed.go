package gemm

import (
	"fmt"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/kernel"
	"github.com/gosycl/gosycl/gemm/internal/shape"
)

// Packed is a right-hand matrix, such as a layer's weights, in the order in which the kernels read it. It is
// ordinary Go memory and needs no Close.
type Packed[T Float] struct {
	k, n int
	data []T
}

// Pack copies op(B), which is k×n, for use in any number of products.
func Pack[T Float](tB Transpose, k, n int, b []T, ldb int) (*Packed[T], error) {
	layout := shape.Stored(bool(tB), k, n, ldb)
	if err := layout.Check("b"); err != nil {
		return nil, fmt.Errorf("gemm: %w", err)
	}
	if len(b) < layout.Extent() {
		return nil, fmt.Errorf("gemm: %w: b has %d elements and needs %d", ErrShort, len(b), layout.Extent())
	}
	p := &Packed[T]{k: k, n: n}
	machine := kernel.Machine{Vector: thisProcessor().vector, Element: sizeOf[T]()}
	switch {
	case layout.Extent() == 0:
	case machine.Vector == 0:
		p.data = make([]T, k*n)
		from := newStrided(b, bool(tB), ldb)
		for i := range p.data {
			p.data[i] = from.at(i/n, i%n)
		}
	default:
		width, size := panelWidth(machine, n), machine.Element
		memory := make([]T, k*roundUp(n, width)+64/size)
		p.data = memory[int(-uintptr(start(memory))%64)/size:]
		w := worker{schedule: &schedule{strategy: strategy{machine: machine, work: problem{n: n}, tileN: width}}}
		for j, step := 0, 64*width; j < n && w.err == nil; j += step {
			from := matrix{start(b), ldb * size}.from(0, j*size)
			if tB {
				from = matrix{start(b), ldb * size}.from(j, 0)
			}
			w.packPanels(unsafe.Pointer(&p.data[j*k]), k*width*size, from, bool(tB), k, min(step, n-j))
		}
		if w.err != nil {
			return nil, fmt.Errorf("gemm: %w", w.err)
		}
	}
	return p, nil
}

// Dims returns the sizes that the matrix was packed with.
func (p *Packed[T]) Dims() (k, n int) { return p.k, p.n }

// Mul is [Sgemm] or [Dgemm] with the packed matrix for op(B).
func (p *Packed[T]) Mul(tA Transpose, m int, alpha T, a []T, lda int, beta T, c []T, ldc int, options ...Option) error {
	return multiply(transposes(tA, NoTrans)|factors(alpha, beta)|packedB, m, p.n, p.k, alpha, a, lda, p.data, p.n, beta, c, ldc, options)
}
