package algo

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/kernelgen"
	"github.com/gosycl/gosycl/sycl"
)

// ExprError is a mistake in an expression, with its place.
type ExprError = kernelgen.ExprError

// Operand gives a name in an expression its meaning.
type Operand struct {
	name   string
	param  kernelgen.Param
	buffer buffer
	bits   uint64
}

// Elements makes name stand for each element of b in turn.
func Elements[T Number](name string, b *sycl.Buffer[T]) Operand {
	return Operand{name: name, param: kernelgen.Param{Type: typeOf[T]()}, buffer: bufferOf(b)}
}

// Scalar makes name stand for a value. Another value of the same type needs no new kernel.
func Scalar[T Number](name string, value T) Operand {
	var bits [8]byte
	copy(bits[:], core.Bytes([]T{value}))
	return Operand{name: name, param: kernelgen.Param{Type: typeOf[T](), Scalar: true}, bits: binary.LittleEndian.Uint64(bits[:])}
}

// Map queues the setting of each element of dst to the value of expr, converted to T as C does. The buffers
// among the operands have the length of dst, and may be dst itself. There are at most 48 operands.
//
// The expression is one of OpenCL C over scalars, of at most 4096 bytes. It has the operands, the element's
// index i, numbers, casts, the operators that assign nothing, and the built-in functions and constants for
// mathematics. A literal such as 0.5 is a float32, unless dst or an operand is float64 or the text names
// double. Each operation is rounded by itself: fma is there for those who ask. A mistake is an *[ExprError].
//
// In a graph a map is one node. Its argument 0 is dst, and the operands follow.
func Map[T Number](ctx context.Context, q *sycl.Queue, dst *sycl.Buffer[T], expr string, operands ...Operand) error {
	return do(ctx, q, "Map", func(c *call) error { return c.mapTo(bufferOf(dst), expr, operands) })
}

func (c *call) mapTo(to buffer, expr string, operands []Operand) error {
	if len(operands) > kernelgen.MaxOperands {
		return fmt.Errorf("got %d operands, and the limit is %d", len(operands), kernelgen.MaxOperands)
	}
	dst, err := c.view("destination", to)
	if err != nil {
		return err
	}
	args := append(make([]core.Operand, 0, 8), core.Operand{View: dst})
	key := append(make([]byte, 0, 256), 'm', byte(elementType(dst)), byte(len(operands)))
	for _, o := range operands {
		arg := core.Operand{Bits: o.bits}
		if !o.param.Scalar {
			if arg.View, err = c.beside(dst, o.name, o.buffer); err != nil {
				return fmt.Errorf("operand %w", err)
			}
		}
		args = append(args, arg)
		key = append(key, byte(o.param.Type), bit(o.param.Scalar))
		key = append(binary.AppendUvarint(key, uint64(len(o.name))), o.name...)
	}
	g, shifted := c.queue.Context.Geometries().Map, core.Shifted(args)
	key = append(append(g.AppendKey(key), bit(shifted)), expr...)

	var m *kernelgen.Map
	k, err := c.kernel(key, func() (*kernelgen.Kernel, error) {
		if m, err = describe(elementType(dst), expr, operands); err != nil {
			return nil, err
		}
		return m.Kernel(g, shifted), nil
	})
	if refusal, ok := errors.AsType[*buildlog.Error](err); ok {
		return m.Steps[0].Expr.Explain(err, refusal.Log)
	} else if err != nil {
		return err
	}
	defer k.Drop()
	return c.queue.Run(k, args, dst.Len(), 0)
}

func describe(result kernelgen.Type, expr string, operands []Operand) (m *kernelgen.Map, err error) {
	m = &kernelgen.Map{Outputs: []int{0}}
	step, doubles := kernelgen.Step{Type: result}, result == kernelgen.Double
	var names []string
	for i, o := range operands {
		names, m.Inputs = append(names, o.name), append(m.Inputs, o.param)
		step.Operands = append(step.Operands, kernelgen.Value{Index: i})
		doubles = doubles || o.param.Type == kernelgen.Double
	}
	step.Expr, err = kernelgen.Parse(expr, names, doubles)
	m.Steps = []kernelgen.Step{step}
	return m, err
}
