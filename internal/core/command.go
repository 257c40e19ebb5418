package core

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"runtime"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/kernelgen"
	"github.com/gosycl/gosycl/internal/own"
)

// Op is what a Command does.
type Op uint8

// The operations, with the fields of Command that each uses.
const (
	OpBarrier Op = iota
	OpLaunch     // Kernel, Range, Args
	OpWrite      // Dst from Host
	OpRead       // Host from Src
	OpCopy       // Dst from Src
	OpFill       // Dst with the pattern Host
	OpTag        // a barrier whose event has times on any queue
)

// isBarrier reports whether the operation comes after all earlier commands and before all later ones.
func (op Op) isBarrier() bool { return op == OpBarrier || op == OpTag }

// Command is one piece of work for a queue.
type Command struct {
	Op       Op
	Dst, Src *View
	Host     []byte

	Kernel *Kernel
	Range  backend.Range
	Args   []Arg
	// Generated is the source of the kernel, if package kernelgen wrote it.
	Generated *kernelgen.Kernel

	// hidden keeps the runtime's own commands out of traces.
	hidden bool
	// pipeline is the transfer that a barrier ends and stands for.
	pipeline *pipeline
}

// Bind gives a command other than a launch the buffers that its Op uses, and checks it for a queue of the
// context. The caller releases it whatever happens.
func (c *Command) Bind(on *Context, dst, src *own.Ref[View]) (err error) {
	acquire := func(role string, ref *own.Ref[View]) (*View, error) {
		v, err := ref.Acquire()
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s buffer: %w", role, err)
		case v.memory.context != on:
			return v, fmt.Errorf("the %s buffer %w", role, errForeign)
		}
		return v, nil
	}
	if !c.Op.isBarrier() && c.Op != OpRead {
		if c.Dst, err = acquire("destination", dst); err != nil {
			return err
		}
	}
	if c.Op == OpRead || c.Op == OpCopy {
		if c.Src, err = acquire("source", src); err != nil {
			return err
		}
	}
	return c.checkLengths()
}

// Release drops the references to buffers that Bind or Kernel.Prepare took.
func (c *Command) Release() {
	c.eachView((*View).Drop)
	c.Dst, c.Src = nil, nil
	for i := range c.Args {
		c.Args[i].View = nil
	}
}

func (c *Command) checkLengths() error {
	sameLength := func(v *View, dst, src int) error {
		if dst == src {
			return nil
		}
		return fmt.Errorf("cannot copy %d elements to %d; take a View for a part of a buffer", src/v.Element.Size, dst/v.Element.Size)
	}
	switch c.Op {
	case OpWrite:
		return sameLength(c.Dst, c.Dst.Size, len(c.Host))
	case OpRead:
		return sameLength(c.Src, len(c.Host), c.Src.Size)
	case OpCopy:
		if c.Dst.overlaps(c.Src) {
			return errors.New("the source and the destination of a copy overlap")
		}
		return sameLength(c.Dst, c.Dst.Size, c.Src.Size)
	}
	return nil
}

// Submit queues a checked command behind the events in after, of which nil ones are ignored. The event may
// be nil unless signal is set.
func (q *Queue) Submit(c *Command, after []*Event, signal bool) (*Event, error) {
	if c.Op == OpLaunch {
		c.Kernel.mu.Lock()
		defer c.Kernel.mu.Unlock()
	}
	return q.submit(c, after, signal)
}

// submit is Submit with the kernel, if there is one, locked.
func (q *Queue) submit(c *Command, after []*Event, signal bool) (*Event, error) {
	if r := q.Recorder(); r != nil {
		return q.record(r, c, after, signal)
	}
	if c.Op == OpWrite || c.Op == OpRead {
		return q.transferLater(c, after)
	}
	return q.run(context.Background(), c, after, signal)
}

// run queues a command as it is. A driver that allocates on first use may find only now that it is out of memory.
func (q *Queue) run(ctx context.Context, c *Command, after []*Event, signal bool) (e *Event, err error) {
	err = q.Context.retry(ctx, true, func() (err error) {
		e, err = q.admitted(c, after, signal)
		return err
	})
	return e, err
}

