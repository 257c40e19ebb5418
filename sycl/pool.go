package sycl

import (
	"context"

	"github.com/gosycl/gosycl/internal/core"
)

// PoolStats describe the memory that a device keeps for reuse. [Objects] does not count it.
type PoolStats = core.PoolStats

// PoolStats returns the state of the device's memory pool. It works after Close too.
func (d *Device) PoolStats() PoolStats {
	if context := d.ref().Peek().Context; context != nil {
		return context.PoolStats()
	}
	return PoolStats{}
}

// LimitPool bounds the bytes of closed buffers that the device keeps for new ones. The default is an eighth of
// its memory, and at most 512 MiB where that is the host's. With 0, each buffer is an allocation of its exact size.
func (d *Device) LimitPool(bytes int64) error {
	device, err := acquire("device", d.ref())
	if err != nil {
		return err
	}
	defer device.Drop()
	device.LimitPool(bytes)
	return nil
}

// TrimPool gives the driver back the memory of closed buffers and the idle staging memory. It waits for the
// queues that still use some of it. If ctx ends first, the memory is freed later all the same.
func (d *Device) TrimPool(ctx context.Context) error {
	device, err := acquire("device", d.ref())
	if err != nil {
		return err
	}
	defer device.Drop()
	return device.Context.TrimPool(ctx)
}
