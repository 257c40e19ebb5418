package opencl

import (
	"errors"
	"fmt"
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
	// units are what a program with OpenCL C in it was made of, until Describe has read them.
	units []backend.Source
	// preludeLines is the number of lines that were put before the source.
	preludeLines int
}

func (c *clContext) Build(source backend.Source) (backend.Program, error) {
	return named(c.build(source))
}

func (c *clContext) Link(units []backend.Source) (backend.Program, error) {
	return named(c.link(units))
}

func (c *clContext) Compile(source backend.Source) ([]byte, error) {
	p, err := c.translate(source, (*program).compile)
	if err != nil {
		return nil, conditions.Name(err)
	}
	defer p.drop()
	return p.Binary()
}

func named(p *program, err error) (backend.Program, error) {
	if err != nil {
		return nil, conditions.Name(err)
	}
	return p, nil
}

func (c *clContext) build(source backend.Source) (*program, error) {
	if len(source.Headers) > 0 {
		return c.link([]backend.Source{source}) // only clCompileProgram takes headers from memory
	}
	return c.translate(source, func(p *program, options *byte) error {
		return p.api.BuildProgram(p.handle, 1, &p.id, options, 0, nil)
	})
}

// translate gives a source to the driver and runs step, a build or a compile, on it.
func (c *clContext) translate(source backend.Source, step func(p *program, options *byte) error) (*program, error) {
	var o options
	defer o.close()
	if err := o.set(source); err != nil {
		return nil, err
	}
	options, err := cgo.CString(strings.Join(o.flags, " "))
	if err != nil {
		return nil, err
	}
	p := &program{clContext: c}
	// The drivers' compilers install LLVM's signal handlers.
	cgo.GuardSignals(func() {
		switch source.Language {
		case backend.SPIRV:
			p.handle, err = c.api.CreateProgramWithIL(c.handle, unsafe.Pointer(&source.Code[0]), uintptr(len(source.Code)))
		case backend.Native:
			p.handle, err = c.fromBinary(source.Code)
		default:
			p.units, p.preludeLines = []backend.Source{source}, strings.Count(o.prelude, "\n")
			p.handle, err = c.fromText(o.prelude + string(source.Code))
		}
		if err == nil {
			err = step(p, options)
		}
	})
	return p.outcome(err)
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

func (c *clContext) fromBinary(binary []byte) (ocl.Program, error) {
	start, size := &binary[0], uintptr(len(binary))
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(start)
	return c.api.CreateProgramWithBinary(c.handle, 1, &c.id, &size, &start, nil)
}

func (p *program) compile(options *byte) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	var headers []ocl.Program
	var names []*byte
	defer func() { p.release(headers) }()
	for _, unit := range p.units {
		for name, text := range unit.Headers {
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
	}
	return p.api.CompileProgram(p.handle, 1, &p.id, options, uint32(len(headers)), unsafe.SliceData(headers), unsafe.SliceData(names), 0, nil)
}

// link compiles the units that have no Object, or one that the driver rejects.
func (c *clContext) link(units []backend.Source) (*program, error) {
	p := &program{clContext: c}
	var objects []ocl.Program
	defer func() { c.release(objects) }()
	for _, unit := range units {
		object, err := c.object(unit)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
		if unit.Language == backend.OpenCLC {
			p.units = units
		}
	}
	var err error
	cgo.GuardSignals(func() { // with any options, even empty ones, PoCL 3.1 forgets the kernels' parameters
		p.handle, err = c.api.LinkProgram(c.handle, 1, &c.id, nil, uint32(len(objects)), &objects[0], 0, nil)
	})
	return p.outcome(err)
}

func (c *clContext) object(unit backend.Source) (handle ocl.Program, err error) {
	if len(unit.Object) > 0 {
		cgo.GuardSignals(func() { handle, err = c.fromBinary(unit.Object) })
		if !errors.Is(err, ocl.ErrInvalidBinary) {
			return handle, err
		}
	}
	p, err := c.translate(unit, (*program).compile)
	if err != nil {
		return 0, err
	}
	return p.handle, nil
}

// outcome returns p, or releases it and adds the compiler's log to a failure that is the program's fault.
func (p *program) outcome(err error) (*program, error) {
	if err == nil {
		return p, nil
	}
	var log string
	if p.handle != 0 { // a failed link may return no program
		defer p.drop()
		log, _ = ocl.InfoString(ocl.For(p.api.GetProgramBuildInfo, p.id), p.handle, ocl.ProgramBuildLog) // the failure matters more
	}
	code, _ := errors.AsType[ocl.Code](err)
	switch code {
	case ocl.ErrBuildProgramFailure, ocl.ErrCompileProgramFailure, ocl.ErrLinkProgramFailure, ocl.ErrInvalidBinary,
		ocl.ErrInvalidBuildOptions, ocl.ErrInvalidCompilerOptions, ocl.ErrInvalidLinkerOptions:
		if strings.Contains(log, "ptxas") && strings.Contains(log, "Parsing error near '}'") {
			log = "error: NVIDIA's driver cannot describe a kernel without parameters; give it an unused one\n" + log
		}
		err = &buildlog.Error{Compiler: p.info.Name, Log: withoutPrelude(log, p.preludeLines), Err: err}
	}
	return nil, err
}

func (p *program) Binary() (binary []byte, err error) {
	cgo.GuardSignals(func() { // PoCL 3.1 generates the kernels' code here
		var size int
		if size, err = ocl.Info[int](p.api.GetProgramInfo, p.handle, ocl.ProgramBinarySizes); err != nil {
			return
		}
		if size == 0 {
			err = fmt.Errorf("%s gives no binary: %w", p.info.Name, errors.ErrUnsupported)
			return
		}
		binary = make([]byte, size)
		start := &binary[0]
		var pinner runtime.Pinner
		defer pinner.Unpin()
		pinner.Pin(start)
		err = p.api.GetProgramInfo(p.handle, ocl.ProgramBinaries, unsafe.Sizeof(start), unsafe.Pointer(&start), nil)
	})
	if err != nil {
		return nil, conditions.Name(err)
	}
	return binary, nil
}

func (c *clContext) release(handles []ocl.Program) {
	for _, handle := range handles {
		own.Log(c.api.ReleaseProgram(handle))
	}
}

func (p *program) drop() { own.Log(p.Close()) }

func (p *program) Close() error { return conditions.Name(p.api.ReleaseProgram(p.handle)) }