// dispatch makes the driver's calls for a command whose memory is prepared.
func (q *Queue) dispatch(c *Command, after []*Event, signal bool) (*Event, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case !c.Empty():
	case signal:
		return q.enqueue(&Command{Op: OpBarrier}, after, signal) // there is nothing to do, but an event is owed
	default:
		return nil, nil
	}
	if c.Op == OpFill {
		return q.fill(c.Dst, c.Host, after, signal)
	}
	return q.enqueue(c, after, signal)
}

// Empty reports whether there is nothing to do.
func (c *Command) Empty() bool {
	switch c.Op {
	case OpBarrier, OpTag:
		return false
	case OpLaunch:
		return c.Range.Global[0] == 0 || c.Range.Global[1] == 0 || c.Range.Global[2] == 0
	case OpRead:
		return c.Src.Size == 0
	}
	return c.Dst.Size == 0
}

// Parts yields the calls to a driver that c takes, which must run in order: none if c is empty, and
// otherwise c itself, unless it is a fill. That may have a pattern of any length, where drivers take only some.
// The views of a fill's parts have no references of their own.
func (c *Command) Parts(yield func(*Command) bool) {
	switch {
	case c.Empty():
	case c.Op == OpFill:
		fillParts(c.Dst, c.Host, yield)
	default:
		yield(c)
	}
}

// longestPattern returns the most equal bytes that v can be filled with. Drivers fill pattern by pattern, so
// that is the fastest.
func longestPattern(v *View) int {
	return 1 << bits.TrailingZeros(uint(v.offset|v.Size|backend.MaxFillPattern))
}

func fillParts(dst *View, pattern []byte, yield func(*Command) bool) {
	if bytes.Count(pattern, pattern[:1]) == len(pattern) {
		pattern = bytes.Repeat(pattern[:1], longestPattern(dst))
	}
	n := len(pattern)
	if n <= backend.MaxFillPattern && n&(n-1) == 0 && dst.offset%n == 0 {
		yield(&Command{Op: OpFill, Dst: dst, Host: pattern})
		return
	}

	// Write the first element, then keep doubling what is there.
	part := func(offset, size int) *View {
		return &View{memory: dst.memory, offset: dst.offset + offset, Size: size}
	}
	more := yield(&Command{Op: OpWrite, Dst: part(0, n), Host: bytes.Clone(pattern)})
	for ; more && n < dst.Size; n *= 2 {
		size := min(n, dst.Size-n)
		more = yield(&Command{Op: OpCopy, Dst: part(n, size), Src: part(0, size)})
	}
}

func (q *Queue) fill(dst *View, pattern []byte, after []*Event, signal bool) (e *Event, err error) {
	fillParts(dst, pattern, func(part *Command) bool {
		if e != nil {
			after = []*Event{e}
		}
		e, err = q.enqueue(part, after, signal || part.Op != OpFill)
		return err == nil
	})
	return e, err
}

// pin keeps the Go memory of a transfer alive and in place. It returns nil for other commands.
func (c *Command) pin() *runtime.Pinner {
	if c.Op != OpWrite && c.Op != OpRead {
		return nil
	}
	pinner := new(runtime.Pinner)
	pinner.Pin(&c.Host[0])
	return pinner
}

func (c *Command) eachView(f func(*View)) {
	if c.Dst != nil {
		f(c.Dst)
	}
	if c.Src != nil {
		f(c.Src)
	}
	for i := range c.Args {
		if v := c.Args[i].View; v != nil {
			f(v)
		}
	}
}

func (c *Command) issue(q backend.Queue, s backend.Sync) (backend.Event, error) {
	switch c.Op {
	case OpLaunch:
		return c.Kernel.issue(q, c, s)
	case OpWrite:
		return q.Write(c.Dst.span(), c.Host, s)
	case OpRead:
		return q.Read(c.Host, c.Src.span(), s)
	case OpCopy:
		return q.Copy(c.Dst.span(), c.Src.span(), s)
	case OpFill:
		return q.Fill(c.Dst.span(), c.Host, s)
	case OpTag:
		return q.Tag(s.After)
	}
	return q.Barrier(s)
}
