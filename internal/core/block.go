package core

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// block is one allocation of the driver, which may serve one buffer after another. It holds its context.
type block struct {
	context *Context
	native  backend.Memory
	kind    backend.MemoryKind
	size    int
	// busy is the work of earlier owners that may not have ended.
	busy []mark
	// older and newer link the blocks in a pool.
	older, newer *block
}

// mark is the commands of a queue up to some number. Unlike an event it costs the driver nothing.
type mark struct {
	queue  *Queue
	number uint64
}

func (m mark) passed() bool { return m.queue.ended.Load() >= m.number }

// precedes reports whether the commands to come on q, which may be nil, start after the mark in any case.
func (m mark) precedes(q *Queue) bool { return m.queue == q && !q.Options.OutOfOrder || m.passed() }

// freeFor reports whether q, or any queue if it is nil, can use the block without waiting.
func (b *block) freeFor(q *Queue) bool {
	return !slices.ContainsFunc(b.busy, func(m mark) bool { return !m.precedes(q) })
}

// awaited returns the queues that q has to wait for before it uses the block.
func (b *block) awaited(q *Queue) (queues []*Queue) {
	for _, m := range b.busy {
		if !m.precedes(q) {
			queues = append(queues, m.queue)
		}
	}
	return queues
}

func (c *Context) newBlock(kind backend.MemoryKind, size int) (*block, error) {
	var native backend.Memory
	var err error
	switch {
	case kind != backend.PinnedMemory:
		native, err = c.native.Alloc(kind, size)
	case c.Info.HostMemory:
		native, err = c.native.Alloc(backend.HostMemory, size)
	default:
		mapper, ok := c.native.(backend.Mapper)
		if !ok {
			return nil, errors.ErrUnsupported
		}
		native, err = mapper.AllocMapped(size)
	}
	if err != nil {
		return nil, err
	}
	c.Retain()
	c.ledger.bytes(kind).Add(int64(size))
	return &block{context: c, native: native, kind: kind, size: size}, nil
}

// freedBlocks counts the blocks that have gone back to any driver.
var freedBlocks atomic.Uint64

// disposal frees blocks once the queues have finished with them.
type disposal struct {
	mu sync.Mutex
	// leaving has a channel for each block that is still to be freed, which is closed when it has been.
	leaving map[*block]departure
	// unused are the blocks for the one goroutine that frees in the background, which runs while there are any.
	unused []*block
}

type departure struct {
	done chan struct{}
	// busy says that the block had to wait for a queue.
	busy bool
}

// discard gives the block back to the driver, now or later.
func (b *block) discard() error {
	d, queues := &b.context.disposal, b.awaited(nil)
	d.mu.Lock()
	if d.leaving == nil {
		d.leaving = map[*block]departure{}
	}
	d.leaving[b] = departure{make(chan struct{}), len(queues) > 0}
	d.mu.Unlock()
	return whenIdle(queues, func() error {
		if !b.context.discrete() {
			return d.free(b)
		}
		// NVIDIA's driver 580 frees nothing until every kernel on the device has ended, and keeps the caller waiting.
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.unused = append(d.unused, b); len(d.unused) == 1 {
			go d.drain(b)
		}
		return nil
	})
}

func (d *disposal) drain(b *block) {
	for b != nil {
		own.Log(d.free(b))
		d.mu.Lock()
		d.unused[0], b = nil, nil
		if d.unused = d.unused[1:]; len(d.unused) > 0 {
			b = d.unused[0]
		}
		d.mu.Unlock()
	}
}

func (d *disposal) free(b *block) error {
	err := b.native.Close()
	b.context.ledger.bytes(b.kind).Add(-int64(b.size))
	freedBlocks.Add(1)
	d.mu.Lock()
	close(d.leaving[b].done)
	delete(d.leaving, b)
	d.mu.Unlock()
	return errors.Join(err, b.context.Release())
}

// await returns when the blocks that have been discarded so far are freed; without busy, those that were idle.
func (d *disposal) await(ctx context.Context, busy bool) error {
	d.mu.Lock()
	departures := slices.Collect(maps.Values(d.leaving))
	d.mu.Unlock()
	for _, departure := range departures {
		if departure.busy && !busy {
			continue
		}
		select {
		case <-departure.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// patience bounds the wait for memory that queued work still uses, since that work may be waiting for the caller.
const patience = 5 * time.Second

// reclaimMemory empties the pools of every Device, as others may be the same hardware. A caller that has locked
// a queue leaves out the busy blocks.
func (c *Context) reclaimMemory(ctx context.Context, busy bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = c.trim(ctx, busy) // what is not freed in time stays out of the next attempt's reach
	for _, b := range openBuilders() {
		if b.context != c {
			_ = b.context.trim(ctx, busy)
		}
	}
}

// retry calls f, and again if the driver was short of memory and some could be given back.
func (c *Context) retry(ctx context.Context, busy bool, f func() error) error {
	before := freedBlocks.Load()
	err := f()
	if err == nil || !exhausted(err) {
		return err
	}
	c.reclaimMemory(ctx, busy)
	if cancelled := ctx.Err(); cancelled != nil || freedBlocks.Load() == before {
		return errors.Join(err, cancelled)
	}
	return f()
}
