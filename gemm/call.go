package gemm

import (
	"fmt"
	"unsafe"

	"github.com/gosycl/gosycl/gemm/internal/code"
	"github.com/gosycl/gosycl/gemm/internal/shape"
)

// footprint is what a call can check of an input at a glance.
type footprint struct {
	// extent is in elements.
	extent int
	// The input is clear of C if the distance in bytes from C to its last byte, which wraps round if it is
	// negative, is at least reach.
	last, reach uintptr
}

func newFootprint(extent, extentC, size int) footprint {
	last := uintptr(extent*size) - 1
	return footprint{extent, last, last + uintptr(extentC*size)}
}

func (f *footprint) fits(at unsafe.Pointer, n int, c unsafe.Pointer) bool {
	return n >= f.extent && uintptr(at)+f.last-uintptr(c) >= f.reach
}

// call checks the operands and does the product. The usual small one passes a few comparisons and has a kernel
// of its own, so this is all the Go that it runs.
func (s *schedule) call(set *settings, a unsafe.Pointer, lenA int, b unsafe.Pointer, lenB int, c unsafe.Pointer, lenC int) error {
	if lenC < s.extentC || !s.a.fits(a, lenA, c) || !s.b.fits(b, lenB, c) || set.batched ||
		s.bias.extent > 0 && !s.bias.fits(set.Bias, set.biasLen, c) {
		return s.checkAndRun(set, a, lenA, b, lenB, c, lenC)
	}
	if s.brief && code.Call(code.Ticket(s.whole.Load()), a, b, c, &set.Terms) {
		return nil
	}
	return s.run(operands{a, b, c}, set)
}

func (s *schedule) checkAndRun(set *settings, a unsafe.Pointer, lenA int, b unsafe.Pointer, lenB int, c unsafe.Pointer, lenC int) error {
	operand := func(name string, m shape.Matrix, at unsafe.Pointer, n, stride int) shape.Operand {
		return shape.Operand{Name: name, Matrix: m, Start: int(uintptr(at) / uintptr(s.form.elementBytes())), Len: n, Stride: stride}
	}
	if s.form.has(weights) && set.strides[1] != 0 {
		return fmt.Errorf("gemm: %w: packed weights are one matrix, so their stride must be 0", ErrDimension)
	}
	err := shape.CheckOperands(set.products(), operand("c", s.layout.C, c, lenC, set.strides[2]),
		operand("a", s.layout.A, a, lenA, set.strides[0]), operand("b", s.layout.B, b, lenB, set.strides[1]),
		operand("the bias", shape.Matrix{Rows: 1, Columns: s.bias.extent, LD: s.bias.extent}, set.Bias, set.biasLen, 0))
	if err != nil {
		return fmt.Errorf("gemm: %w", err)
	}
	return s.run(operands{a, b, c}, set)
}
