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
	k, n, ld int
	form     form
	data     []T
}

// mostPlain is the most bytes of weights that are kept as a matrix, with its rows aligned. So are narrow ones. Every
// strategy is then open to them, and gains more than panels would.
const mostPlain = 128 << 10

// Pack copies op(B), which is k×n, for use in any number of products.
func Pack[T Float](tB Transpose, k, n int, b []T, ldb int) (*Packed[T], error) {
	layout := shape.Stored(bool(tB), k, n, ldb)
	if err := layout.Check("b"); err != nil {
		return nil, fmt.Errorf("gemm: %w", err)
	}
	if len(b) < layout.Extent() {
		return nil, fmt.Errorf("gemm: %w: b has %d elements and needs %d", ErrShort, len(b), layout.Extent())
	}
	p := &Packed[T]{k: k, n: n, ld: n, form: weights}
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
		if err := p.fill(machine, matrix{start(b), ldb * machine.Element}, bool(tB)); err != nil {
			return nil, fmt.Errorf("gemm: %w", err)
		}
	}
	return p, nil
}

// fill chooses the layout, and copies a matrix that is not empty into it.
func (p *Packed[T]) fill(machine kernel.Machine, b matrix, transposed bool) error {
	k, n, size, lanes, width := p.k, p.n, machine.Element, machine.Lanes(), panelWidth(machine, p.n)
	w := worker{schedule: &schedule{strategy: strategy{machine: machine, work: problem{n: n}, tileN: width}}}
	allocate := func(elements int) unsafe.Pointer {
		p.data = lineAligned[T](elements)
		return start(p.data)
	}
	switch {
	case n < 2*lanes && k >= 8*lanes: // for dot products
		p.form, p.ld = p.form|transB, paddedRow(k*size)/size
		w.move(matrix{allocate(n * p.ld), p.ld * size}, b, n, k, !transposed)
	case n <= width || k*n*size <= mostPlain:
		if p.ld = width; n > width {
			p.ld = paddedRow(n*size) / size
		}
		w.move(matrix{allocate(k * p.ld), p.ld * size}, b, k, n, transposed)
	default:
		p.form |= packedB
		panels := allocate(k * roundUp(n, width))
		for j, step := 0, 64*width; j < n && w.err == nil; j += step {
			from := b.from(0, j*size)
			if transposed {
				from = b.from(j, 0)
			}
			w.packPanels(unsafe.Add(panels, j*k*size), k*width*size, from, transposed, k, min(step, n-j))
		}
	}
	return w.err
}

// Dims returns the sizes that the matrix was packed with.
func (p *Packed[T]) Dims() (k, n int) { return p.k, p.n }

// Mul is [Sgemm] or [Dgemm] with the packed matrix for op(B).
func (p *Packed[T]) Mul(tA Transpose, m int, alpha T, a []T, lda int, beta T, c []T, ldc int, options ...Option) error {
	return multiply(transposes(tA, NoTrans)|factors(alpha, beta)|p.form, m, p.n, p.k, alpha, a, lda, p.data, p.ld, beta, c, ldc, options)
}
