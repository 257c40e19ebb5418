package core

import (
	"context"
	"fmt"
	"math/bits"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/team"
)

// Staging says how Go memory gets to and from a device that has memory of its own. Sizes are in bytes.
type Staging struct {
	// Every short read goes through pinned memory, and so does a write of at least Bounce.
	Bounce int
	// Pipeline is the least that is no longer short, and goes in chunks.
	Pipeline int
	// Chunk is the most that one command moves, and Piece the most that a goroutine copies at a time.
	Chunk, Piece int
	// Ring is the most pinned memory that one transfer uses. It is a power of two, and at least Chunk and Pipeline.
	Ring int
	// Budget bounds the pinned memory in use, and again what is kept. Past it, transfers are left to the driver.
	Budget int64
	// Workers is the most goroutines that copy for one transfer.
	Workers int
}

// DefaultStaging suits a GPU on PCI Express.
func DefaultStaging() Staging {
	return Staging{
		Bounce: 48 << 10, Pipeline: 3 << 20, Chunk: 4 << 20, Piece: 32 << 10, Ring: 32 << 20, Budget: 128 << 20,
		Workers: 14,
	}
}

func (s *Staging) copy(dst, src []byte) { team.Copy(dst, src, s.Piece, s.Workers) }

// Stage makes the context treat its device as one with memory of its own, which tests do to any device. It comes
// before the first allocation, and the caller holds the Device.
func (c *Context) Stage(s Staging) {
	c.staging = &s
	c.rings.setLimit(s.Budget)
}

func (c *Context) discrete() bool { return c.staging != nil }

// ring is pinned memory on loan to transfers.
type ring struct {
	own.Object
	bytes []byte
}

// borrow returns a reference to at least size bytes, or nil if there are none to be had.
func (c *Context) borrow(size int) *ring {
	size = 1 << bits.Len(uint(max(size, c.staging.Bounce, smallestBlock)-1))
	var b *block
	if c.lent.Add(int64(size)) <= c.staging.Budget {
		// Pinning takes longer than it saves, unless the memory is kept: not once the Device is closed.
		if b = c.rings.take(size, nil); b == nil && c.rings.snapshot().Limit > 0 {
			b, _ = c.newBlock(backend.PinnedMemory, size)
		}
	}
	if b == nil {
		c.lent.Add(-int64(size))
		return nil
	}
	r := &ring{bytes: b.native.Bytes()}
	r.Init(own.Buffer, nil, func() error {
		c.lent.Add(-int64(b.size))
		return c.rings.put(b)
	})
	r.Uncount()
	return r
}

// Transfer runs a write or read after all earlier commands, and waits for it.
func (q *Queue) Transfer(ctx context.Context, c *Command) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if r := q.Recorder(); r != nil {
		return recordTransfer(r, c)
	}
	if q.Context.Info.Backend == backend.LevelZero && q.Context.discrete() && ctx.Done() != nil {
		// Intel's driver does a short copy inside the call, after waiting there for the earlier work.
		if err := q.drain(ctx); err != nil {
			return err
		}
	}
	if q.Options.OutOfOrder && !q.idle() {
		if _, err := q.run(ctx, &Command{Op: OpBarrier}, nil, false); err != nil {
			return err
		}
	}
	if s, size := q.Context.staging, len(c.Host); s != nil && (c.Op == OpRead || size >= s.Bounce) && q.stages(c) {
		switch r := q.Context.borrow(min(size, s.Ring)); {
		case r == nil: // it is left to the driver
		case size >= s.Pipeline:
			return q.pipeline(c, r).runNow(ctx)
		default:
			return q.bounce(ctx, *c, r)
		}
	}
	release, err := q.holdHost(c)
	if err != nil {
		return err
	}
	defer release()
	_, err = q.await(ctx, c)
	return err
}

// transferLater queues a write or read, and does not wait for the device.
func (q *Queue) transferLater(c *Command, after []*Event) (*Event, error) {
	_, holds := q.native.(backend.Holder)
	if s := q.Context.staging; holds && q.stages(c) && len(c.Host) >= s.Pipeline {
		size := min(len(c.Host), s.Ring)
		r := q.ring.Swap(nil)
		if r == nil || len(r.bytes) < size || !r.TryRetain() {
			r = q.Context.borrow(size)
		}
		if r != nil {
			return q.pipeline(c, r).runLater(after)
		}
	}
	release, err := q.holdHost(c)
	if err != nil {
		return nil, err
	}
	defer release()
	return q.run(context.Background(), c, after, true)
}

// stages reports whether a transfer is between Go memory and memory on the far side of a bus.
func (q *Queue) stages(c *Command) bool {
	if !q.Context.discrete() || c.Empty() || c.device().memory.kind != backend.DeviceMemory || c.device().memory.planned {
		return false
	}
	m := ownerOf(c.Host)
	if m != nil {
		m.Drop()
	}
	return m == nil
}

// device returns the buffer of a write or read.
func (c *Command) device() *View {
	if c.Op == OpRead {
		return c.Src
	}
	return c.Dst
}

// holdHost keeps the driver's memory that a transfer's slice lies in, if it does, until release. By then the
// transfer must be in the queue.
func (q *Queue) holdHost(c *Command) (release func(), err error) {
	m := ownerOf(c.Host)
	switch {
	case m == nil:
		return func() {}, nil
	case m.context != q.Context:
		m.Drop()
		return nil, fmt.Errorf("the slice's memory %w", errForeign)
	}
	return func() {
		m.usedOn(q)
		m.Drop()
	}, nil
}

// bounce moves a short transfer through r, which it takes over.
func (q *Queue) bounce(ctx context.Context, c Command, r *ring) error {
	defer r.Drop()
	host := c.Host
	c.Host = r.bytes[:len(host)]
	if c.Op == OpWrite {
		// An earlier command may be writing to the slice.
		if err := q.drain(ctx); err != nil {
			return err
		}
		q.Context.staging.copy(c.Host, host)
	}
	e, err := q.await(ctx, &c)
	switch {
	case err != nil && e != nil:
		r.Retain()
		e.afterwards(r.Drop)
	case err == nil && c.Op == OpRead:
		q.Context.staging.copy(host, c.Host)
	}
	return err
}
