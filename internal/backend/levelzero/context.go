package levelzero

import (
	"errors"
	"sync/atomic"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ze"
)

type zeContext struct {
	*device
	context ze.Context
	// Timed events cost the device more, so they have a pool of their own.
	plain, timed eventPool
	filler       filler
	// shared counts the allocations of shared memory.
	shared atomic.Int64
	// lost is the error with which a wait found the device lost.
	lost atomic.Pointer[error]
}

func (d *device) Open() (backend.Context, error) {
	c := &zeContext{device: d}
	c.plain.init(c, ze.EventPoolFlagHostVisible)
	c.timed.init(c, ze.EventPoolFlagHostVisible|ze.EventPoolFlagKernelTimestamp)
	var err error
	desc := &ze.ContextDesc{Stype: ze.StructureTypeContextDesc}
	cgo.GuardSignals(func() {
		// A context of several devices maps its host memory and its events into each. Where there is only one, the
		// plain call does the same as the other, which the leak checker of loader 1.33 fails to count.
		if d.roots == 1 {
			err = d.api.ContextCreate(d.driver.driver, desc, &c.context)
		} else {
			err = d.api.ContextCreateEx(d.driver.driver, desc, 1, &d.id, &c.context)
		}
	})
	if err != nil {
		return nil, conditions.Name(err)
	}
	return c, nil
}

func (c *zeContext) Close() error {
	return errors.Join(c.filler.close(), c.plain.close(), c.timed.close(), released(c.api.ContextDestroy(c.context)))
}

// released takes the outcome of destroying something. What was on a lost device is gone either way.
func released(err error) error {
	if err = conditions.Name(err); errors.Is(err, backend.ErrDeviceLost) {
		return nil
	}
	return err
}

// Monitor makes a Sysman monitor.
func (c *zeContext) Monitor() (backend.Monitor, error) {
	m, err := c.api.Monitor(c.id)
	if err != nil {
		return nil, conditions.Name(err)
	}
	return monitor{m}, nil
}

type monitor struct{ sysman *ze.Monitor }

func (m monitor) Memory() (used, total int64, err error) {
	u, t, err := m.sysman.Memory()
	return int64(u), int64(t), conditions.Name(err)
}

func (m monitor) Temperature() (float64, error) { return reading(m.sysman.Temperature()) }
func (m monitor) Power() (float64, error)       { return reading(m.sysman.Power()) }
func (m monitor) Utilization() (float64, error) { return reading(m.sysman.Utilization()) }

func reading(value float64, err error) (float64, error) {
	if errors.Is(err, ze.ErrNotReady) {
		return 0, backend.ErrNotReady
	}
	return value, conditions.Name(err)
}
