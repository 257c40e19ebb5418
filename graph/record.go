package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

// Record calls f, and turns the commands that q gets meanwhile, from any goroutine, into nodes instead of
// running them. It returns those nodes in order, and f's error, which Finalize returns too.
//
// The nodes keep the order that the queue, its barriers and events would have given them. To record several
// queues, nest the calls. [Exec.Run] on q adds a sub-graph. [sycl.Write] and [sycl.Upload] record the values
// that the slice has now. Calls that need a result, such as [sycl.Download] or a Wait, return [ErrRecording].
func (g *Graph) Record(q *sycl.Queue, f func() error) (nodes []Node, err error) {
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if err != nil {
			g.fail(fmt.Errorf("graph: recording: %w", err))
		}
	}()
	if f == nil {
		return nil, errors.New("the function is nil")
	}
	queue, err := (*own.Ref[core.Queue])(q).Acquire()
	if err != nil {
		return nil, fmt.Errorf("queue: %w", err)
	}
	defer queue.Drop()
	r := &recorder{graph: g, inOrder: !queue.Options.OutOfOrder}
	stop, err := r.start(queue)
	if err != nil {
		return nil, err
	}
	defer func() { nodes = stop() }()
	return nil, f()
}

// capture is what a graph remembers of the queues that it has recorded.
type capture struct {
	// orders last from one Record of a queue to the next.
	orders map[*core.Queue]*sequence
	events map[*core.Event]int32
	active []*recorder
}

// recorder is one call of Record.
type recorder struct {
	graph   *Graph
	inOrder bool
	order   *sequence
	nodes   []Node
}

func (r *recorder) start(q *core.Queue) (stop func() []Node, err error) {
	g := r.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.err != nil {
		return nil, g.err
	}
	restore, err := q.Record(g.context, r)
	if err != nil {
		return nil, err
	}
	c := &g.capture
	if c.orders == nil {
		c.orders, c.events = map[*core.Queue]*sequence{}, map[*core.Event]int32{}
	}
	if c.orders[q] == nil {
		c.orders[q] = new(newSequence())
	}
	r.order, c.active = c.orders[q], append(c.active, r)
	return func() []Node {
		restore()
		g.mu.Lock()
		defer g.mu.Unlock()
		c.active = slices.DeleteFunc(c.active, func(other *recorder) bool { return other == r })
		return r.nodes
	}, nil
}

func (r *recorder) place(n Node, isBarrier bool) { r.order.place(n, isBarrier || r.inOrder) }

// take puts a new node in the order of the graph and of the queue.
func (r *recorder) take(n Node, isBarrier bool) error {
	r.place(r.graph.order.place(n, false), isBarrier)
	r.nodes = append(r.nodes, n)
	return r.graph.err
}

// Record implements core.Recorder.
func (r *recorder) Record(c *core.Command, after []*core.Event, event *core.Event, blocking bool) error {
	g := r.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, e := range after {
		if _, known := g.capture.events[e]; e.Recorded() && !known {
			return errors.New("an event to wait for was recorded into another graph")
		}
	}
	n := g.add(commandNode(c))
	if err := r.take(n, blocking || isBarrier(c)); err != nil {
		return err
	}
	for _, e := range after {
		if e.Recorded() {
			g.link(g.capture.events[e], n.first)
		} else {
			g.waits = append(g.waits, e)
		}
	}
	if event != nil {
		g.capture.events[event] = n.first
	}
	return nil
}

// recordRun adds an executable's nodes, ordered on the queue as a run is.
func (r *recorder) recordRun(on *core.Context, c *content) error {
	g := r.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	if on != g.context {
		return errors.New("the queue belongs to another Device")
	}
	return r.take(g.embed(c), true)
}
