package graph

import (
	"errors"
	"fmt"

	"github.com/gosycl/gosycl/internal/core"
)

// Node is a node of a [Graph], and names it in each of the graph's executables.
type Node struct {
	graph *Graph
	// first and last differ for a sub-graph. They are none if the node was a mistake.
	first, last int32
}

const none = -1

var errForeignNode = errors.New("a node of another graph, or the zero Node")

// After makes n start only when all of the nodes have ended. They may have been added later. It returns n.
func (n Node) After(nodes ...Node) Node {
	n.edit(func(g *Graph) {
		for _, before := range nodes {
			if before.graph != g {
				g.fail(g.errorAt(n.first, fmt.Errorf("it cannot come after %w", errForeignNode)))
			} else if before.last != none {
				g.link(before.last, n.first)
			}
		}
	})
	return n
}

// Named gives n a name for errors and pictures. It returns n.
func (n Node) Named(name string) Node {
	n.edit(func(g *Graph) { g.nodes[n.first].name, g.nodes[n.last].name = name, name })
	return n
}

// String describes the node as errors do, as in "node 3 (kernel saxpy)".
func (n Node) String() string {
	text := "no node"
	n.edit(func(g *Graph) { text = g.describe(n.first) })
	return text
}

func (n Node) edit(f func(*Graph)) {
	if g := n.graph; g != nil && n.first != none {
		g.mu.Lock()
		defer g.mu.Unlock()
		if int(n.last) < len(g.nodes) { // a closed graph has none
			f(g)
		}
	}
}

func (n Node) origin() origin {
	if n.graph == nil || n.first == none {
		return origin{}
	}
	return origin{n.graph.id, n.first}
}

// origin says where a node was first added. Copies of it in sub-graphs keep it.
type origin struct {
	graph uint64
	index int32
}

type kind uint8

const (
	kindKernel kind = iota
	kindCopy
	kindFill
	kindWrite
	kindRead
	kindHost
	kindBarrier
	kindTag
	kindAlloc
	kindFree
	kindEnter
	kindLeave
	// kindFused is a map, or the alloc or free node of a buffer, that fusing has made needless.
	kindFused
)

func (k kind) String() string {
	return [...]string{"kernel", "copy", "fill", "write", "read", "host function", "barrier", "tag", "alloc", "free", "sub-graph", "end of sub-graph", "fused"}[k]
}

var kindOf = map[core.Op]kind{
	core.OpLaunch: kindKernel, core.OpCopy: kindCopy, core.OpFill: kindFill, core.OpWrite: kindWrite,
	core.OpRead: kindRead, core.OpBarrier: kindBarrier, core.OpTag: kindTag,
}

// node is a value: what it points to is shared by graphs and executables, and never changed.
type node struct {
	kind kind
	// zeroed is for an alloc node.
	zeroed  bool
	origin  origin
	name    string
	command *core.Command
	host    *hostCall
	// buffer is all of the allocation of an alloc or free node.
	buffer *core.View
}

func commandNode(c *core.Command) node {
	if c.Op == core.OpBarrier {
		return node{kind: kindBarrier} // its edges do all that it has to
	}
	return node{kind: kindOf[c.Op], command: c}
}

func (n *node) title() string {
	title := n.kind.String()
	if n.kind == kindKernel && n.command != nil {
		title += " " + n.command.Kernel.Signature.Name
	}
	if n.name != "" {
		title += fmt.Sprintf(" %q", n.name)
	}
	return title
}

type edge struct{ from, to int32 }

// content is a graph with its sub-graphs written out.
type content struct {
	nodes []node
	// edges leave out what follows from the use of memory.
	edges []edge
	// waits are events of real queues that recorded commands come after.
	waits []*core.Event
}

func (c *content) describe(i int32) string { return fmt.Sprintf("node %d (%s)", i, c.nodes[i].title()) }

func (c *content) errorAt(i int32, err error) error {
	return fmt.Errorf("graph: %s: %w", c.describe(i), err)
}

// hold takes references to the kernels and buffers of all the nodes, or of none.
func (c *content) hold() error {
	for i := range c.nodes {
		if command := c.nodes[i].command; command != nil {
			if err := command.Hold(); err != nil {
				drop(c.nodes[:i])
				return c.errorAt(int32(i), err)
			}
		}
	}
	return nil
}

func drop(nodes []node) {
	for i := range nodes {
		if command := nodes[i].command; command != nil {
			command.Drop()
		}
	}
}
