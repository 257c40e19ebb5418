package ze

import (
	"errors"
	"sync"

	"github.com/gosycl/gosycl/cgo"
)

// API is an open Level Zero loader. It is safe for concurrent use, as far as Level Zero is.
type API struct {
	library *cgo.Library
	fn      functionsOfAPI
}

// Open loads the Level Zero loader: the system's, or else that of a oneAPI prefix. If there is none, the
// error matches [cgo.ErrUnavailable].
func Open() (*API, error) {
	a := new(API)
	var err error
	a.library, err = cgo.Open(cgo.Spec{
		Sonames: []string{"libze_loader.so.1"},
		Dirs:    append([]string{cgo.System}, cgo.PrefixDirs()...),
		Hint: "Install the Level Zero loader and Intel's GPU driver. On Debian and Ubuntu: libze1, with " +
			"libze-intel-gpu1 (intel-opencl-icd on Debian 12).",
		// Unloading it would unload Intel's driver, whose SIGSEGV handler stays installed.
		Resident: true,
	}, a.fn.symbols()...)
	if err != nil {
		return nil, err
	}
	return a, nil
}

// Path returns the loader's file.
func (a *API) Path() string { return a.library.Path() }

// Keep makes the API serve until the process ends, which makes its calls quicker. Close then does nothing.
func (a *API) Keep() { a.library.Keep() }

// Close waits for the calls in flight. Later calls return [cgo.ErrClosed]. The loader and the drivers
// stay mapped. Close is idempotent.
func (a *API) Close() error { return a.library.Close() }

// initialising keeps zeInit, zeInitDrivers and zesInit apart: in loader 1.33 each fills the same tables,
// under a lock of its own.
var initialising sync.Mutex

func initialise(f func()) {
	initialising.Lock()
	defer initialising.Unlock()
	cgo.GuardSignals(f)
}

// Drivers initialises the GPU drivers and returns them. Having none is no error. Unlike [API.Init], it
// keeps Go's signal handlers intact.
func (a *API) Drivers() (drivers []Driver, err error) {
	initialise(func() {
		desc := &InitDriverTypeDesc{Stype: StructureTypeInitDriverTypeDesc, Flags: InitDriverTypeFlagGPU}
		drivers, err = List(func(n *uint32, drivers *Driver) error { return a.InitDrivers(n, drivers, desc) }, 0)
		if len(drivers) > 0 {
			return
		}
		// The loader or the driver is older than zeInitDrivers.
		if err = a.Init(InitFlagGPUOnly); err == nil {
			drivers, err = List(a.DriverGet, 0)
		}
	})
	if errors.Is(err, ErrUninitialized) {
		return nil, nil
	}
	return drivers, err
}

// Devices returns a driver's devices.
func (a *API) Devices(driver Driver) ([]Device, error) { return ListOf(a.DeviceGet, driver, 0) }

// List asks get for a count and then for the items. Each starts as blank, which is where a struct's Stype goes.
func List[T any](get func(count *uint32, items *T) error, blank T) ([]T, error) {
	var n uint32
	if err := get(&n, nil); err != nil || n == 0 {
		return nil, err
	}
	items := make([]T, n)
	for i := range items {
		items[i] = blank
	}
	if err := get(&n, &items[0]); err != nil {
		return nil, err
	}
	return items[:min(int(n), len(items))], nil
}

// ListOf is [List] for the items of an object, as from [API.DeviceGetSubDevices].
func ListOf[Object, T any](get func(object Object, count *uint32, items *T) error, object Object, blank T) ([]T, error) {
	return List(func(count *uint32, items *T) error { return get(object, count, items) }, blank)
}
