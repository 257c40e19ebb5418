package main

import (
	_ "embed"
	"unsafe"

	"github.com/gosycl/gosycl/bench/internal/clpeer"
	"github.com/gosycl/gosycl/cgo"
)

//go:embed c/loop.c
var loopSource string

// native is the C side.
type native struct {
	*clpeer.Peer
	run, read cgo.Func
}

func loadNative() (_ *native, err error) {
	n := new(native)
	n.Peer, err = clpeer.Load(loopSource, cgo.Symbol{Name: "loop_run", Func: &n.run}, cgo.Symbol{Name: "loop_read", Func: &n.read})
	return n, err
}

func (n *native) repeat(m mode, calls int) error {
	return clpeer.Status(n.run.Call(uintptr(m), uintptr(calls)))
}

func (n *native) values() ([]uint32, error) {
	values := make([]uint32, items)
	return values, clpeer.Status(n.read.Call(uintptr(unsafe.Pointer(&values[0]))))
}
