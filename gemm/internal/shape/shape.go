// Package shape checks the arguments of a matrix product, wherever its memory is. Sizes are in elements.
package shape

import (
	"errors"
	"fmt"
	"math"
)

// The kinds of mistake.
var (
	ErrDimension = errors.New("bad dimension")
	ErrShort     = errors.New("operand is too short")
	ErrOverlap   = errors.New("operands overlap")
)

// maxExtent keeps every offset in bytes within an int.
const maxExtent = math.MaxInt / 16

// Matrix is the layout of a row-major matrix.
type Matrix struct{ Rows, Columns, LD int }

// Stored returns the layout of a matrix that has rows and columns after it is transposed, or not.
func Stored(transposed bool, rows, columns, ld int) Matrix {
	if transposed {
		return Matrix{columns, rows, ld}
	}
	return Matrix{rows, columns, ld}
}

// Extent returns the distance from a checked matrix's first element to just past its last.
func (m Matrix) Extent() int {
	if m.Rows == 0 || m.Columns == 0 {
		return 0
	}
	return (m.Rows-1)*m.LD + m.Columns
}

// Check refuses a layout that no memory can have. The name is "a", "b" or "c".
func (m Matrix) Check(name string) error {
	switch {
	case m.Rows < 0 || m.Columns < 0:
		return fmt.Errorf("%w: %s is %d×%d", ErrDimension, name, m.Rows, m.Columns)
	case m.LD < m.Columns:
		return fmt.Errorf("%w: ld%s is %d, and the rows of %s have %d elements", ErrDimension, name, m.LD, name, m.Columns)
	case m.Columns > 0 && m.Rows > 0 && overflows(m.Rows-1, m.LD, m.Columns):
		return fmt.Errorf("%w: the size of %s, %d×%d with ld%s %d, overflows", ErrDimension, name, m.Rows, m.Columns, name, m.LD)
	}
	return nil
}

func overflows(n, stride, last int) bool {
	return last > maxExtent || n > 0 && stride > (maxExtent-last)/n
}

// Product is the layout of the three matrices of a product.
type Product struct{ A, B, C Matrix }

// NewProduct checks the dimensions of a product in BLAS's terms.
func NewProduct(transA, transB bool, m, n, k, lda, ldb, ldc int) (Product, error) {
	if m|n|k < 0 {
		return Product{}, fmt.Errorf("%w: m, n and k are %d, %d and %d, and none may be negative", ErrDimension, m, n, k)
	}
	p := Product{Stored(transA, m, k, lda), Stored(transB, k, n, ldb), Matrix{m, n, ldc}}
	return p, errors.Join(p.A.Check("a"), p.B.Check("b"), p.C.Check("c"))
}

// CheckClamp refuses a range that is upside down, or that has a NaN at either end.
func CheckClamp(low, high float64) error {
	if !(low <= high) {
		return fmt.Errorf("cannot clamp to the range from %v to %v", low, high)
	}
	return nil
}

// Operand is a batch of matrices in memory.
type Operand struct {
	Name string
	Matrix
	// Start is the first element's place in a space that all operands share, and Len what there is from it on.
	Start, Len int
	// Stride is the distance from one matrix of the batch to the next.
	Stride int
}

// CheckOperands checks that count products fit in their memory, and that no element of c is in it twice or is
// in an input. Matrices may interleave, as blocks of a larger one do. Where c is empty, anything goes.
func CheckOperands(count int, c Operand, inputs ...Operand) error {
	if count < 0 {
		return fmt.Errorf("%w: a batch of %d", ErrDimension, count)
	}
	if count == 0 || c.Extent() == 0 {
		return nil
	}
	if err := c.checkLength(count); err != nil {
		return err
	}
	for i := 1; i < count && i*c.Stride < c.Extent(); i++ {
		if overlap(c.Matrix, c.Matrix, i*c.Stride) {
			return fmt.Errorf("%w: with a stride of %d, the matrices of c share elements", ErrOverlap, c.Stride)
		}
	}
	for _, in := range inputs {
		if err := in.checkLength(count); err != nil {
			return err
		}
		if batchesOverlap(count, c, in) {
			return fmt.Errorf("%w: c shares elements with %s", ErrOverlap, in.Name)
		}
	}
	return nil
}

func (o Operand) checkLength(count int) error {
	switch {
	case o.Stride < 0 || overflows(count-1, o.Stride, o.Extent()):
		return fmt.Errorf("%w: a batch of %d with a stride of %d for %s", ErrDimension, count, o.Stride, o.Name)
	case o.Extent() > 0 && o.Len < o.span(count):
		return fmt.Errorf("%w: %s has %d elements and needs %d", ErrShort, o.Name, o.Len, o.span(count))
	}
	return nil
}

func (o Operand) span(count int) int { return (count-1)*o.Stride + o.Extent() }
