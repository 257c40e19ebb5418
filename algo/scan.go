package algo

import (
	"context"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/kernelgen"
	"github.com/gosycl/gosycl/sycl"
)

// InclusiveSum queues the setting of dst[i] to the sum of src[:i+1], in the arithmetic of [SumAs]. The buffers
// have one length, and may be the same.
func InclusiveSum[S, T Number](ctx context.Context, q *sycl.Queue, dst *sycl.Buffer[S], src *sycl.Buffer[T]) error {
	return prefixSum(ctx, q, "InclusiveSum", bufferOf(dst), bufferOf(src), false)
}

// ExclusiveSum is [InclusiveSum] with the sum of src[:i].
func ExclusiveSum[S, T Number](ctx context.Context, q *sycl.Queue, dst *sycl.Buffer[S], src *sycl.Buffer[T]) error {
	return prefixSum(ctx, q, "ExclusiveSum", bufferOf(dst), bufferOf(src), true)
}

func prefixSum(ctx context.Context, q *sycl.Queue, name string, to, from buffer, exclusive bool) error {
	return do(ctx, q, name, func(c *call) error {
		dst, err := c.view("destination", to)
		if err != nil {
			return err
		}
		src, err := c.beside(dst, "source", from)
		if err == nil {
			err = checkSum(dst.Element, src)
		}
		if err != nil {
			return err
		}
		return c.scan(c.queue.Context.Geometries().Scan, dst, src, exclusive)
	})
}

// scan sums each block, scans those sums, and scans each block from there. That reads src twice. One pass would
// have work-groups wait for each other, which OpenCL does not promise to work, in an order that varies.
func (c *call) scan(g kernelgen.Geometry, dst, src *core.View, exclusive bool) (err error) {
	p := kernelgen.Pass{Op: kernelgen.Sum, In: elementType(src), Out: elementType(dst)}
	var before *core.View
	if blocks := p.Blocks(g, src.Len()); blocks > 1 {
		if before, err = c.temporary(dst.Element, blocks); err != nil {
			return err
		}
		if err := c.pass(p, g, src.Len(), 0, before, src); err != nil {
			return err
		}
		if err := c.scan(g, before, before, true); err != nil {
			return err
		}
	}
	p.Op, p.Chained = kernelgen.Scan, before != nil
	return c.pass(p, g, src.Len(), uint64(bit(exclusive)), dst, src, before)
}
