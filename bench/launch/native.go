package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/gosycl/gosycl/bench/internal/cc"
	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/ocl"
	"github.com/gosycl/gosycl/sycl"
)

//go:embed c/loop.c
var loopSource string

// native is the C side. It runs in this process, on the very drivers that gosycl has loaded.
type native struct {
	library                 *cgo.Library
	open, run, read, finish cgo.Func
	// devices are in the order of gosycl's indices.
	devices []ocl.Device
	api     *ocl.API
}

func loadNative() (_ *native, err error) {
	n := new(native)
	if n.api, err = ocl.Open(); err != nil {
		return nil, err
	}
	platforms, err := n.api.Platforms()
	if err != nil {
		return nil, err
	}
	for _, platform := range platforms {
		devices, err := n.api.Devices(platform)
		if err != nil {
			return nil, err
		}
		n.devices = slices.Concat(n.devices, devices)
	}
	dir, err := os.MkdirTemp("", "gosycl-bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "libloop.so")
	if err := cc.Compile(file, loopSource, "-shared", "-fPIC", n.api.Path()); err != nil {
		return nil, err
	}
	n.library, err = cgo.Open(cgo.Spec{Sonames: []string{file}},
		cgo.Symbol{Name: "loop_open", Func: &n.open}, cgo.Symbol{Name: "loop_run", Func: &n.run},
		cgo.Symbol{Name: "loop_read", Func: &n.read}, cgo.Symbol{Name: "loop_close", Func: &n.finish})
	return n, err
}

func (n *native) Close() error { return errors.Join(n.library.Close(), n.api.Close()) }

// use sets the C side up on the device that gosycl describes as info.
func (n *native) use(info sycl.DeviceInfo) (err error) {
	var index int
	if _, err := fmt.Sscanf(info.ID, "opencl:%d", &index); err != nil {
		return err
	}
	cgo.GuardSignals(func() {
		err = status(n.open.Call(uintptr(n.devices[index]), uintptr(unsafe.Pointer(unsafe.StringData(source))), uintptr(len(source)), items))
	})
	return err
}

func (n *native) repeat(m mode, calls int) error {
	return status(n.run.Call(uintptr(m), uintptr(calls)))
}

func (n *native) values() ([]uint32, error) {
	values := make([]uint32, items)
	return values, status(n.read.Call(uintptr(unsafe.Pointer(&values[0]))))
}

func status(result uintptr, err error) error {
	if err == nil && int32(result) != 0 {
		return fmt.Errorf("the C loop: OpenCL error %d", int32(result))
	}
	return err
}
