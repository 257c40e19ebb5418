package cache

import (
	"context"
	"fmt"
	"runtime/debug"
)

// PanicError is what the callers of a build get when it panics or ends its goroutine.
type PanicError struct {
	// Value is the argument of panic, or nil after runtime.Goexit.
	Value any
	Stack []byte
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("the build panicked: %v\n%s", e.Value, e.Stack)
}

// flight is a build under way. The cache's lock guards it until done is closed; then it no longer changes.
type flight[V Value] struct {
	number    int64 // MemoryStats.Misses, this build included
	waiters   int   // each owns a reference to the value once the build has succeeded
	abandoned bool
	cancel    context.CancelFunc
	done      chan struct{}
	built     Built[V]
	err       error
}

func (f *flight[V]) abandon() {
	f.abandoned = true
	f.cancel()
}

// Get returns a new reference to the value under key, which the caller must release. On a miss it calls build,
// as Retry does, once for all who ask meanwhile. They share its error too, which is not remembered.
//
// Build runs in a goroutine of its own and may outlive the call, so it must hold its own references to what it
// uses. Its context has the values of ctx, and is cancelled when nobody waits any longer. It may Get other keys.
func (m *Memory[K, V]) Get(ctx context.Context, key K, build func(context.Context) (Built[V], error)) (V, error) {
	var none V
	arrival := int64(-1)
	for {
		if err := ctx.Err(); err != nil {
			return none, err
		}
		if v, ok := m.Lookup(key); ok {
			return v, nil
		}

		m.mu.Lock()
		if m.isClosed() {
			m.mu.Unlock()
			return none, ErrClosed
		}
		if m.entries[key] != nil { // a build has ended since the look-up
			m.mu.Unlock()
			continue
		}
		if arrival < 0 {
			arrival = m.stats.Misses
		}
		f, joined := m.flights[key]
		if !joined {
			f = m.start(ctx, key, build)
		}
		f.waiters++
		m.mu.Unlock()

		if err := m.wait(ctx, key, f); err != nil {
			return none, err
		}
		switch {
		case f.err != nil && f.abandoned:
			// Others cancelled it. Waiting for its end keeps impatient callers from piling builds up.
		case f.err != nil:
			return none, f.err
		case f.number <= arrival && !f.built.Files.Unchanged():
			// It began before this call, so it may have read a file that the caller had yet to change.
			release(f.built.Value)
		default:
			if joined {
				m.count(&m.stats.Hits)
			}
			return f.built.Value, nil
		}
	}
}

// start needs the lock.
func (m *Memory[K, V]) start(ctx context.Context, key K, build func(context.Context) (Built[V], error)) *flight[V] {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	m.stats.Misses++
	f := &flight[V]{number: m.stats.Misses, cancel: cancel, done: make(chan struct{})}
	m.flights[key] = f
	go func() {
		var built Built[V]
		var err error
		returned := false
		defer func() {
			if !returned {
				err = &PanicError{Value: recover(), Stack: debug.Stack()}
			}
			cancel()
			m.finish(key, f, built, err)
		}()
		err = m.Retry(ctx, func() (err error) {
			built, err = build(ctx)
			return err
		})
		returned = true
	}()
	return f
}

func (m *Memory[K, V]) finish(key K, f *flight[V], built Built[V], err error) {
	defer close(f.done) // last, so that a caller finds what was evicted already released
	var dropped []V
	m.mu.Lock()
	delete(m.flights, key)
	f.built, f.err = built, err
	if err == nil {
		for range f.waiters {
			built.Value.Retain()
		}
		dropped = m.insert(key, built)
	}
	m.mu.Unlock()
	release(dropped...)
}

// wait returns nil once f has ended. With an error, the caller is no longer one of its waiters.
func (m *Memory[K, V]) wait(ctx context.Context, key K, f *flight[V]) (err error) {
	select {
	case <-f.done:
		return nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-m.closed:
		err = ErrClosed
	}
	m.mu.Lock()
	running := m.flights[key] == f
	if running {
		if f.waiters--; f.waiters == 0 {
			f.abandon()
		}
	}
	m.mu.Unlock()
	if !running && f.err == nil {
		release(f.built.Value)
	}
	return err
}
