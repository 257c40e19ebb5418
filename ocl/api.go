package ocl

import "github.com/gosycl/gosycl/cgo"

// API is an open ICD loader. It is safe for concurrent use, as far as OpenCL is.
type API struct {
	library *cgo.Library
	fn      functionsOfAPI
}

// Open loads the ICD loader: the system's, or else that of a oneAPI prefix. If there is none, the error
// matches [cgo.ErrUnavailable].
func Open() (*API, error) {
	a := new(API)
	var err error
	a.library, err = cgo.Open(cgo.Spec{
		Sonames: []string{"libOpenCL.so.1"},
		Dirs:    append([]string{cgo.System}, cgo.PrefixDirs()...),
		Hint: "Install the OpenCL loader and a driver. On Debian and Ubuntu: ocl-icd-libopencl1, with " +
			"intel-opencl-icd for an Intel GPU or pocl-opencl-icd for the CPU.",
		// The loader never unloads its drivers, and would initialise them again each time it was mapped.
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

// Close waits for the calls in flight. Later calls, those of extensions included, return [cgo.ErrClosed].
// The loader and the drivers stay mapped. Close is idempotent.
func (a *API) Close() error { return a.library.Close() }
