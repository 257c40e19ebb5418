package core

import (
	"errors"
	"fmt"

	"github.com/gosycl/gosycl/internal/backend"
)

// Monitor makes a monitor of the device.
func (c *Context) Monitor() (backend.Monitor, error) {
	if native, ok := c.native.(backend.Monitored); ok {
		return native.Monitor()
	}
	return nil, fmt.Errorf("%s has no readings: they come from Level Zero: %w", c.Info.ID, errors.ErrUnsupported)
}
