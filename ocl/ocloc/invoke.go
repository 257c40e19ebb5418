package ocloc

import (
	"bytes"
	"runtime"
	"sync"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/worker"
)

// Everything in this file runs in the worker.
var job = worker.Register("ocloc", invoke)

// invocation is a command line of ocloc, with the files that it reads.
type invocation struct {
	Args             []string
	Sources, Headers []file
}

// outcome is ocloc's status, with the files that it wrote.
type outcome struct {
	Status int32
	Files  []file
}

type file struct {
	Name string
	Data []byte
}

type functions struct{ invoke, free cgo.Func }

var load = sync.OnceValues(func() (*functions, error) {
	f := new(functions)
	_, err := cgo.Open(spec(), cgo.Symbol{Name: "oclocInvoke", Func: &f.invoke}, cgo.Symbol{Name: "oclocFreeOutput", Func: &f.free})
	return f, err
})

// columns is a list of files as ocloc takes it.
type columns struct {
	data, names []*byte
	sizes       []uint64
}

func toColumns(pins *runtime.Pinner, files []file) (c columns) {
	for _, f := range files {
		c.data = append(c.data, pinned(pins, f.Data))
		c.names = append(c.names, pinned(pins, []byte(f.Name)))
		c.sizes = append(c.sizes, uint64(len(f.Data)))
	}
	return c
}

// pinned returns data with a NUL after it.
func pinned(pins *runtime.Pinner, data []byte) *byte {
	p := &append(data, 0)[0]
	pins.Pin(p)
	return p
}

func invoke(in invocation) (out outcome, err error) {
	lib, err := load()
	if err != nil {
		return out, err
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	args := []*byte{pinned(&pins, []byte("ocloc"))}
	for _, arg := range in.Args {
		args = append(args, pinned(&pins, []byte(arg)))
	}
	s, h := toColumns(&pins, in.Sources), toColumns(&pins, in.Headers)
	var (
		count       uint32
		data, names **byte
		sizes       *uint64
		status      uintptr
	)
	cgo.GuardSignals(func() { // each compile replaces the handlers of SIGSEGV and SIGILL
		status, err = lib.invoke.Call(uintptr(len(args)), uintptr(first(args)),
			uintptr(len(s.data)), uintptr(first(s.data)), uintptr(first(s.sizes)), uintptr(first(s.names)),
			uintptr(len(h.data)), uintptr(first(h.data)), uintptr(first(h.sizes)), uintptr(first(h.names)),
			uintptr(unsafe.Pointer(&count)), uintptr(unsafe.Pointer(&data)), uintptr(unsafe.Pointer(&sizes)), uintptr(unsafe.Pointer(&names)))
	})
	if err != nil {
		return out, err
	}
	out.Status = int32(status)
	for i, name := range unsafe.Slice(names, count) {
		contents := unsafe.Slice(unsafe.Slice(data, count)[i], unsafe.Slice(sizes, count)[i])
		out.Files = append(out.Files, file{cgo.GoString(name), bytes.Clone(contents)})
	}
	_, err = lib.free.Call(uintptr(unsafe.Pointer(&count)), uintptr(unsafe.Pointer(&data)), uintptr(unsafe.Pointer(&sizes)), uintptr(unsafe.Pointer(&names)))
	return out, err
}

func first[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }
