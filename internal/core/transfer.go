package core

import (
	"context"
	"fmt"
	"math/bits"
	"runtime"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// Staging says how Go memory gets to and from a device that has memory of its own. Sizes are in bytes.
type Staging struct {
	// Every short read goes through pinned memory, and so does a write of BounceFrom up to BounceTo.
	BounceFrom, BounceTo int
	// Pipeline is the least that is no longer short, and goes in chunks.
	Pipeline int
	// Chunk is the most that one command moves, and Piece the most that a goroutine copies at a time.
	Chunk, Piece int
	// Ring is the most pinned memory that one transfer uses. It is a power of two, and at least Chunk.
	Ring int
	// Budget bounds the pinned memory in use, and again what is kept. Past it, transfers are left to the driver.
	Budget int64
	// Workers is the most goroutines that copy for one transfer.
	Workers int
}

// DefaultStaging suits a GPU on PCI Express.
func DefaultStaging() Staging {
	return Staging{
		BounceFrom: 32 << 10, BounceTo: 1 << 20, Pipeline: 3 << 20, Chunk: 4 << 20, Piece: 256 << 10, Ring: 32 << 20, Budget: 128 << 20,
		Workers: max(1, min(12, runtime.GOMAXPROCS(0)-1)),
	}
}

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
	size = 1 << bits.Len(uint(max(size, c.staging.BounceFrom, smallestBlock)-1))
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
		if fence := q.fence(); fence != nil {
			if err := fence.await(ctx); err != nil {
				return err
			}
		}
	}
	if q.Options.OutOfOrder && !q.idle() {
		if _, err := q.run(ctx, &Command{Op: OpBarrier}, nil, false); err != nil {
			return err
		}
	}
	if s := q.Context.staging; q.stages(c) {
		switch size := len(c.Host); {
		case size >= s.Pipeline:
			if r := q.Context.borrow(min(size, s.Ring)); r != nil {
				return q.pipeline(c, r).runNow(ctx)
			}
		case c.Op == OpRead || size >= s.BounceFrom && size <= s.BounceTo && q.idle(): // an earlier command may be writing to the slice
			if r := q.Context.borrow(size); r != nil {
				return q.bounce(ctx, *c, r)
			}
		}
	}
	e, err := q.direct(ctx, c, nil)
	if err != nil {
		return err
	}
	return e.Wait(ctx)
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
	return q.direct(context.Background(), c, after)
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

// direct gives the driver the caller's own memory.
func (q *Queue) direct(ctx context.Context, c *Command, after []*Event) (*Event, error) {
	if m := ownerOf(c.Host); m != nil {
		defer m.Drop()
		if m.context != q.Context {
			return nil, fmt.Errorf("the slice's memory %w", errForeign)
		}
		defer m.usedOn(q)
	}
	return q.run(ctx, c, after, true)
}

// bounce moves a short transfer through r, which it takes over.
func (q *Queue) bounce(ctx context.Context, c Command, r *ring) error {
	defer r.Drop()
	host := c.Host
	c.Host = r.bytes[:len(host)]
	if c.Op == OpWrite {
		copy(c.Host, host)
	}
	e, err := q.run(ctx, &c, nil, true)
	if err != nil {
		return err
	}
	if err := e.Wait(ctx); err != nil {
		r.Retain()
		e.afterwards(r.Drop)
		return err
	}
	if c.Op == OpRead {
		copy(host, c.Host)
	}
	return nil
}
