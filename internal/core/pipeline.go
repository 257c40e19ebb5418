package core

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/gosycl/gosycl/internal/own"
)

// pipeline is a long transfer. The device moves its chunks to or from the slots of a ring, while the host
// copies between other slots and the slice.
//
// Every command is on the transfer's own queue and depends only on what was queued before it. Holding that queue
// while a second one does the work would hang wherever a driver feeds both to one engine.
type pipeline struct {
	queue *Queue
	op    Op
	view  *View
	host  []byte
	// record is the whole transfer's, for a trace.
	record *Record

	ring                 *ring
	chunk, chunks, slots int
	// copies are done in order, by the caller or else by one goroutine, with the helpers that are free.
	copies chan *chunkCopy
	copier sync.WaitGroup
	// moves are the events of the chunks.
	moves []*Event
}

// chunkCopy is the host's part of a chunk, which may start when an event has ended.
type chunkCopy struct {
	after    *Event
	dst, src []byte

	mu   sync.Mutex
	done bool
	then func()
}

func (c *chunkCopy) finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.done = true; c.then != nil {
		c.then()
	}
}

func (c *chunkCopy) finished() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.done
}

// afterwards may be called once.
func (c *chunkCopy) afterwards(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.then = f; c.done {
		f()
	}
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// pipeline takes over a reference to r.
func (q *Queue) pipeline(c *Command, r *ring) *pipeline {
	s := q.Context.staging
	p := &pipeline{queue: q, op: c.Op, view: c.device(), host: c.Host, record: c.record(), ring: r}
	// Nothing overlaps with the first chunk's copy or the last one's move, so they are kept to a small share.
	// Each also costs a command.
	const fewestChunks = 8
	p.chunk = min(s.Chunk, divideUp(max(len(p.host)/fewestChunks, s.Pipeline/3), s.Piece)*s.Piece)
	p.chunks = divideUp(len(p.host), p.chunk)
	p.slots = p.chunks
	if len(p.host) > len(r.bytes) {
		p.slots = len(r.bytes) / p.chunk
	}
	p.copies = make(chan *chunkCopy, p.chunks)
	return p
}

// runNow does each copy when the next command needs it. It leaves the slice alone once it has returned, cancelled
// or not.
func (p *pipeline) runNow(ctx context.Context) error {
	e, err := p.run(ctx, nil, func(c *chunkCopy) (err error) {
		if c.after != nil {
			err = c.after.Wait(ctx)
		}
		p.copy(ctx, c, err)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return e.Wait(ctx)
}

// runLater has the driver wait for the copies.
func (p *pipeline) runLater(after []*Event) (*Event, error) {
	q := p.queue
	ctx, stop := context.WithCancel(context.Background())
	p.ring.Retain()
	p.copier.Go(func() {
		defer p.ring.Drop()
		for c := range p.copies {
			p.copy(ctx, c, c.await(ctx))
			c.finish()
		}
	})
	e, err := p.run(ctx, after, func(c *chunkCopy) error {
		if c.finished() {
			return nil
		}
		q.mu.Lock()
		release, err := q.hold()
		q.mu.Unlock()
		if err == nil {
			c.afterwards(release)
		}
		return err
	})
	switch {
	case err == nil:
		e.afterwards(stop)
		q.ring.Store(p.ring) // the next transfer starts after this one, and so can share it
	case p.op == OpRead:
		stop()
		p.copier.Wait()
	default: // the chunks that are queued must not carry what their slots held before
		go func() { p.copier.Wait(); stop() }()
	}
	return e, err
}

// run queues the transfer. No command that it queues after a call of pass starts before that copy is done.
func (p *pipeline) run(ctx context.Context, after []*Event, pass func(*chunkCopy) error) (*Event, error) {
	q, r := p.queue, p.ring
	err := p.queueChunks(ctx, after, pass)
	close(p.copies)
	var e *Event
	if err == nil {
		e, err = q.run(ctx, &Command{Op: OpBarrier, pipeline: p}, nil, true)
	}
	if err != nil {
		own.Log(whenIdle([]*Queue{q}, r.Release))
		return nil, err
	}
	e.afterwards(r.Drop)
	return e, nil
}

func (p *pipeline) queueChunks(ctx context.Context, after []*Event, pass func(*chunkCopy) error) (err error) {
	q := p.queue
	var start *Event
	if len(after) > 0 || !q.idle() {
		if start, err = q.run(ctx, &Command{Op: OpBarrier}, after, true); err != nil {
			return err
		}
	}
	moves, copies := make([]*Event, p.chunks), make([]*chunkCopy, p.chunks)
	// At each step one chunk leaves a slot, and the next one enters it.
	for enters := range p.chunks + p.slots {
		free := start
		if leaves := enters - p.slots; leaves >= 0 {
			if err = pass(copies[leaves]); err == nil && p.op == OpWrite {
				moves[leaves], err = p.move(ctx, leaves)
				free = moves[leaves]
			}
		}
		switch {
		case err != nil || enters >= p.chunks:
		case p.op == OpWrite:
			copies[enters] = p.share(enters, free)
		default:
			if moves[enters], err = p.move(ctx, enters); err == nil {
				copies[enters] = p.share(enters, moves[enters])
			}
		}
		if err != nil {
			return err
		}
	}
	p.moves = moves
	return nil
}

// sides returns a chunk in the slice and in its slot.
func (p *pipeline) sides(chunk int) (host, slot []byte) {
	host = p.host[chunk*p.chunk:]
	host = host[:min(len(host), p.chunk)]
	return host, p.ring.bytes[chunk%p.slots*p.chunk:][:len(host)]
}

// move queues the device's part of a chunk.
func (p *pipeline) move(ctx context.Context, chunk int) (*Event, error) {
	_, slot := p.sides(chunk)
	c := Command{Op: p.op, Host: slot, hidden: true}
	part := &View{memory: p.view.memory, offset: p.view.offset + chunk*p.chunk, Size: len(slot)}
	if p.op == OpWrite {
		c.Dst = part
	} else {
		c.Src = part
	}
	return p.queue.run(ctx, &c, nil, true)
}

// share describes the host's part of a chunk.
func (p *pipeline) share(chunk int, after *Event) *chunkCopy {
	c := &chunkCopy{after: after}
	if c.src, c.dst = p.sides(chunk); p.op == OpRead {
		c.src, c.dst = c.dst, c.src
	}
	p.copies <- c
	return c
}

// copy does a copy whose event has ended as given.
func (p *pipeline) copy(ctx context.Context, c *chunkCopy, ended error) {
	// After a failed read the slot holds what an earlier transfer left. A write must replace that in any case.
	if ctx.Err() == nil && (ended == nil || p.op == OpWrite) {
		p.queue.Context.staging.copy(c.dst, c.src)
	}
}

// await returns how the copy's event ended. Now and then it asks the driver itself: the queue's watcher may be
// waiting for the queue's lock, held by a caller whom a full queue blocks until this copy is done.
func (c *chunkCopy) await(ctx context.Context) error {
	if c.after == nil {
		return nil
	}
	for !c.after.over() {
		select {
		case <-c.after.Done():
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
			if done, err := c.after.poll(); done {
				return err
			}
		}
	}
	return c.after.err
}

// conclude gives the transfer's event the outcome and the times of its chunks, which have all ended.
func (p *pipeline) conclude(e *Event) {
	p.copier.Wait()
	for _, move := range p.moves {
		e.err = cmp.Or(e.err, move.err)
	}
	first, last := p.moves[0], p.moves[p.chunks-1]
	if e.err == nil {
		e.times, e.timesErr = first.times, cmp.Or(first.timesErr, last.timesErr)
		e.times.End = last.times.End
	}
}
