package core

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

const (
	// smallestBlock is the size of the lowest class. Above it, each doubling has 1<<classBits classes.
	smallestBlock, classBits = 256, 3
	// mostBlocks bounds a pool of small blocks, each of which costs a driver more than its size.
	mostBlocks = 4096
)

// sizeClass rounds a size up, by less than an eighth or than smallestBlock.
func sizeClass(size int) int {
	step := max(smallestBlock, 1<<bits.Len(uint(size))>>(classBits+1))
	return (size + step - 1) &^ (step - 1)
}

// defaultPoolLimit is lower where the memory is the host's, which the rest of the program needs too.
func defaultPoolLimit(info backend.Info) int64 {
	switch {
	case info.Platform == "Oclgrind": // which finds an access out of bounds only if a buffer has its exact size
		return 0
	case info.Integrated:
		return min(info.GlobalMemory/8, 512<<20)
	}
	return info.GlobalMemory / 8
}

// PoolStats describe the memory that a device keeps for reuse.
type PoolStats struct {
	// Blocks and Bytes are the device memory that no buffer owns. Limit bounds Bytes.
	Blocks       int
	Bytes, Limit int64
	// Hits counts the buffers that got memory from the pool, and Misses those for which the driver was asked.
	Hits, Misses int64
	// StagingBytes is the pinned host memory for transfers, in use or kept.
	StagingBytes int64
}

// pool keeps blocks that have no owner. Beyond its limit, the one that has been there longest goes.
type pool struct {
	mu sync.Mutex
	// classes has the blocks of each size, oldest first.
	classes        map[int][]*block
	oldest, newest *block
	stats          PoolStats
}

func (p *pool) snapshot() PoolStats {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stats
}

// take returns the latest block of a size that is free for q, or nil.
func (p *pool) take(size int, q *Queue) *block {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.find(size, q)
}

func (p *pool) find(size int, q *Queue) *block {
	for i, b := range slices.Backward(p.classes[size]) {
		if b.freeFor(q) {
			return p.remove(size, i)
		}
	}
	return nil
}

// reserve returns a block for a new buffer, which is busy only if all are. If there is none, it returns the
// size to ask the driver for: the exact one if the pool could not keep the block, or no driver make it.
func (p *pool) reserve(size int, largest int64) (*block, int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if class := sizeClass(size); int64(class) <= min(p.stats.Limit, largest) {
		size = class
	}
	n := len(p.classes[size])
	if n == 0 {
		p.stats.Misses++
		return nil, size
	}
	p.stats.Hits++
	if b := p.find(size, nil); b != nil {
		return b, size
	}
	return p.remove(size, n-1), size
}

func (p *pool) remove(size, i int) *block {
	b := p.classes[size][i]
	p.classes[size] = slices.Delete(p.classes[size], i, i+1)
	if b.older == nil {
		p.oldest = b.newer
	} else {
		b.older.newer = b.newer
	}
	if b.newer == nil {
		p.newest = b.older
	} else {
		b.newer.older = b.older
	}
	b.older, b.newer = nil, nil
	p.stats.Blocks--
	p.stats.Bytes -= int64(size)
	return b
}

// put takes a block over. It neither waits for the block's work nor asks for an event behind it.
func (p *pool) put(b *block) error {
	p.mu.Lock()
	if int64(b.size) > p.stats.Limit || b.size != sizeClass(b.size) {
		p.mu.Unlock()
		return b.discard()
	}
	if p.classes == nil {
		p.classes = map[int][]*block{}
	}
	p.classes[b.size] = append(p.classes[b.size], b)
	if b.older = p.newest; b.older == nil {
		p.oldest = b
	} else {
		b.older.newer = b
	}
	p.newest = b
	p.stats.Blocks++
	p.stats.Bytes += int64(b.size)
	p.shrinkAndUnlock()
	return nil
}

func (p *pool) setLimit(bytes int64) {
	p.mu.Lock()
	p.stats.Limit = bytes
	p.shrinkAndUnlock()
}

// shrinkAndUnlock restores the bounds. Discarding locks queues, so it is done without p.mu.
func (p *pool) shrinkAndUnlock() {
	var evicted []*block
	for p.stats.Bytes > p.stats.Limit || p.stats.Blocks > mostBlocks {
		evicted = append(evicted, p.remove(p.oldest.size, 0))
	}
	p.mu.Unlock()
	discardAll(evicted)
}

// empty discards the idle blocks, and with busy the others too.
func (p *pool) empty(busy bool) {
	var evicted []*block
	p.mu.Lock()
	for size, class := range p.classes {
		for i := len(class) - 1; i >= 0; i-- {
			if busy || class[i].freeFor(nil) {
				evicted = append(evicted, p.remove(size, i))
			}
		}
	}
	p.mu.Unlock()
	discardAll(evicted)
}

func discardAll(blocks []*block) {
	for _, b := range blocks {
		own.Log(b.discard())
	}
}

// PoolStats returns the state of the context's pools.
func (c *Context) PoolStats() PoolStats {
	stats := c.pool.snapshot()
	stats.StagingBytes = c.lent.Load() + c.rings.snapshot().Bytes
	return stats
}

// LimitPool bounds the device memory that is kept for reuse. The caller holds the Device.
func (d *Device) LimitPool(bytes int64) { d.Context.pool.setLimit(max(0, bytes)) }

// TrimPool returns once all the memory that has no owner is back with the driver.
func (c *Context) TrimPool(ctx context.Context) error { return c.trim(ctx, true) }

func (c *Context) trim(ctx context.Context, busy bool) error {
	c.pool.empty(busy)
	c.rings.empty(busy)
	return c.disposal.await(ctx, busy)
}
