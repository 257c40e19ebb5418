package sycl

import (
	"errors"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
)

// The conditions to test for with [errors.Is]. Those that come from a driver print Unified Runtime's name,
// such as UR_RESULT_ERROR_OUT_OF_RESOURCES, beside the driver's own code, which errors.Is finds too.
var (
	ErrOutOfResources    = backend.ErrOutOfResources
	ErrOutOfHostMemory   = backend.ErrOutOfHostMemory
	ErrOutOfDeviceMemory = backend.ErrOutOfDeviceMemory
	// ErrDeviceLost reports a device that was reset or removed. Close everything on it and open it again.
	ErrDeviceLost = backend.ErrDeviceLost
	// ErrClosed reports the use of an object that is nil or has been closed.
	ErrClosed = own.ErrClosed
	// ErrNoDevice reports that no device matches a selector. The error says what was found and what to install.
	ErrNoDevice = core.ErrNoDevice
	// ErrNotReady reports that a [Monitor] was asked again too soon.
	ErrNotReady = backend.ErrNotReady
	// ErrNotSupported reports something that the device or its driver lacks.
	ErrNotSupported = errors.ErrUnsupported
)

// BuildError reports a program that a compiler rejected. It prints the first errors, and its field Log holds
// all that the compiler wrote.
type BuildError = buildlog.Error
