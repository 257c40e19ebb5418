package cache

import (
	"cmp"
	"container/list"
	"context"
	"sync"

	"github.com/gosycl/gosycl/internal/own"
)

// The bounds of a [Memory] whose configuration names none.
const (
	DefaultMemoryEntries = 1024
	DefaultMemoryBytes   = 256 << 20
)

// attempts bounds how often an operation runs while resources stay exhausted. The third is for when other
// goroutines have taken what the first clearing freed.
const attempts = 3

// ErrClosed reports the use of a [Memory] that has been closed.
var ErrClosed = own.ErrClosed

// Value is a counted reference. Retain runs under the cache's lock and must not call into it; Release may.
type Value interface {
	Retain()
	Release() error
}

// Built is the result of a build.
type Built[V Value] struct {
	// Value carries one reference, which the cache takes over.
	Value V
	// Bytes is what the value counts towards MemoryConfig.MaxBytes.
	Bytes int64
	// Files is checked on every hit, and a change leads to a new build. Nil stands for no files. A value whose
	// files are [Unknown] is returned but not kept.
	Files *Files
}

// MemoryConfig configures a [Memory]. The zero value is valid.
type MemoryConfig struct {
	// MaxEntries and MaxBytes bound what is kept. Zero means the default; a negative bound keeps nothing.
	MaxEntries int
	MaxBytes   int64
	// Exhausted reports whether an error means that the driver is out of resources.
	Exhausted func(error) bool
	// Reclaim frees what else can be spared, after the cache has been cleared and before a retry.
	Reclaim func()
}

// MemoryStats counts what a [Memory] holds and has done.
type MemoryStats struct {
	Entries int
	Bytes   int64
	// Misses counts the builds that were started, and Hits the requests that were served without starting one.
	Hits, Misses int64
	// Evictions counts the entries dropped to keep the bounds, and Stale those dropped because a file changed.
	Evictions, Stale int64
	Clears, Retries  int64
}

// Memory is a bounded cache of counted values. It holds one reference to each, and gives every caller another,
// so nothing that it drops is taken from anyone.
type Memory[K comparable, V Value] struct {
	config MemoryConfig
	closed chan struct{}

	mu      sync.Mutex
	entries map[K]*entry[K, V]
	recency list.List // of *entry, the most recently used first
	flights map[K]*flight[V]
	stats   MemoryStats
}

type entry[K comparable, V Value] struct {
	Built[V]
	key   K
	place *list.Element
}

// NewMemory returns an empty cache.
func NewMemory[K comparable, V Value](config MemoryConfig) *Memory[K, V] {
	m := &Memory[K, V]{
		config:  config,
		closed:  make(chan struct{}),
		entries: map[K]*entry[K, V]{},
		flights: map[K]*flight[V]{},
	}
	m.SetBounds(config.MaxEntries, config.MaxBytes)
	return m
}

// SetBounds replaces the configuration's MaxEntries and MaxBytes, and evicts what no longer fits.
func (m *Memory[K, V]) SetBounds(maxEntries int, maxBytes int64) {
	m.mu.Lock()
	m.config.MaxEntries, m.config.MaxBytes = cmp.Or(maxEntries, DefaultMemoryEntries), cmp.Or(maxBytes, DefaultMemoryBytes)
	dropped := m.evict()
	m.mu.Unlock()
	release(dropped...)
}

// Lookup returns a new reference to the value under key, if there is one and its files are unchanged. For a
// value without files it allocates nothing, so calling it first spares a hit the closure that Get takes.
func (m *Memory[K, V]) Lookup(key K) (V, bool) {
	var none V
	m.mu.Lock()
	e := m.entries[key]
	if e == nil {
		m.mu.Unlock()
		return none, false
	}
	e.Value.Retain()
	m.recency.MoveToFront(e.place)
	if e.Files == nil {
		m.stats.Hits++
		m.mu.Unlock()
		return e.Value, true
	}
	m.mu.Unlock()

	if e.Files.Unchanged() {
		m.count(&m.stats.Hits)
		return e.Value, true
	}
	dropped := []V{e.Value}
	m.mu.Lock()
	if m.entries[key] == e {
		m.stats.Stale++
		dropped = append(dropped, m.remove(e))
	}
	m.mu.Unlock()
	release(dropped...)
	return none, false
}

// Retry runs op. While that fails for lack of resources, it clears the cache and runs op again, three times in
// all at most. Get does this for every build; Retry is for what is not cached, such as creating a kernel.
func (m *Memory[K, V]) Retry(ctx context.Context, op func() error) error {
	for attempt := 1; ; attempt++ {
		err := op()
		if err == nil || attempt == attempts || m.config.Exhausted == nil || !m.config.Exhausted(err) {
			return err
		}
		m.Clear()
		if m.config.Reclaim != nil {
			m.config.Reclaim()
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		m.count(&m.stats.Retries)
	}
}

// Clear drops every entry. Builds in flight go on.
func (m *Memory[K, V]) Clear() {
	m.mu.Lock()
	m.stats.Clears++
	dropped := m.removeAll()
	m.mu.Unlock()
	release(dropped...)
}

// Close drops every entry and cancels the builds in flight, whose callers get ErrClosed. It does not wait for
// those builds, since a driver cannot be interrupted: what they return is released. Close is idempotent.
func (m *Memory[K, V]) Close() {
	m.mu.Lock()
	if !m.isClosed() {
		close(m.closed)
	}
	for _, f := range m.flights {
		f.abandon()
	}
	dropped := m.removeAll()
	m.mu.Unlock()
	release(dropped...)
}

// Stats returns the counters.
func (m *Memory[K, V]) Stats() MemoryStats {
	m.mu.Lock()
	defer m.mu.Unlock()
	stats := m.stats
	stats.Entries = len(m.entries)
	return stats
}

func (m *Memory[K, V]) count(counter *int64) {
	m.mu.Lock()
	*counter++
	m.mu.Unlock()
}

func (m *Memory[K, V]) isClosed() bool {
	select {
	case <-m.closed:
		return true
	default:
		return false
	}
}

// insert takes over built. Like the methods below, it needs the lock and returns what to release outside it.
func (m *Memory[K, V]) insert(key K, built Built[V]) (dropped []V) {
	if m.isClosed() || built.Files.Err() != nil || built.Bytes > m.config.MaxBytes || m.config.MaxEntries < 0 {
		return []V{built.Value}
	}
	e := &entry[K, V]{Built: built, key: key}
	e.place = m.recency.PushFront(e)
	m.entries[key] = e
	m.stats.Bytes += built.Bytes
	return m.evict()
}

func (m *Memory[K, V]) evict() (dropped []V) {
	for len(m.entries) > 0 && (len(m.entries) > m.config.MaxEntries || m.stats.Bytes > m.config.MaxBytes) {
		m.stats.Evictions++
		dropped = append(dropped, m.remove(m.recency.Back().Value.(*entry[K, V])))
	}
	return dropped
}

func (m *Memory[K, V]) remove(e *entry[K, V]) V {
	delete(m.entries, e.key)
	m.recency.Remove(e.place)
	m.stats.Bytes -= e.Bytes
	return e.Value
}

func (m *Memory[K, V]) removeAll() (dropped []V) {
	for _, e := range m.entries {
		dropped = append(dropped, m.remove(e))
	}
	return dropped
}

func release[V Value](values ...V) {
	for _, v := range values {
		own.Log(v.Release())
	}
}
