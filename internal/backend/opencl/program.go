package opencl

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/ocl"
)

type program struct {
	*clContext
	handle ocl.Program
	source backend.Source
}

// Build cannot be cancelled: OpenCL has no call for it.
func (c *clContext) Build(_ context.Context, source backend.Source) (backend.Program, error) {
	p, err := c.build(source)
	if err != nil {
		return nil, conditions.Name(err)
	}
	return p, nil
}

func (c *clContext) build(source backend.Source) (p *program, err error) {
	var o options
	defer o.close()
	if err := o.set(source); err != nil {
		return nil, err
	}
	options, err := cgo.CString(strings.Join(o.flags, " "))
	if err != nil {
		return nil, err
	}
	p = &program{clContext: c, source: source}
	if source.Language == backend.SPIRV {
		p.handle, err = c.api.CreateProgramWithIL(c.handle, unsafe.Pointer(&source.Code[0]), uintptr(len(source.Code)))
	} else {
		p.handle, err = c.fromText(o.prelude + string(source.Code))
	}
	if err != nil {
		return nil, err
	}
	// The drivers' compilers install LLVM's signal handlers.
	cgo.GuardSignals(func() {
		if len(source.Headers) == 0 {
			err = c.withLog(p.handle, c.api.BuildProgram(p.handle, 1, &c.id, options, 0, nil))
		} else if err = p.compile(options); err == nil {
			err = p.link()
		}
	})
	if err != nil {
		own.Log(p.Close())
		return nil, err
	}
	return p, nil
}

func (c *clContext) fromText(text string) (ocl.Program, error) {
	start, err := cgo.CString(text + "\n") // some drivers refuse an empty string
	if err != nil {
		return 0, err
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(start)
	return c.api.CreateProgramWithSource(c.handle, 1, &start, nil)
}

// compile is the only call that takes headers from memory.
func (p *program) compile(options *byte) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	var headers []ocl.Program
	var names []*byte
	defer func() {
		for _, header := range headers {
			own.Log(p.api.ReleaseProgram(header))
		}
	}()
	for name, text := range p.source.Headers {
		cName, err := cgo.CString(name)
		if err != nil {
			return err
		}
		header, err := p.fromText(text)
		if err != nil {
			return err
		}
		pinner.Pin(cName)
		headers, names = append(headers, header), append(names, cName)
	}
	return p.withLog(p.handle, p.api.CompileProgram(p.handle, 1, &p.id, options, uint32(len(headers)), &headers[0], &names[0], 0, nil))
}

// link replaces the compiled object with an executable.
func (p *program) link() error {
	object := p.handle
	linked, err := p.api.LinkProgram(p.clContext.handle, 1, &p.id, nil, 1, &object, 0, nil)
	if linked != 0 { // a failed link may return a program too, for its log
		p.handle = linked
		own.Log(p.api.ReleaseProgram(object))
	}
	return p.withLog(p.handle, err)
}

// withLog adds the compiler's log to a failure that is the program's fault.
func (c *clContext) withLog(handle ocl.Program, err error) error {
	code, _ := errors.AsType[ocl.Code](err)
	switch code {
	case ocl.ErrBuildProgramFailure, ocl.ErrCompileProgramFailure, ocl.ErrLinkProgramFailure,
		ocl.ErrInvalidBuildOptions, ocl.ErrInvalidCompilerOptions, ocl.ErrInvalidLinkerOptions:
		log, logErr := ocl.InfoString(ocl.For(c.api.GetProgramBuildInfo, c.id), handle, ocl.ProgramBuildLog)
		return &buildlog.Error{Compiler: c.info.Name, Log: log, Err: errors.Join(err, logErr)}
	}
	return err
}

func (p *program) Close() error { return conditions.Name(p.api.ReleaseProgram(p.handle)) }
