package core

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/gosycl/gosycl/internal/own"
)

// pipeline is a long transfer. The device moves its chunks to or from the slots of a ring, while goroutines
// copy between other slots and the slice.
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
	pieces               chan piecework
	workers              sync.WaitGroup
	// moves are the events of the chunks.
	moves []*Event
}

// piecework is a copy that may start when an event has ended.
type piecework struct {
	after    *Event
	dst, src []byte
	gate     *gate
}

// gate opens when all the pieces of a chunk have been copied.
type gate struct {
	mu   sync.Mutex
	left int
	then func()
}

func (g *gate) copied() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.left--; g.left == 0 && g.then != nil {
		g.then()
	}
}

func (g *gate) isOpen() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.left == 0
}

// whenOpen may be called once.
func (g *gate) whenOpen(f func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.then = f; g.left == 0 {
		f()
	}
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// pipeline takes over a reference to r.
func (q *Queue) pipeline(c *Command, r *ring) *pipeline {
	s := q.Context.staging
	p := &pipeline{queue: q, op: c.Op, view: c.device(), host: c.Host, record: c.record(), ring: r}
	// Nothing overlaps with the first chunk's copy or the last one's move, so they are kept to a small share.
	const fewestChunks = 8
	p.chunk = min(s.Chunk, divideUp(len(p.host), fewestChunks*s.Piece)*s.Piece)
	p.chunks = divideUp(len(p.host), p.chunk)
	p.slots = p.chunks
	if len(p.host) > len(r.bytes) {
		p.slots = len(r.bytes) / p.chunk
	}
	p.pieces = make(chan piecework, p.chunks*divideUp(p.chunk, s.Piece))
	return p
}

// runNow waits for each gate itself. It leaves the slice alone once it has returned, cancelled or not.
func (p *pipeline) runNow(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer p.workers.Wait()
	defer stop()
	e, err := p.run(ctx, nil, func(g *gate) error {
		open := make(chan struct{})
		g.whenOpen(func() { close(open) })
		for !g.isOpen() && ctx.Err() == nil {
			select {
			case <-open:
			case <-ctx.Done():
			case piece := <-p.pieces: // helping is quicker than sleeping and being woken
				p.copyPiece(ctx, &piece)
			}
		}
		return ctx.Err() // a cancelled piece opens its gate uncopied
	})
	if err != nil {
		return err
	}
	return e.Wait(ctx)
}

// runLater has the driver wait for the gates.
func (p *pipeline) runLater(after []*Event) (*Event, error) {
	q := p.queue
	ctx, stop := context.WithCancel(context.Background())
	e, err := p.run(ctx, after, func(g *gate) error {
		if g.isOpen() {
			return nil
		}
		q.mu.Lock()
		release, err := q.hold()
		q.mu.Unlock()
		if err == nil {
			g.whenOpen(release)
		}
		return err
	})
	switch {
	case err == nil:
		e.afterwards(stop)
		q.ring.Store(p.ring) // the next transfer starts after this one, and so can share it
	case p.op == OpRead:
		stop()
		p.workers.Wait()
	default: // the chunks that are queued must not carry what their slots held before
		go func() { p.workers.Wait(); stop() }()
	}
	return e, err
}

// run queues the transfer. No command that it queues after a call of pass starts before that gate has opened.
func (p *pipeline) run(ctx context.Context, after []*Event, pass func(*gate) error) (*Event, error) {
	q, r := p.queue, p.ring
	for range min(q.Context.staging.Workers, cap(p.pieces)) {
		r.Retain()
		p.workers.Go(func() {
			defer r.Drop()
			p.work(ctx)
		})
	}
	err := p.queueChunks(ctx, after, pass)
	close(p.pieces)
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

func (p *pipeline) queueChunks(ctx context.Context, after []*Event, pass func(*gate) error) (err error) {
	q := p.queue
	var start *Event
	if len(after) > 0 || !q.idle() {
		if start, err = q.run(ctx, &Command{Op: OpBarrier}, after, true); err != nil {
			return err
		}
	}
	moves, gates := make([]*Event, p.chunks), make([]*gate, p.chunks)
	// At each step one chunk leaves a slot, and the next one enters it.
	for enters := range p.chunks + p.slots {
		free := start
		if leaves := enters - p.slots; leaves >= 0 {
			if err = pass(gates[leaves]); err == nil && p.op == OpWrite {
				moves[leaves], err = p.move(ctx, leaves)
				free = moves[leaves]
			}
		}
		switch {
		case err != nil || enters >= p.chunks:
		case p.op == OpWrite:
			gates[enters] = p.share(enters, free)
		default:
			if moves[enters], err = p.move(ctx, enters); err == nil {
				gates[enters] = p.share(enters, moves[enters])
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

// share hands the host's part of a chunk to the workers.
func (p *pipeline) share(chunk int, after *Event) *gate {
	src, dst := p.sides(chunk)
	if p.op == OpRead {
		src, dst = dst, src
	}
	size := p.queue.Context.staging.Piece
	g := &gate{left: divideUp(len(src), size)}
	for at := 0; at < len(src); at += size {
		p.pieces <- piecework{after, dst[at:min(at+size, len(dst))], src[at:], g}
	}
	return g
}

func (p *pipeline) work(ctx context.Context) {
	for piece := range p.pieces {
		p.copyPiece(ctx, &piece)
	}
}

func (p *pipeline) copyPiece(ctx context.Context, piece *piecework) {
	// After a failed read the slot holds what an earlier transfer left. A write must replace that in any case.
	if err := piece.await(ctx); ctx.Err() == nil && (err == nil || p.op == OpWrite) {
		copy(piece.dst, piece.src)
	}
	piece.gate.copied()
}

// await returns how the piece's event ended. Now and then it asks the driver itself: the queue's watcher may be
// waiting for the queue's lock, held by a caller whom a full queue blocks until this piece is copied.
func (w *piecework) await(ctx context.Context) error {
	if w.after == nil {
		return nil
	}
	for !w.after.over() {
		select {
		case <-w.after.Done():
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
			if done, err := w.after.poll(); done {
				return err
			}
		}
	}
	return w.after.err
}

// conclude gives the transfer's event the outcome and the times of its chunks, which have all ended.
func (p *pipeline) conclude(e *Event) {
	p.workers.Wait()
	for _, move := range p.moves {
		e.err = cmp.Or(e.err, move.err)
	}
	first, last := p.moves[0], p.moves[p.chunks-1]
	if e.err == nil {
		e.times, e.timesErr = first.times, cmp.Or(first.timesErr, last.timesErr)
		e.times.End = last.times.End
	}
}
