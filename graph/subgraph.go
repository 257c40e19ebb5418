package graph

import (
	"errors"

	"github.com/gosycl/gosycl/internal/core"
)

// Subgraph adds the nodes that child has now, as one node to give edges to. They are ordered with the others
// by the memory that they use, and their barriers hold among themselves only. The child's own buffers are
// planned with those of g, anew for each time that it is added. It may use g's buffers too.
func (g *Graph) Subgraph(child *Graph) Node {
	var c content
	err := errors.New("the graph is nil or belongs to another Device")
	if child != nil && (child.context == g.context || child.context == nil) {
		child.mu.Lock()
		c, err = child.snapshot()
		child.mu.Unlock()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if err != nil {
		return g.refuse(kindEnter, err)
	}
	defer drop(c.nodes)
	return g.order.place(g.embed(&c), false)
}

// embed appends copies of c's nodes between two that stand for the whole.
func (g *Graph) embed(c *content) Node {
	enter := g.add(node{kind: kindEnter}).first
	twins := map[core.Memory]*core.View{}
	for _, n := range c.nodes {
		switch {
		case n.kind == kindAlloc:
			twins[n.buffer.Extent().Memory] = n.buffer.Twin(len(g.nodes))
			fallthrough
		case n.kind == kindFree:
			n.buffer = twins[n.buffer.Extent().Memory]
		case n.command != nil:
			n.command = n.command.WithViews(func(v *core.View) *core.View {
				if at := v.Extent(); twins[at.Memory] != nil {
					return twins[at.Memory].Part(v.Element, at.Low, v.Size)
				}
				return v
			})
		}
		g.add(n)
	}
	leave := g.add(node{kind: kindLeave}).first
	if leave == none {
		return g.noNode()
	}
	g.link(enter, leave)
	for i := enter + 1; i < leave; i++ {
		g.link(enter, i)
		g.link(i, leave)
	}
	for _, e := range c.edges {
		g.link(enter+1+e.from, enter+1+e.to)
	}
	g.waits = append(g.waits, c.waits...)
	return Node{g, enter, leave}
}
