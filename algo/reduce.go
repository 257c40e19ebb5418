package algo

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/kernelgen"
	"github.com/gosycl/gosycl/sycl"
)

// ErrEmpty reports a minimum or maximum of no elements.
var ErrEmpty = errors.New("the buffer has no elements")

var indexType = core.TypeOf(reflect.TypeFor[int64]())

// Sum returns the sum of src, which is 0 if it is empty. Integers wrap around as in Go. Floating-point numbers
// are added in a tree whose shape depends only on the length and the type of device, so each run gives the same bits.
func Sum[T Number](ctx context.Context, q *sycl.Queue, src *sycl.Buffer[T]) (T, error) {
	return SumAs[T](ctx, q, src)
}

// SumAs is [Sum] with each element converted to S first, as in SumAs[int64] of bytes. Floating-point numbers
// cannot be summed as integers.
func SumAs[S, T Number](ctx context.Context, q *sycl.Queue, src *sycl.Buffer[T]) (S, error) {
	return toHost[S](ctx, q, "Sum", kernelgen.Sum, bufferOf(src))
}

// Min returns the least element, as Go's min would: NaN if there is one, and -0 before 0.
// For an empty buffer the error matches [ErrEmpty].
func Min[T Number](ctx context.Context, q *sycl.Queue, src *sycl.Buffer[T]) (T, error) {
	return toHost[T](ctx, q, "Min", kernelgen.Min, bufferOf(src))
}

// Max returns the greatest element, as Go's max would: NaN if there is one, and 0 before -0.
// For an empty buffer the error matches [ErrEmpty].
func Max[T Number](ctx context.Context, q *sycl.Queue, src *sycl.Buffer[T]) (T, error) {
	return toHost[T](ctx, q, "Max", kernelgen.Max, bufferOf(src))
}

// ArgMax returns the index of the first NaN, or if there is none, of the first element that equals the maximum.
// For an empty buffer the error matches [ErrEmpty].
func ArgMax[T Number](ctx context.Context, q *sycl.Queue, src *sycl.Buffer[T]) (int, error) {
	index, err := toHost[int64](ctx, q, "ArgMax", kernelgen.ArgMax, bufferOf(src))
	return int(index), err
}

// SumInto queues [SumAs], with the result left in the one element of dst.
func SumInto[S, T Number](ctx context.Context, q *sycl.Queue, dst *sycl.Buffer[S], src *sycl.Buffer[T]) error {
	return into(ctx, q, "SumInto", kernelgen.Sum, bufferOf(dst), bufferOf(src))
}

// MinInto queues [Min], with the result left in the one element of dst.
func MinInto[T Number](ctx context.Context, q *sycl.Queue, dst, src *sycl.Buffer[T]) error {
	return into(ctx, q, "MinInto", kernelgen.Min, bufferOf(dst), bufferOf(src))
}

// MaxInto queues [Max], with the result left in the one element of dst.
func MaxInto[T Number](ctx context.Context, q *sycl.Queue, dst, src *sycl.Buffer[T]) error {
	return into(ctx, q, "MaxInto", kernelgen.Max, bufferOf(dst), bufferOf(src))
}

// ArgMaxInto queues [ArgMax], with the result left in the one element of dst.
func ArgMaxInto[T Number](ctx context.Context, q *sycl.Queue, dst *sycl.Buffer[int64], src *sycl.Buffer[T]) error {
	return into(ctx, q, "ArgMaxInto", kernelgen.ArgMax, bufferOf(dst), bufferOf(src))
}

func toHost[R Number](ctx context.Context, q *sycl.Queue, name string, op kernelgen.Op, from buffer) (R, error) {
	result := make([]R, 1)
	err := do(ctx, q, name, func(c *call) error {
		if c.queue.Recorder() != nil {
			return fmt.Errorf("%w; use %sInto", core.ErrRecording, name)
		}
		dst, err := c.reduce(op, core.TypeOf(reflect.TypeFor[R]()), nil, from)
		if err != nil {
			return err
		}
		// The rest is let go while the device works, and not after.
		dst.Retain()
		defer dst.Drop()
		c.release()
		return c.queue.Transfer(ctx, &core.Command{Op: core.OpRead, Src: dst, Host: core.Bytes(result)})
	})
	if err != nil {
		return 0, err // after a cancelled wait, the device may still write the result
	}
	return result[0], nil
}

func into(ctx context.Context, q *sycl.Queue, name string, op kernelgen.Op, to, from buffer) error {
	return do(ctx, q, name, func(c *call) error {
		dst, err := c.view("destination", to)
		switch {
		case err != nil:
			return err
		case dst.Len() != 1:
			return fmt.Errorf("the destination has %d elements; take a View of one", dst.Len())
		}
		_, err = c.reduce(op, dst.Element, dst, from)
		return err
	})
}

// reduce queues passes that each leave one element for a block, until there is one block. It returns where the
// result will be: in dst, or if that is nil, in a temporary.
func (c *call) reduce(op kernelgen.Op, result *core.Type, dst *core.View, from buffer) (*core.View, error) {
	src, err := c.view("source", from)
	switch {
	case err != nil:
	case dst != nil && src.Collides(dst):
		err = fmt.Errorf("source: %w", errOverlap)
	case op == kernelgen.Sum:
		err = checkSum(result, src)
	case src.Len() == 0:
		err = ErrEmpty
	}
	if err != nil {
		return nil, err
	}
	g := c.queue.Context.Geometries().Reduce
	var indices *core.View
	for {
		element := result
		if op == kernelgen.ArgMax {
			element = src.Element
		}
		p := kernelgen.Pass{Op: op, In: elementType(src), Out: kernelgen.TypeOf(element.Go), Chained: indices != nil}
		blocks := p.Blocks(g, src.Len())
		// output is where the pass leaves something. The last one leaves the result in dst.
		output := func(element *core.Type, isResult bool) (v *core.View) {
			isResult = isResult && blocks == 1
			if isResult && dst != nil {
				return dst
			}
			if err == nil {
				v, err = c.temporary(element, blocks)
			}
			if isResult {
				dst = v
			}
			return v
		}
		var places *core.View
		values := output(element, op != kernelgen.ArgMax)
		if op == kernelgen.ArgMax {
			places = output(indexType, true)
		}
		if err == nil {
			err = c.pass(p, g, src.Len(), 0, values, places, src, indices)
		}
		if err != nil || blocks == 1 {
			return dst, err
		}
		src, indices = values, places
	}
}

func checkSum(sum *core.Type, src *core.View) error {
	if elementType(src).IsFloat() && !kernelgen.TypeOf(sum.Go).IsFloat() {
		return fmt.Errorf("cannot sum %v as %v; Map can round it first", src.Element.Go, sum.Go)
	}
	return nil
}
