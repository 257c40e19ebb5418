package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/sycl"
)

// Exec is a graph that is ready to run, with memory of its own for the graph's buffers.
type Exec struct {
	ref *own.Ref[executable]
	// handles keeps the graph's buffers open for Update.
	handles *bufferHandles
}

type executable struct {
	own.Object
	context *core.Context
	graph   uint64
	unfused bool

	mu sync.Mutex
	// content has a Hold of each command.
	content
	layout *layout
	replay *core.Replay
	stepOf []int32
}

// Finalize checks the graph, plans and allocates its buffers, and prepares its commands. It returns the
// first mistake that was made in building the graph.
//
// The graph can be added to and finalized again, for as long as each of its kernels and buffers is open or
// used by an open executable.
func (g *Graph) Finalize(options ...Option) (*Exec, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	c, err := g.snapshot()
	if err != nil {
		return nil, err
	}
	own.Log(g.letGo())
	if !g.context.TryRetain() {
		drop(c.nodes)
		return nil, fmt.Errorf("graph: device: %w", own.ErrClosed)
	}
	defer g.context.Drop()
	e := &executable{context: g.context, graph: g.id, content: c, replay: g.context.NewReplay(native(options))}
	e.unfused = slices.Contains(options, Unfused())
	e.Init(own.Graph, &g.context.Object, e.free)
	e.Gate(e.replay.AfterRuns)
	if _, err := e.load(&c); err != nil {
		e.Drop()
		return nil, err
	}
	return &Exec{own.NewRef(&e.Object, e), g.handles}, nil
}

// load makes later runs those of c, or changes nothing. It returns the layout that earlier runs may still use.
func (e *executable) load(c *content) (old *layout, err error) {
	f, err := e.fuse(c)
	if err != nil {
		return nil, err
	}
	l, err := newLayout(e.context, &f.content, e.layout)
	if err != nil {
		f.drop()
		return nil, err
	}
	l.fusion = f
	steps, stepOf := l.lower(&f.content)
	for i, ch := range f.chainOf {
		stepOf[i] = stepOf[ch.last()]
	}
	if err := e.replay.Load(steps, c.waits); err != nil {
		l.drop()
		return nil, fmt.Errorf("graph: %w", err)
	}
	old, e.layout, e.stepOf = e.layout, l, stepOf
	return old, nil
}

func (e *executable) free() error {
	e.replay.Free()
	if e.layout != nil {
		e.layout.drop()
	}
	drop(e.nodes)
	e.content, e.layout, e.stepOf = content{}, nil, nil
	return nil
}

// lock returns the executable, for the caller to unlock.
func (x *Exec) lock() (*executable, error) {
	var ref *own.Ref[executable]
	if x != nil {
		ref = x.ref
	}
	e, err := ref.Acquire()
	if err != nil {
		return nil, fmt.Errorf("graph: executable: %w", err)
	}
	e.mu.Lock()
	return e, nil
}

func (e *executable) unlock() {
	e.mu.Unlock()
	e.Drop()
}

// Run queues the whole graph and does not wait for it. The run comes after the queue's earlier commands and
// before its later ones, on an out-of-order queue too. It also comes after the executable's previous run: if
// that was on another queue, after all that queue has now. For runs side by side, finalize the graph again.
//
// If Run fails, the nodes before the failure may have been queued.
func (x *Exec) Run(q *sycl.Queue) error {
	queue, err := (*own.Ref[core.Queue])(q).Acquire()
	if err != nil {
		return fmt.Errorf("graph: queue: %w", err)
	}
	defer queue.Drop()
	e, err := x.lock()
	if err != nil {
		return err
	}
	defer e.unlock()
	if r, ok := queue.Recorder().(*recorder); ok {
		err = r.recordRun(e.context, &e.content)
	} else {
		err = e.replay.Run(queue)
	}
	if err != nil {
		return fmt.Errorf("graph: run: %w", err)
	}
	return nil
}

// MemoryBytes returns the device memory that the graph's own buffers take, or 0 after Close.
func (x *Exec) MemoryBytes() int64 {
	e, err := x.lock()
	if err != nil {
		return 0
	}
	defer e.unlock()
	return e.layout.plan.Bytes
}

// Time waits for a tag node in the latest run, and returns when it was reached, as [sycl.Tag.Time] does.
// For a tag in a sub-graph that was added several times, that is the last of them.
func (x *Exec) Time(ctx context.Context, tag Node) (time.Duration, error) {
	event, err := x.tagEvent(tag)
	if err != nil {
		return 0, err
	}
	times, err := event.Times(ctx)
	return times.End, err
}

func (x *Exec) tagEvent(tag Node) (*core.Event, error) {
	e, err := x.lock()
	if err != nil {
		return nil, err
	}
	defer e.unlock()
	found, err := e.find(tag, kindTag)
	if err != nil {
		return nil, err
	}
	i := found[len(found)-1]
	if event := e.replay.Tag(int(e.stepOf[i])); event != nil {
		return event, nil
	}
	return nil, e.errorAt(i, errors.New("it has not run since Finalize or the latest change of buffers"))
}

// find returns the nodes that n stands for: itself, or its copies in sub-graphs.
func (e *executable) find(n Node, want kind) ([]int32, error) {
	var found []int32
	at := n.origin()
	if at.graph == e.graph && int(at.index) < len(e.nodes) {
		found = []int32{at.index}
	} else {
		for i := range e.nodes {
			if e.nodes[i].origin == at {
				found = append(found, int32(i))
			}
		}
	}
	switch {
	case len(found) == 0:
		return nil, fmt.Errorf("graph: the executable does not have this node: it was added after Finalize, or is %w", errForeignNode)
	case e.nodes[found[0]].kind != want:
		return nil, e.errorAt(found[0], fmt.Errorf("it is not a %v", want))
	}
	return found, nil
}

// Close releases the executable. Runs that are queued still happen, and its memory is freed after them.
func (x *Exec) Close() error {
	if x == nil {
		return nil
	}
	return x.ref.Close()
}
