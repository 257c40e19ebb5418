package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gosycl/gosycl/cache"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/includes"
	"github.com/gosycl/gosycl/internal/srctext"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/spirv"
	"github.com/gosycl/gosycl/sycljit"
)

// unit is a recipe in a form that the back end takes. It holds nothing native. Its exported fields travel to a trial.
type unit struct {
	backend.Source
	// Description is empty for OpenCL C, where only the driver can tell.
	Description backend.Description
	// foreign marks bytes from the user, which may be damaged.
	foreign bool
	// fallback is built if the driver refuses a native binary.
	fallback *unit
	// files are what a hit in memory has to check.
	files *cache.Files

	once sync.Once
	sum  cache.Key
}

func (*unit) Retain()        {}
func (*unit) Release() error { return nil }

// digest covers all that the driver gets.
func (u *unit) digest() cache.Key {
	u.once.Do(func() {
		u.sum = cache.NewKey("unit").Uint(uint64(u.Language)).Bytes(u.Code).List(u.Flags).Map(u.Headers).Text(u.Stamp).Bytes(u.Object)
	})
	return u.sum
}

// translate checks a recipe and runs the compiler that stands before the driver, if it needs one.
func (b *Builder) translate(ctx context.Context, r *Recipe) (*unit, error) {
	flags, err := splitFlags(r.Flags)
	if err != nil {
		return nil, err
	}
	isText := r.Language == backend.OpenCLC || r.Language == backend.CPP
	switch {
	case len(r.Instances) > 0 && r.Language != backend.CPP:
		return nil, errors.New("only C++ has templates to make instances of")
	case len(r.Constants) > 0 && r.Language == backend.OpenCLC:
		return nil, errors.New("OpenCL C has no specialisation constants; define a macro with Flags")
	case len(r.Constants) > 0 && r.Language == backend.Native:
		return nil, errors.New("a native binary has no specialisation constants left")
	case !isText && (len(r.Headers) > 0 || slices.ContainsFunc(flags, forPreprocessor)):
		return nil, errors.New("compiled code takes no headers, and no -D, -U or -I")
	}
	switch r.Language {
	case backend.CPP:
		return b.fromCPP(ctx, r, flags)
	case backend.SPIRV:
		return b.fromSPIRV([]byte(r.Code), flags, r.Constants)
	case backend.Native:
		return b.fromNative([]byte(r.Code), flags)
	}
	return b.fromOpenCLC(ctx, r, flags)
}

func (b *Builder) needSPIRV(why string) error {
	if b.context.Info.SPIRV {
		return nil
	}
	return fmt.Errorf("%s does not take SPIR-V%s: %w", b.context.Info.Name, why, errors.ErrUnsupported)
}

func (b *Builder) fromSPIRV(code []byte, flags []string, constants map[uint32][]byte) (*unit, error) {
	if err := b.needSPIRV(""); err != nil {
		return nil, err
	}
	if b.context.isIntelGPU() {
		module, err := spirv.ParseLibrary(code)
		if err != nil {
			return nil, err
		}
		code = module.LoadBuiltInsWhole()
	}
	u, err := readModule(code, flags, constants)
	if err == nil {
		u.foreign = true
	}
	return u, err
}

func (b *Builder) fromNative(binary []byte, flags []string) (*unit, error) {
	code, err := ocloc.EmbeddedSPIRV(binary)
	if err != nil {
		return nil, err
	}
	if err := b.needSPIRV(", nor a binary for Intel GPUs"); err != nil {
		return nil, err
	}
	module, err := b.fromSPIRV(code, flags, nil)
	if err != nil || !b.context.isIntelGPU() {
		return module, err
	}
	source := backend.Source{Language: backend.Native, Code: binary, Flags: flags}
	return &unit{Source: source, Description: module.Description, foreign: true, fallback: module}, nil
}

func readModule(code []byte, flags []string, constants map[uint32][]byte) (*unit, error) {
	module, err := spirv.ParseLibrary(code)
	if err == nil && len(constants) > 0 {
		code, err = module.Specialize(constants)
	}
	if err != nil {
		return nil, err
	}
	return &unit{
		Source:      backend.Source{Language: backend.SPIRV, Code: code, Flags: flags},
		Description: backend.Description{Kernels: module.Kernels, Stateful: module.Stateful},
	}, nil
}

