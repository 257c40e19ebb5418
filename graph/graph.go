package graph

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

// Graph is a set of commands for one device, with the order between them. The calls that add nodes return
// no error: the first mistake comes back from [Graph.Finalize].
//
// A graph keeps its kernels and buffers alive until Finalize hands them to the executable, so only a graph
// that is never finalized needs [Graph.Close].
type Graph struct {
	id      uint64
	context *core.Context
	handles *bufferHandles

	mu sync.Mutex
	content
	err error
	// order is that of the graph's own barriers.
	order       sequence
	allocations map[*core.View]*allocation
	held        *holding
	capture     capture
}

var graphIDs atomic.Uint64

// New returns an empty graph.
func New(dev *sycl.Device) *Graph {
	g := &Graph{id: graphIDs.Add(1), handles: newBufferHandles(), order: newSequence(), allocations: map[*core.View]*allocation{}}
	device, err := (*own.Ref[core.Device])(dev).Acquire()
	if err != nil {
		g.err = fmt.Errorf("graph: device: %w", err)
		return g
	}
	defer device.Drop()
	g.context = device.Context
	return g
}

// Close empties the graph and lets go of its kernels and buffers. Its executables keep working.
func (g *Graph) Close() error {
	if g == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.content, g.allocations, g.err = content{}, nil, fmt.Errorf("graph: %w", own.ErrClosed)
	return g.letGo()
}

// holding keeps what a graph's commands use. It is apart from the graph so that a forgotten one is collected.
type holding struct {
	handle   *own.Handle
	commands *[]*core.Command
}

// keep takes over a Hold of c.
func (g *Graph) keep(c *core.Command) {
	if g.held == nil {
		object, commands := new(own.Object), new([]*core.Command)
		object.Init(own.Graph, nil, func() error {
			for _, c := range *commands {
				c.Drop()
			}
			return nil
		})
		g.held = &holding{own.NewHandle(object), commands}
	}
	*g.held.commands = append(*g.held.commands, c)
}

func (g *Graph) letGo() error {
	held := g.held
	if g.held = nil; held == nil {
		return nil
	}
	return held.handle.Close()
}

// fail keeps the first mistake. The graph takes no more nodes after it, and needs nothing any longer.
func (g *Graph) fail(err error) {
	if g.err == nil {
		g.err = err
		own.Log(g.letGo())
	}
}

func (g *Graph) noNode() Node { return Node{g, none, none} }

// refuse fails the graph for a node that could not be made.
func (g *Graph) refuse(k kind, err error) Node {
	g.fail(fmt.Errorf("graph: node %d (%v): %w", len(g.nodes), k, err))
	return g.noNode()
}

// add appends a node. The caller holds g.mu, and references to what the node uses.
func (g *Graph) add(n node) Node {
	if g.err != nil {
		return g.noNode()
	}
	i := int32(len(g.nodes))
	if n.origin == (origin{}) {
		n.origin = origin{g.id, i}
	}
	if n.command != nil {
		if err := n.command.Hold(); err != nil {
			return g.refuse(n.kind, err)
		}
		g.keep(n.command)
	}
	g.nodes = append(g.nodes, n)
	return Node{g, i, i}
}

func (g *Graph) link(from, to int32) { g.edges = append(g.edges, edge{from, to}) }

// sequence is the order that barriers give to some nodes: those of a graph, or those of one recorded queue.
type sequence struct {
	barrier int32
	since   []int32
}

func newSequence() sequence { return sequence{barrier: none} }

// place puts n after the latest barrier, and makes it the next one if it is one.
func (s *sequence) place(n Node, isBarrier bool) Node {
	if n.first == none {
		return n
	}
	if s.barrier != none {
		n.graph.link(s.barrier, n.first)
	}
	if !isBarrier {
		s.since = append(s.since, n.last)
		return n
	}
	for _, earlier := range s.since {
		n.graph.link(earlier, n.first)
	}
	s.barrier, s.since = n.last, s.since[:0]
	return n
}

// snapshot returns what the graph has now, with references that the caller drops. g.mu is held.
func (g *Graph) snapshot() (content, error) {
	if g.err != nil {
		return content{}, g.err
	}
	c := content{slices.Clone(g.nodes), slices.Clip(g.edges), slices.Clip(g.waits)}
	return c, c.hold()
}
