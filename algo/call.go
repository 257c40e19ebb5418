package algo

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/kernelgen"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

// Number is a type of element. On the device, int and uint have 64 bits.
type Number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~float32 | ~float64
}

var errOverlap = errors.New("it overlaps the destination, and is not the same elements")

// buffer is a *sycl.Buffer of any element type.
type buffer = *own.Ref[core.View]

func bufferOf[T Number](b *sycl.Buffer[T]) buffer { return buffer(b) }

func typeOf[T Number]() kernelgen.Type { return kernelgen.TypeOf(reflect.TypeFor[T]()) }

func elementType(v *core.View) kernelgen.Type { return kernelgen.TypeOf(v.Element.Go) }

// call is one use of the package. It holds the queue and each view until it ends.
type call struct {
	ctx   context.Context
	queue *core.Queue
	views []*core.View
}

// do runs f as a call, and puts the name before its error.
func do(ctx context.Context, q *sycl.Queue, name string, f func(*call) error) error {
	queue, err := (*own.Ref[core.Queue])(q).Acquire()
	if err != nil {
		return fmt.Errorf("algo: %s: queue: %w", name, err)
	}
	defer queue.Drop()
	c := &call{ctx: ctx, queue: queue, views: make([]*core.View, 0, 8)}
	defer c.release()
	if err = ctx.Err(); err == nil {
		err = f(c)
	}
	if err != nil {
		return fmt.Errorf("algo: %s: %w", name, err)
	}
	return nil
}

func (c *call) release() {
	for _, v := range c.views {
		v.Drop()
	}
	c.views = c.views[:0]
}

// view returns a user's buffer, which has the given role in errors.
func (c *call) view(role string, b buffer) (*core.View, error) {
	v, err := b.Acquire()
	if err == nil {
		c.views = append(c.views, v)
		err = v.CheckOwner(c.queue.Context)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", role, err)
	}
	return v, nil
}

// beside returns a user's buffer whose elements go with those of dst, one for one.
func (c *call) beside(dst *core.View, role string, b buffer) (*core.View, error) {
	v, err := c.view(role, b)
	switch {
	case err != nil:
		return nil, err
	case v.Len() != dst.Len():
		return nil, fmt.Errorf("%s: it has %d elements, and the destination %d", role, v.Len(), dst.Len())
	case v.Collides(dst):
		return nil, fmt.Errorf("%s: %w", role, errOverlap)
	}
	return v, nil
}

func (c *call) temporary(element *core.Type, n int) (*core.View, error) {
	v, err := c.queue.Temporary(element, n)
	if err == nil {
		c.views = append(c.views, v)
	}
	return v, err
}

// kernel returns the kernel that key stands for, and calls write only if that has to be built.
func (c *call) kernel(key []byte, write func() (*kernelgen.Kernel, error)) (core.Generated, error) {
	name := string(key)
	if k, ok := c.queue.Context.Cached(name); ok {
		return k, nil
	}
	source, err := write()
	if err != nil {
		return core.Generated{}, err
	}
	return c.queue.Context.Generate(c.ctx, name, source)
}

// pass queues one pass over n elements. Nil views are left out.
func (c *call) pass(p kernelgen.Pass, g kernelgen.Geometry, n int, flag uint64, views ...*core.View) error {
	operands := make([]core.Operand, 0, 4)
	for _, v := range views {
		if v != nil {
			operands = append(operands, core.Operand{View: v})
		}
	}
	shifted := core.Shifted(operands)
	key := append(make([]byte, 0, 16), 'p', byte(p.Op), byte(p.In), byte(p.Out), bit(p.Chained), bit(shifted))
	k, err := c.kernel(g.AppendKey(key), func() (*kernelgen.Kernel, error) { return p.Kernel(g, shifted), nil })
	if err != nil {
		return err
	}
	defer k.Drop()
	return c.queue.Run(k, operands, n, flag)
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}
