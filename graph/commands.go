package graph

import (
	"fmt"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

// Launch adds a kernel. It takes what [sycl.Queue.Launch] takes, and copies the values.
func (g *Graph) Launch(k *sycl.Kernel, r sycl.NDRange, args ...any) Node {
	kernel, err := (*own.Ref[core.Kernel])(k).Acquire()
	if err != nil {
		return g.addCommand(&core.Command{Op: core.OpLaunch}, fmt.Errorf("kernel: %w", err))
	}
	defer kernel.Drop()
	c := core.Command{Op: core.OpLaunch, Args: make([]core.Arg, len(kernel.Signature.Params))}
	defer c.Release()
	return g.addCommand(&c, kernel.Prepare(&c, g.context, (*core.Sealed)(&r).Range(), args))
}

// Copy adds a copy between buffers that have the same length and do not overlap.
func Copy[T any](g *Graph, dst, src *sycl.Buffer[T]) Node {
	return g.bind(core.Command{Op: core.OpCopy}, refOf(dst), refOf(src))
}

// Fill adds the setting of every element of dst to value.
func Fill[T any](g *Graph, dst *sycl.Buffer[T], value T) Node {
	return g.bind(core.Command{Op: core.OpFill, Host: core.Bytes([]T{value})}, refOf(dst), nil)
}

// Write adds a copy of src to dst, which has the same length. Each run reads the slice anew, so change it
// only between runs or in a host function.
func Write[T any](g *Graph, dst *sycl.Buffer[T], src []T) Node {
	return g.bind(core.Command{Op: core.OpWrite, Host: core.Bytes(src)}, refOf(dst), nil)
}

// Read adds a copy of src to dst, which has the same length. Each run writes the slice anew.
func Read[T any](g *Graph, dst []T, src *sycl.Buffer[T]) Node {
	return g.bind(core.Command{Op: core.OpRead, Host: core.Bytes(dst)}, nil, refOf(src))
}

// Barrier adds a node that comes after all the nodes so far, and before all that are added later.
func (g *Graph) Barrier() Node { return g.addCommand(&core.Command{Op: core.OpBarrier}, nil) }

// Tag adds a barrier that notes the time on the device's clock, for [Exec.Time].
func (g *Graph) Tag() Node { return g.addCommand(&core.Command{Op: core.OpTag}, nil) }

func refOf[T any](b *sycl.Buffer[T]) *own.Ref[core.View] { return (*own.Ref[core.View])(b) }

func (g *Graph) bind(c core.Command, dst, src *own.Ref[core.View]) Node {
	defer c.Release()
	return g.addCommand(&c, c.Bind(g.context, dst, src))
}

// addCommand adds a copy of c, unless checking it gave an error.
func (g *Graph) addCommand(c *core.Command, err error) Node {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err != nil {
		return g.refuse(kindOf[c.Op], err)
	}
	return g.order.place(g.add(commandNode(c.Clone())), isBarrier(c))
}

func isBarrier(c *core.Command) bool { return c.Op == core.OpBarrier || c.Op == core.OpTag }
