package core

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/libc"
	"github.com/gosycl/gosycl/internal/own"
)

// Context is a driver's context: the parent of every queue, allocation, program and event.
type Context struct {
	own.Object
	Info   backend.Info
	native backend.Context
	// builder is that of the Device, for what has only a queue. It builds nothing once the Device is closed.
	builder *Builder
	ledger  *ledger

	// pool keeps device memory, and rings the pinned memory of transfers. Both keep nothing once the Device is closed.
	pool, rings pool
	// lent is the bytes of the rings that are in use.
	lent     atomic.Int64
	disposal disposal
	// staging is nil for a device that works in the host's memory.
	staging *Staging
}

// Device is a Context with the things that only serve to make new objects. They go when the user closes
// the device, while the context stays for the objects that are left.
type Device struct {
	own.Object
	Context *Context
	*Builder
}

// Open makes a context of its own on the device.
func (c Candidate) Open() (*Device, error) {
	native, err := c.native.Open()
	if err != nil {
		return nil, fmt.Errorf("open %s (%s): %w", c.Info.ID, c.Info.Name, err)
	}
	context := &Context{Info: c.Info, native: native}
	context.Init(own.Context, nil, func() error {
		context.leave()
		defer libc.Trim()
		return native.Close()
	})
	defer context.Drop()

	context.pool.setLimit(defaultPoolLimit(c.Info))
	if !c.Info.Integrated && c.Info.Type != backend.CPU {
		context.Stage(DefaultStaging())
	}
	builder := newBuilder(context)
	d := &Device{Context: context, Builder: builder}
	context.builder = builder
	d.Init(own.Device, &context.Object, func() error {
		d.leave()
		builder.close()
		context.pool.setLimit(0)
		context.rings.setLimit(0)
		return nil
	})
	d.enter()
	return d, nil
}

// errForeign reports an object of another context. Opening one device twice gives two.
var errForeign = errors.New("belongs to another Device")
