package graph

import (
	"fmt"
	"reflect"
	"runtime"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

// Buffer is a *[sycl.Buffer] of any element type.
type Buffer interface {
	Len() int
	Close() error
}

// AllocOption configures [Alloc].
type AllocOption struct{ uninitialized bool }

// Uninitialized saves the clearing of a buffer that kernels write before they read it. Until then it holds
// whatever other buffers left.
func Uninitialized() AllocOption { return AllocOption{true} }

// allocation is what a graph knows of a buffer that it owns.
type allocation struct {
	node  Node
	freed bool
}

// Alloc adds an alloc node and returns its buffer of n elements, which read as zero at the start of every run.
// The buffer and its views can be used by the nodes of g and of its sub-graphs, and nowhere else.
//
// Each executable places the buffer in its own memory, where it shares bytes with any that is never in use at
// the same time. It needs no Close, and no [Graph.Free] either: it ends at its last use.
func Alloc[T any](g *Graph, n int, options ...AllocOption) *sycl.Buffer[T] {
	zeroed := true
	for _, option := range options {
		zeroed = zeroed && !option.uninitialized
	}
	return (*sycl.Buffer[T])(g.alloc(core.TypeOf(reflect.TypeFor[T]()), n, zeroed))
}

func (g *Graph) alloc(element *core.Type, n int, zeroed bool) *own.Ref[core.View] {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.context == nil {
		return nil
	}
	v, err := g.context.Planned(element, n, len(g.nodes))
	if err != nil {
		g.refuse(kindAlloc, err)
		return nil
	}
	if added := g.addMarker(node{kind: kindAlloc, buffer: v, zeroed: zeroed}); added.first != none {
		g.allocations[v] = &allocation{node: added}
	}
	ref := own.NewRef(&v.Object, v)
	*g.handles.refs = append(*g.handles.refs, ref)
	return ref
}

// Free adds a node that ends a buffer of [Alloc]. It comes after all the uses so far, and a later use is an error.
func (g *Graph) Free(b Buffer) Node {
	g.mu.Lock()
	defer g.mu.Unlock()
	v, a, err := g.owned(b)
	switch {
	case err != nil:
		return g.refuse(kindFree, err)
	case a.freed:
		return g.refuse(kindFree, fmt.Errorf("%w: that of %s", ErrDoubleFree, g.describe(a.node.first)))
	}
	a.freed = true
	return g.addMarker(node{kind: kindFree, buffer: v})
}

// AllocNode returns the node that [Alloc] added for b. Every use of b comes after it.
func (g *Graph) AllocNode(b Buffer) Node {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, a, err := g.owned(b)
	if err != nil {
		g.fail(fmt.Errorf("graph: AllocNode: %w", err))
		return g.noNode()
	}
	return a.node
}

// addMarker adds an alloc or free node, which is in the order of the queue if just one is being recorded.
func (g *Graph) addMarker(n node) Node {
	added := g.order.place(g.add(n), false)
	if active := g.capture.active; len(active) == 1 {
		active[0].place(added, false)
	}
	return added
}

func (g *Graph) owned(b Buffer) (*core.View, *allocation, error) {
	ref, _ := core.BufferOf(b)
	v := ref.Peek()
	if a := g.allocations[v]; a != nil {
		return v, a, nil
	}
	return nil, nil, fmt.Errorf("%w: it is not one that Alloc returned for this graph", ErrNotOwned)
}

func (g *Graph) view(buffer any) (*core.View, error) { return acquireView(g.context, buffer) }

// acquireView returns a buffer of the context, with a reference that the caller drops.
func acquireView(on *core.Context, buffer any) (*core.View, error) {
	ref, ok := core.BufferOf(buffer)
	if !ok {
		return nil, fmt.Errorf("%T is not a *sycl.Buffer", buffer)
	}
	v, err := ref.Acquire()
	if err != nil {
		return nil, fmt.Errorf("buffer: %w", err)
	}
	if err := v.CheckOwner(on); err != nil {
		v.Drop()
		return nil, err
	}
	return v, nil
}

// bufferHandles closes the buffers of Alloc once neither their graph nor an executable of it is reachable, so
// that they do not count as forgotten. They hold nothing native.
type bufferHandles struct{ refs *[]*own.Ref[core.View] }

func newBufferHandles() *bufferHandles {
	h := &bufferHandles{new([]*own.Ref[core.View])}
	runtime.AddCleanup(h, func(refs *[]*own.Ref[core.View]) {
		for _, ref := range *refs {
			own.Log(ref.Close())
		}
	}, h.refs)
	return h
}
