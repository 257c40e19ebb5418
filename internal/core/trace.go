package core

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gosycl/gosycl/internal/backend"
)

// Record is a command in a trace.
type Record struct {
	Op Op
	// Name is that of the kernel, or else of the operation.
	Name string
	// Size is the work-items of a launch, or the bytes of a transfer.
	Size int
	backend.Times
}

// trace is a ring of the latest commands that have ended.
type trace struct {
	mu      sync.Mutex
	limit   int
	records []Record
	oldest  int
}

// KeepTrace makes a profiling queue remember its latest n commands, if n is positive. Call it before sharing q.
func (q *Queue) KeepTrace(n int) {
	if n > 0 {
		q.trace = &trace{limit: n}
	}
}

// Trace waits for the work so far and returns what the queue remembers, in the order in which it was seen to end.
func (q *Queue) Trace(ctx context.Context) ([]Record, error) {
	t := q.trace
	if t == nil {
		return nil, errors.New("the queue keeps no trace: make it with Tracing")
	}
	if err := q.drain(ctx); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Concat(t.records[t.oldest:], t.records[:t.oldest]), nil
}

// record returns what a trace keeps of a command. It is nil for barriers, whose times mean what a driver likes.
func (c *Command) record() *Record {
	switch {
	case c.hidden:
		return nil
	case c.pipeline != nil:
		return c.pipeline.record
	}
	r := &Record{Op: c.Op}
	switch c.Op {
	case OpLaunch:
		r.Name, r.Size = c.Kernel.Signature.Name, c.Range.Global[0]*c.Range.Global[1]*c.Range.Global[2]
	case OpWrite:
		r.Name, r.Size = "write", c.Dst.Size
	case OpRead:
		r.Name, r.Size = "read", c.Src.Size
	case OpCopy:
		r.Name, r.Size = "copy", c.Dst.Size
	case OpFill:
		r.Name, r.Size = "fill", c.Dst.Size
	case OpTag:
		r.Name = "tag"
	default:
		return nil
	}
	return r
}

func (t *trace) add(r Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.records) < t.limit {
		t.records = append(t.records, r)
		return
	}
	t.records[t.oldest] = r
	t.oldest = (t.oldest + 1) % t.limit
}
