package device

import (
	"fmt"
	"math"

	"github.com/gosycl/gosycl/gemm/internal/shape"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

// maxSide bounds m, n, k and the count of a batch, which the kernels keep in 32 bits.
const maxSide = 1 << 30

// operand is a batch of matrices in a buffer.
type operand struct {
	buffer             *sycl.Buffer[float32]
	offset, ld, stride int
	// alongK says of A or B that the terms of a sum are neighbours in memory.
	alongK bool
}

func (o *operand) inVectors() bool { return (o.offset|o.ld|o.stride)%4 == 0 }

// problem is a product in the terms of kernels/common.cl. The distance between the rows of C is c.ld.
type problem struct {
	m, n, k, count               int
	a, b, c                      operand
	bias                         *sycl.Buffer[float32]
	columnC, rowBias, columnBias int
	alpha, beta, low, high       float32
	aligned                      bool
}

func newProblem(transA, transB bool, m, n, k int, alpha, beta float32, a, b, c operand) problem {
	a.alongK, b.alongK = !transA, transB
	return problem{
		m: m, n: n, k: k, count: 1, a: a, b: b, c: c, columnC: 1,
		alpha: alpha, beta: beta, low: float32(math.Inf(-1)), high: float32(math.Inf(1)),
	}
}

func (p *problem) results() int { return p.m * p.n * p.count }

func (p *problem) apply(options []Option) error {
	for i := range options {
		switch o := &options[i]; o.kind {
		case columnBiasOption:
			p.bias, p.rowBias, p.columnBias = o.bias, 0, 1
		case rowBiasOption:
			p.bias, p.rowBias, p.columnBias = o.bias, 1, 0
		case clampOption:
			if err := shape.CheckClamp(o.low, o.high); err != nil {
				return err
			}
			p.low, p.high = float32(o.low), float32(o.high)
		case batchOption:
			p.count, p.a.stride, p.b.stride, p.c.stride = o.count, o.each[0], o.each[1], o.each[2]
		case offsetsOption:
			p.a.offset, p.b.offset, p.c.offset = o.each[0], o.each[1], o.each[2]
		}
	}
	return nil
}

// check refuses a product that does not fit in its buffers, or that would overwrite an input.
func (p *problem) check() error {
	layout, err := shape.NewProduct(!p.a.alongK, p.b.alongK, p.m, p.n, p.k, p.a.ld, p.b.ld, p.c.ld)
	switch {
	case err != nil:
		return err
	case max(p.m, p.n, p.k, p.count) > maxSide:
		return fmt.Errorf("%w: m, n, k and the batch are %d, %d, %d and %d, and none may exceed %d", shape.ErrDimension, p.m, p.n, p.k, p.count, maxSide)
	case p.a.offset|p.b.offset|p.c.offset < 0:
		return fmt.Errorf("%w: the offsets are %d, %d and %d, and none may be negative", shape.ErrDimension, p.a.offset, p.b.offset, p.c.offset)
	}
	biases := p.rowBias*p.m + p.columnBias*p.n
	target := extent(p.c.buffer)
	place := func(name string, o operand, matrix shape.Matrix) shape.Operand {
		length := max(0, o.buffer.Len()-o.offset)
		// What is in another allocation is put just before C's.
		start := -length
		if e := extent(o.buffer); e.Memory == target.Memory && length > 0 {
			start = e.Low/4 + o.offset
		}
		return shape.Operand{Name: name, Matrix: matrix, Start: start, Len: length, Stride: o.stride}
	}
	return shape.CheckOperands(p.count, place("c", p.c, layout.C), place("a", p.a, layout.A), place("b", p.b, layout.B),
		place("the bias", operand{buffer: p.bias}, shape.Matrix{Rows: 1, Columns: biases, LD: biases}))
}

func extent(b *sycl.Buffer[float32]) core.Extent { return (*own.Ref[core.View])(b).Peek().Extent() }

// normalize brings a checked problem into the form that the kernels are best at.
func (p *problem) normalize(info *sycl.DeviceInfo) {
	if p.alpha == 0 || p.k == 0 {
		unread := operand{buffer: p.c.buffer}
		p.alpha, p.k, p.a, p.b = 0, 0, unread, unread
	}
	if p.rowBias|p.columnBias == 0 {
		p.bias = p.a.buffer
	}
	if p.count == 1 {
		p.a.stride, p.b.stride, p.c.stride = 0, 0, 0
	}
	// Thin tiles have few rows, so a C with few columns is computed as its transpose, unless that is mostly stores.
	if p.n <= 16 && p.n < p.m && p.k >= 2*p.n {
		p.m, p.n, p.a, p.b = p.n, p.m, p.b, p.a
		p.c.ld, p.columnC, p.rowBias, p.columnBias = p.columnC, p.c.ld, p.columnBias, p.rowBias
	}
	// The view's own start does not count, since a graph may replace the buffer.
	p.aligned = info.ViewAlignment%16 == 0 && p.a.inVectors() && p.b.inVectors()
}

func (p *problem) variant(t *tile) variant {
	return variant{*t, p.a.alongK, p.b.alongK, p.aligned && t.Family == localFamily}
}
