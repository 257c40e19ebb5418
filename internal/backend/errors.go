package backend

import (
	"errors"
	"fmt"
	"time"
)

// The conditions that callers act on, whichever driver reports them. The names are Unified Runtime's.
var (
	ErrOutOfResources    = errors.New("UR_RESULT_ERROR_OUT_OF_RESOURCES")
	ErrOutOfHostMemory   = errors.New("UR_RESULT_ERROR_OUT_OF_HOST_MEMORY")
	ErrOutOfDeviceMemory = errors.New("UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY")
	ErrDeviceLost        = errors.New("UR_RESULT_ERROR_DEVICE_LOST")
)

// ErrNotReady reports a mean over a time in which the driver has counted nothing.
var ErrNotReady = errors.New("no reading yet")

// Insist repeats a call whose failure would leave a queue stuck, or free memory that the device still uses. A driver
// gets ten seconds to recover, unless its device is lost. The call returns errors that have their condition.
func Insist(call func() error) error {
	const patience, pause = 10 * time.Second, 10 * time.Millisecond
	for began := time.Now(); ; time.Sleep(pause) {
		if err := call(); err == nil || errors.Is(err, ErrDeviceLost) || time.Since(began) > patience {
			return err
		}
	}
}

// Conditions maps a driver's errors to the ones above.
type Conditions map[error]error

// Name adds to a driver's error the condition that it stands for, if any.
func (c Conditions) Name(err error) error {
	if err == nil {
		return nil
	}
	for native, condition := range c {
		if errors.Is(err, native) && !errors.Is(err, condition) {
			return fmt.Errorf("%w (%w)", condition, err)
		}
	}
	return err
}
