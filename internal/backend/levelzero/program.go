package levelzero

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/ze"
)

// ownFlags are part of every build. Where a buffer can exceed 4 GB, they keep the compiler from addressing
// buffers with 32-bit offsets, which wrap without a word.
func (d *device) ownFlags() string {
	if d.info.MaxAllocation > math.MaxUint32 {
		return " -ze-opt-greater-than-4GB-buffer-required"
	}
	return ""
}

type program struct {
	*zeContext
	module ze.Module
}

func (c *zeContext) Build(source backend.Source) (backend.Program, error) {
	return c.Link([]backend.Source{source})
}

// Link links statically, so that the result has a native binary for the cache.
func (c *zeContext) Link(units []backend.Source) (backend.Program, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	var sizes []uintptr
	var codes, flags []*byte
	for _, unit := range units {
		if unit.Language != backend.SPIRV && (unit.Language != backend.Native || len(units) > 1) {
			return nil, fmt.Errorf("only SPIR-V modules or one native binary make a Level Zero program: %w", errors.ErrUnsupported)
		}
		options, err := cgo.CString(strings.Join(unit.Flags, " ") + c.ownFlags())
		if err != nil {
			return nil, err
		}
		pinner.Pin(options)
		pinner.Pin(&unit.Code[0])
		sizes, codes, flags = append(sizes, uintptr(len(unit.Code))), append(codes, &unit.Code[0]), append(flags, options)
	}
	desc := &ze.ModuleDesc{
		Stype: ze.StructureTypeModuleDesc, Format: ze.ModuleFormatILSPIRV,
		InputSize: sizes[0], PInputModule: codes[0], PBuildFlags: flags[0],
	}
	switch {
	case units[0].Language == backend.Native:
		desc.Format = ze.ModuleFormatNative
	case len(units) == 1:
	case !slices.Contains(c.extensions, ze.ModuleProgramExpName):
		return nil, fmt.Errorf("linking needs a driver with %s: %w", ze.ModuleProgramExpName, errors.ErrUnsupported)
	default:
		several := &ze.ModuleProgramExpDesc{
			Stype: ze.StructureTypeModuleProgramExpDesc, Count: uint32(len(units)),
			InputSizes: &sizes[0], PInputModules: &codes[0], PBuildFlags: &flags[0],
		}
		for _, p := range []any{several, &sizes[0], &codes[0], &flags[0]} {
			pinner.Pin(p)
		}
		desc.PNext = unsafe.Pointer(several)
	}
	return c.create(desc)
}

func (c *zeContext) create(desc *ze.ModuleDesc) (backend.Program, error) {
	p := &program{zeContext: c}
	var log ze.ModuleBuildLog
	var err error
	// The driver's compiler installs LLVM's signal handlers.
	cgo.GuardSignals(func() { err = c.api.ModuleCreate(c.context, c.id, desc, &p.module, &log) })
	text := c.takeLog(log)
	if err == nil {
		if text, err = p.checkImports(text); err == nil {
			return p, nil
		}
		own.Log(p.Close())
	}
	for _, fault := range []error{ze.ErrModuleBuildFailure, ze.ErrModuleLinkFailure, ze.ErrInvalidNativeBinary, ze.ErrInvalidModuleUnlinked} {
		if errors.Is(err, fault) {
			return nil, &buildlog.Error{Compiler: c.info.Name, Log: text, Err: err}
		}
	}
	return nil, conditions.Name(err)
}

// checkImports fails a module that calls a function which it lacks. A driver builds such a module, in the hope
// of a dynamic link; asking for that link makes it name the function.
func (p *program) checkImports(text string) (string, error) {
	properties := ze.ModuleProperties{Stype: ze.StructureTypeModuleProperties}
	if err := p.api.ModuleGetProperties(p.module, &properties); err != nil || properties.Flags&ze.ModulePropertyFlagImports == 0 {
		return text, err
	}
	var log ze.ModuleBuildLog
	err := p.api.ModuleDynamicLink(1, &p.module, &log)
	return text + p.takeLog(log), err
}

// takeLog reads and destroys a log, if there is one.
func (c *zeContext) takeLog(log ze.ModuleBuildLog) string {
	if log == 0 {
		return ""
	}
	text, _ := fetch(c.api.ModuleBuildLogGetString, log) // the build's own error matters more
	own.Log(released(c.api.ModuleBuildLogDestroy(log)))
	return strings.TrimRight(string(text), "\x00")
}

// fetch asks get for a size and then for the bytes.
func fetch[Object any](get func(Object, *uintptr, *byte) error, object Object) ([]byte, error) {
	var size uintptr
	if err := get(object, &size, nil); err != nil || size == 0 {
		return nil, err
	}
	data := make([]byte, size)
	if err := get(object, &size, &data[0]); err != nil {
		return nil, err
	}
	return data, nil
}

func (p *program) Binary() ([]byte, error) {
	binary, err := fetch(p.api.ModuleGetNativeBinary, p.module)
	if err == nil && len(binary) == 0 {
		err = fmt.Errorf("the driver has no native binary of the program: %w", errors.ErrUnsupported)
	}
	return binary, conditions.Name(err)
}

func (p *program) Close() error { return released(p.api.ModuleDestroy(p.module)) }
