// Package clpeer loads the C side of an OpenCL benchmark. It runs in this process, on the very drivers that gosycl
// has loaded, and needs gcc but no headers.
package clpeer

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/gosycl/gosycl/bench/internal/cc"
	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/ocl"
	"github.com/gosycl/gosycl/sycl"
)

//go:embed c/prelude.c
var prelude string

// Peer is a C library that is set up on one device at a time.
type Peer struct {
	library      *cgo.Library
	open, finish cgo.Func
	// devices are in the order of gosycl's indices.
	devices []ocl.Device
	api     *ocl.API
}

// Load compiles source, which follows c/prelude.c, and binds its symbols.
func Load(source string, symbols ...cgo.Symbol) (_ *Peer, err error) {
	p := new(Peer)
	if p.api, err = ocl.Open(); err != nil {
		return nil, err
	}
	platforms, err := p.api.Platforms()
	if err != nil {
		return nil, err
	}
	for _, platform := range platforms {
		devices, err := p.api.Devices(platform)
		if err != nil {
			return nil, err
		}
		p.devices = append(p.devices, devices...)
	}
	dir, err := os.MkdirTemp("", "gosycl-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "libpeer.so")
	if err := cc.Compile(file, prelude+source, "-shared", "-fPIC", p.api.Path()); err != nil {
		return nil, err
	}
	symbols = append(symbols, cgo.Symbol{Name: "peer_open", Func: &p.open}, cgo.Symbol{Name: "peer_close", Func: &p.finish})
	p.library, err = cgo.Open(cgo.Spec{Sonames: []string{file}}, symbols...)
	return p, err
}

// Close unloads the library.
func (p *Peer) Close() error { return errors.Join(p.library.Close(), p.api.Close()) }

// Use sets the C side up on a device, with the one kernel of an OpenCL C source and a size of its own choosing.
func (p *Peer) Use(info sycl.DeviceInfo, kernel string, size int) (err error) {
	var index int
	if _, err := fmt.Sscanf(info.ID, "opencl:%d", &index); err != nil {
		return err
	}
	cgo.GuardSignals(func() {
		err = Status(p.open.Call(uintptr(p.devices[index]), uintptr(unsafe.Pointer(unsafe.StringData(kernel))), uintptr(len(kernel)), uintptr(size)))
	})
	return err
}

// Finish undoes Use.
func (p *Peer) Finish() error { return Status(p.finish.Call()) }

// Status takes the result of a C function that returns an OpenCL code.
func Status(result uintptr, err error) error {
	if err == nil && int32(result) != 0 {
		return fmt.Errorf("the C side: OpenCL error %d", int32(result))
	}
	return err
}
