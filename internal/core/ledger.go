package core

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosycl/gosycl/cache"
	"github.com/gosycl/gosycl/internal/backend"
)

// Account is what the process holds and has done on one piece of hardware, over all the Devices that it has
// opened there. Its counters never fall, since they include the Devices that have been closed.
type Account struct {
	Info backend.Info
	Open int
	// DeviceBytes and HostBytes are allocated from the driver. Shared memory counts as the device's.
	DeviceBytes, HostBytes int64
	Pool                   PoolStats
	Memory                 cache.MemoryStats
	Disk                   cache.DiskStats
	// Monitor is nil if the device has no readings.
	Monitor backend.Monitor
}

// ledger keeps an Account for the life of the process.
type ledger struct {
	deviceBytes, hostBytes atomic.Int64

	// These are guarded by ledgers.
	past Account
	open map[*Device]bool
	// contexts outlive their Devices, and so do the readings.
	contexts map[*Context]bool
}

// ledgers has one for each device ID that has been opened.
var ledgers = struct {
	sync.Mutex
	byID map[string]*ledger
}{byID: map[string]*ledger{}}

// enter puts a new device in the accounts.
func (d *Device) enter() {
	ledgers.Lock()
	defer ledgers.Unlock()
	c := d.Context
	if c.ledger = ledgers.byID[c.Info.ID]; c.ledger == nil {
		c.ledger = &ledger{past: Account{Info: c.Info}, open: map[*Device]bool{}, contexts: map[*Context]bool{}}
		ledgers.byID[c.Info.ID] = c.ledger
	}
	c.ledger.open[d], c.ledger.contexts[c] = true, true
}

// leave keeps the counters of a device that is closing.
func (d *Device) leave() {
	ledgers.Lock()
	defer ledgers.Unlock()
	l := d.Context.ledger
	delete(l.open, d)
	l.past.add(d)
	l.past.Memory.Entries, l.past.Memory.Bytes = 0, 0
	l.past.Pool = PoolStats{Hits: l.past.Pool.Hits, Misses: l.past.Pool.Misses}
}

// leave forgets a context that is closing.
func (c *Context) leave() {
	ledgers.Lock()
	defer ledgers.Unlock()
	delete(c.ledger.contexts, c)
}

// bytes returns the count of what is allocated of a kind of memory.
func (l *ledger) bytes(kind backend.MemoryKind) *atomic.Int64 {
	if kind == backend.HostMemory || kind == backend.PinnedMemory {
		return &l.hostBytes
	}
	return &l.deviceBytes
}

// Accounts returns the account of each device that has ever been opened, in the order of their IDs.
func Accounts() (accounts []Account) {
	ledgers.Lock()
	defer ledgers.Unlock()
	for _, id := range slices.Sorted(maps.Keys(ledgers.byID)) {
		l := ledgers.byID[id]
		a := l.past
		a.Open, a.DeviceBytes, a.HostBytes = len(l.open), l.deviceBytes.Load(), l.hostBytes.Load()
		for d := range l.open {
			a.add(d)
		}
		for c := range l.contexts {
			if a.Monitor == nil {
				a.Monitor, _ = c.Monitor() // most devices have none
				l.past.Monitor = a.Monitor
			}
		}
		accounts = append(accounts, a)
	}
	return accounts
}

func (a *Account) add(d *Device) {
	pool := d.Context.PoolStats()
	a.Pool.Blocks += pool.Blocks
	a.Pool.Bytes += pool.Bytes
	a.Pool.Limit += pool.Limit
	a.Pool.Hits += pool.Hits
	a.Pool.Misses += pool.Misses
	a.Pool.StagingBytes += pool.StagingBytes

	memory, disk := d.CacheStats()
	a.Memory.Entries += memory.Entries
	a.Memory.Bytes += memory.Bytes
	a.Memory.Hits += memory.Hits
	a.Memory.Misses += memory.Misses
	a.Memory.Evictions += memory.Evictions
	a.Memory.Stale += memory.Stale
	a.Memory.Clears += memory.Clears
	a.Memory.Retries += memory.Retries

	a.Disk.Hits += disk.Hits
	a.Disk.Misses += disk.Misses
	a.Disk.Stale += disk.Stale
	a.Disk.Damaged += disk.Damaged
	a.Disk.Writes += disk.Writes
	a.Disk.WriteErrors += disk.WriteErrors
}
