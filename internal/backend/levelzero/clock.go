package levelzero

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ze"
)

// clock turns a device's counters into times that neither wrap nor go back.
//
// Events are stamped with the low bits of the device's counter: with 32 of them, it wraps every few minutes.
// The host's clock tells how often it has.
type clock struct {
	// tick is in nanoseconds.
	tick float64
	// bits are the valid ones in both the counter and the stamps.
	bits uint32
	// read returns the host's time in nanoseconds, and the counter.
	read func(host, counter *uint64) error

	mu     sync.Mutex
	latest sample
}

// sample is one moment on each clock.
type sample struct {
	at            time.Time
	host, counter uint64
	// ticks is the counter without its wraps and resets.
	ticks int64
}

// sampleLife saves most events a call to the kernel's driver. It is too short for the device to be powered
// down, which resets the counter, and woken again.
const sampleLife = 100 * time.Millisecond

func (c *clock) init(p *ze.DeviceProperties, read func(host, counter *uint64) error) {
	c.read, c.bits = read, min(p.TimestampValidBits, p.KernelTimestampValidBits, 64)
	// The resolution is in nanoseconds or in cycles per second, and not every driver heeds the stype that says
	// which. No timer is so slow that the two could be confused.
	if c.tick = float64(p.TimerResolution); c.tick > 1e5 {
		c.tick = 1e9 / c.tick
	}
}

// check reports a device that has no timer.
func (c *clock) check() error {
	if c.bits == 0 || c.tick == 0 {
		return fmt.Errorf("the device does not time commands: %w", errors.ErrUnsupported)
	}
	return nil
}

// times converts the stamps of a command that has just ended.
func (c *clock) times(submitted time.Time, start, end uint64) (backend.Times, error) {
	s, err := c.sample()
	if err != nil {
		return backend.Times{}, err
	}
	endTicks := c.nearest(s, end, c.ticksIn(time.Since(s.at)))
	// A stamp may be read late, but is never in the future by more than the clocks disagree.
	if ahead := endTicks - s.ticks - c.ticksIn(time.Since(s.at)); c.bits < 63 && ahead > 1<<c.bits/8 {
		endTicks -= 1 << c.bits
	}
	length := int64((end - start) << (64 - c.bits) >> (64 - c.bits))
	t := backend.Times{Start: c.duration(endTicks - max(length, 0)), End: c.duration(endTicks)}
	t.Submit = min(t.Start, c.duration(s.ticks)+submitted.Sub(s.at))
	return t, nil
}

func (c *clock) sample() (sample, error) {
	if err := c.check(); err != nil {
		return sample{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	last := c.latest
	if time.Since(last.at) < sampleLife {
		return last, nil
	}
	var s sample
	if err := c.read(&s.host, &s.counter); err != nil {
		return s, fmt.Errorf("read the device's clock: %w", conditions.Name(err))
	}
	s.at = time.Now()
	if last.at.IsZero() {
		s.ticks = c.ticksIn(time.Hour) // room for the commands that began before the first sample
	} else {
		elapsed := c.ticksIn(time.Duration(s.host - last.host))
		s.ticks = c.nearest(last, s.counter, elapsed)
		// A resolution in whole nanoseconds is up to 2% off. Far beyond that, the counter was reset.
		if off := s.ticks - last.ticks - elapsed; max(off, -off) > c.ticksIn(time.Second)+elapsed/32 {
			s.ticks = last.ticks + elapsed
		}
	}
	c.latest = s
	return s, nil
}

// nearest returns the ticks, of all those at which the counter has a value, that are nearest to elapsed ticks after s.
func (c *clock) nearest(s sample, counter uint64, elapsed int64) int64 {
	off := int64((counter-s.counter-uint64(elapsed))<<(64-c.bits)) >> (64 - c.bits)
	return s.ticks + elapsed + off
}

func (c *clock) ticksIn(d time.Duration) int64 { return int64(float64(d) / c.tick) }

func (c *clock) duration(ticks int64) time.Duration {
	return time.Duration(math.Round(float64(ticks) * c.tick))
}
