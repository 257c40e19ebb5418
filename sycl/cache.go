package sycl

import "github.com/gosycl/gosycl/cache"

// CacheStats count what one Device's builds have found in the caches.
type CacheStats struct {
	Memory cache.MemoryStats
	Disk   cache.DiskStats
}

// CacheStats returns the counters. It works after Close too.
func (d *Device) CacheStats() (stats CacheStats) {
	if builder := d.ref().Peek().Builder; builder != nil {
		stats.Memory, stats.Disk = builder.CacheStats()
	}
	return stats
}

// ClearCache drops the programs and kernels that the device keeps in memory. Those that are open or queued keep
// working. The disk cache is left alone; [cache.Disk.Clear] empties that.
func (d *Device) ClearCache() {
	if builder := d.ref().Peek().Builder; builder != nil {
		builder.ClearCache()
	}
}

// LimitCache bounds the programs that the device keeps in memory, by number and by the bytes of their sources
// and binaries. Zero means the default, 1,024 and 256 MiB, and a negative bound keeps nothing.
func (d *Device) LimitCache(programs int, bytes int64) {
	if builder := d.ref().Peek().Builder; builder != nil {
		builder.LimitCache(programs, bytes)
	}
}