func (b *Builder) fromCPP(ctx context.Context, r *Recipe, flags []string) (*unit, error) {
	if err := b.needSPIRV(", which SYCL C++ is compiled to"); err != nil {
		return nil, err
	}
	installation, err := sycljit.Find()
	if err != nil {
		return nil, err
	}
	// The driver's own flags pass the C++ compiler by, unless they follow its -Xs.
	var ours, theirs []string
	for _, arg := range arguments(flags) {
		if forDriver(arg) && (len(ours) == 0 || ours[len(ours)-1] != "-Xs") {
			theirs = append(theirs, arg)
		} else {
			ours = append(ours, arg)
		}
	}
	source := Recipe{Language: backend.CPP, Code: r.Code, Flags: ours, Headers: r.Headers, Instances: r.Instances}
	c, err := b.compiled(source.key(compiledUnit).onDisk(toolKey("libsycl-jit", installation.ID)), func(c *compiled) (err error) {
		c.files, c.SystemDirs, err = includes.TrackReported(includes.Input{Source: r.Code, Headers: r.Headers, Flags: ours}, func() (*includes.Report, error) {
			p, err := b.tools.jit.Compile(ctx, sycljit.Source{Text: r.Code, Headers: r.Headers, Flags: ours, Instances: r.Instances})
			if err != nil {
				return nil, err
			}
			c.code, c.Flags = p.SPIRV, strings.Fields(p.DriverFlags)
			return (*includes.Report)(p.Includes), nil
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.module(slices.Concat(c.Flags, theirs), r.Constants)
}

func (c *compiled) module(flags []string, constants map[uint32][]byte) (*unit, error) {
	u, err := readModule(c.code, flags, constants)
	if err == nil {
		u.files = c.files.Outside(c.SystemDirs...)
	}
	return u, err
}

func (b *Builder) fromOpenCLC(ctx context.Context, r *Recipe, flags []string) (*unit, error) {
	text, err := srctext.Clean("the source", r.Code)
	if err != nil {
		return nil, err
	}
	headers, err := srctext.Headers(r.Headers)
	if err != nil {
		return nil, err
	}
	u := &unit{Source: backend.Source{Code: []byte(text), Flags: flags, Headers: make(map[string]string, len(headers))}}
	for _, h := range headers {
		u.Headers[h.Name] = h.Text
	}
	if _, ok := b.context.native.(backend.Compiler); ok {
		return u, nil
	}

	identity, err := ocloc.Identity()
	if err != nil {
		return nil, fmt.Errorf("%s needs ocloc for OpenCL C: %w", b.context.Info.ID, err)
	}
	device := b.context.native.Toolchain().OclocDevice
	source := ocloc.Source{Text: text, Headers: u.Headers, Flags: arguments(flags)}
	c, err := b.compiled(r.key(compiledUnit).onDisk(toolKey("ocloc", identity, device)), func(c *compiled) (err error) {
		c.files, err = u.track(func() error {
			result, err := b.tools.ocloc.SPIRV(ctx, source, device)
			if errors.Is(err, ocloc.ErrUnknownDevice) { // a GPU that is newer than ocloc
				result, err = b.tools.ocloc.SPIRV(ctx, source, "")
			}
			if err == nil {
				c.code = result.Code
			}
			return err
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.module(driverFlags(flags), nil)
}

// track runs a compile of OpenCL C, with the unit's Stamp set, and returns the files that it depends on.
func (u *unit) track(compile func() error) (*cache.Files, error) {
	in := includes.Input{Source: string(u.Code), Headers: u.Headers, Flags: arguments(u.Flags)}
	return includes.Track(in, func(stamp string) error {
		u.Stamp = stamp
		return compile()
	})
}

// compileText gives a unit of OpenCL C its Object.
func (b *Builder) compileText(ctx context.Context, k key, u *unit) error {
	c, err := b.compiled(k.onDisk(b.target()), func(c *compiled) (err error) {
		c.files, err = u.track(func() error {
			return compileSlots.run(ctx, func() (err error) {
				c.code, err = b.context.native.(backend.Compiler).Compile(u.Source)
				return err
			})
		})
		c.Stamp = u.Stamp
		return err
	})
	if err == nil {
		u.Object, u.Stamp, u.files = c.code, c.Stamp, c.files
	}
	return err
}
