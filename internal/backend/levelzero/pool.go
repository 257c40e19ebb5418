package levelzero

import (
	"errors"
	"slices"
	"sync"

	"github.com/gosycl/gosycl/ze"
)

const (
	blockEvents = 64
	// spareBlocks is how many unused blocks are kept for the next burst.
	spareBlocks = 8
)

// eventPool recycles events. It grows and shrinks by blocks, each of which is one pool of the driver's.
type eventPool struct {
	*zeContext
	flags ze.EventPoolFlags

	mu sync.Mutex
	// open are the blocks that have a free event. Events come from the last, so that the others drain.
	open   []*block
	unused int
}

type block struct {
	handle ze.EventPool
	free   []*event
}

func (p *eventPool) init(c *zeContext, flags ze.EventPoolFlags) { p.zeContext, p.flags = c, flags }

// get returns an event that is not signalled, with one reference.
func (p *eventPool) get() (*event, error) {
	e, err := p.take()
	if err != nil {
		return nil, err
	}
	if e.handle == 0 {
		// The scopes make what a command wrote visible to the host, and to the commands that wait for it.
		desc := &ze.EventDesc{Stype: ze.StructureTypeEventDesc, Index: e.index, Signal: ze.EventScopeFlagHost, Wait: ze.EventScopeFlagHost}
		if err := p.api.EventCreate(e.block.handle, desc, &e.handle); err != nil {
			e.handle = 0
			return nil, errors.Join(err, p.put(e))
		}
	}
	e.references.Store(1)
	return e, nil
}

func (p *eventPool) take() (*event, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.open) == 0 {
		if err := p.grow(); err != nil {
			return nil, err
		}
	}
	b := p.open[len(p.open)-1]
	if len(b.free) == blockEvents {
		p.unused--
	}
	e := b.free[len(b.free)-1]
	if b.free = b.free[:len(b.free)-1]; len(b.free) == 0 {
		p.open = slices.Delete(p.open, len(p.open)-1, len(p.open))
	}
	return e, nil
}

func (p *eventPool) grow() error {
	b := new(block)
	desc := &ze.EventPoolDesc{Stype: ze.StructureTypeEventPoolDesc, Flags: p.flags, Count: blockEvents}
	if err := p.api.EventPoolCreate(p.context, desc, 1, &p.id, &b.handle); err != nil {
		return err
	}
	events := make([]event, blockEvents)
	for i := range events {
		e := &events[i]
		e.pool, e.block, e.index = p, b, uint32(i)
		b.free = append(b.free, e)
	}
	p.open = append(p.open, b)
	p.unused++
	return nil
}

// recycle takes back an event that nothing refers to. One that cannot be reset is destroyed, or it would
// report its last command's end and times for the next.
func (p *eventPool) recycle(e *event) (err error) {
	if e.failed.Swap(false) || p.api.EventHostReset(e.handle) != nil {
		err, e.handle = released(p.api.EventDestroy(e.handle)), 0
	}
	return errors.Join(err, p.put(e))
}

func (p *eventPool) put(e *event) error {
	p.mu.Lock()
	b := e.block
	if b.free = append(b.free, e); len(b.free) == 1 {
		p.open = append(p.open, b)
	}
	surplus := len(b.free) == blockEvents && p.unused == spareBlocks
	if surplus {
		p.open = slices.DeleteFunc(p.open, func(other *block) bool { return other == b })
	} else if len(b.free) == blockEvents {
		p.unused++
	}
	p.mu.Unlock()
	if surplus {
		return p.destroy(b)
	}
	return nil
}

func (p *eventPool) destroy(b *block) (err error) {
	for _, e := range b.free {
		if e.handle != 0 {
			err = errors.Join(err, released(p.api.EventDestroy(e.handle)))
		}
	}
	return errors.Join(err, released(p.api.EventPoolDestroy(b.handle)))
}

// close follows the last event's return.
func (p *eventPool) close() (err error) {
	for _, b := range p.open {
		err = errors.Join(err, p.destroy(b))
	}
	return err
}
