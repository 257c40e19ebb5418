package native

import (
	"runtime"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
)

type library struct {
	*cgo.Library
	compileSYCL, destroyBinary, free cgo.Func
}

func open(path string) (*library, error) {
	var (
		l     library
		dlsym cgo.Func
		err   error
	)
	l.Library, err = cgo.Open(cgo.Spec{Sonames: []string{path}, Resident: true},
		cgo.Symbol{Name: "compileSYCL", Func: &l.compileSYCL},
		cgo.Symbol{Name: "destroyBinary", Func: &l.destroyBinary},
		cgo.Symbol{Name: "dlsym", Func: &dlsym})
	if err != nil {
		return nil, err
	}
	// The library allocates with the process's malloc, which need not be that of the libc it links to.
	const rtldDefault = 0
	free, err := dlsym.Call(rtldDefault, uintptr(unsafe.Pointer(&[]byte("free\x00")[0])))
	l.free = l.FuncAt("free", free)
	return &l, err
}

// cStrings hands out C strings that stay in place until Unpin, and keeps the first error.
type cStrings struct {
	runtime.Pinner
	err error
}

func (c *cStrings) of(s string) *byte {
	p, err := cgo.CString(s)
	if err == nil {
		c.Pin(p)
	} else if c.err == nil {
		c.err = err
	}
	return p
}

func (l *library) compile(source File, headers []File, flags []string) (Reply, error) {
	var c cStrings
	defer c.Unpin()
	path, text := c.of(source.Path), c.of(source.Text)
	files := make([]file, len(headers))
	for i, h := range headers {
		files[i] = file{c.of(h.Path), c.of(h.Text)}
	}
	argv := make([]*byte, len(flags))
	for i, flag := range flags {
		argv[i] = c.of(flag)
	}
	if c.err != nil {
		return Reply{}, c.err
	}
	var r result
	_, err := l.compileSYCL.Call(uintptr(unsafe.Pointer(&r)), uintptr(unsafe.Pointer(path)), uintptr(unsafe.Pointer(text)),
		uintptr(unsafe.Pointer(unsafe.SliceData(files))), uintptr(len(files)), 0,
		uintptr(unsafe.Pointer(unsafe.SliceData(argv))), uintptr(len(argv)), 0, 0, formatSPIRV)
	if err != nil {
		return Reply{}, err
	}
	return l.take(&r), nil
}
