package core

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/gosycl/gosycl/cache"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/buildlog"
	"github.com/gosycl/gosycl/internal/own"
)

var errNoKernels = errors.New("the code has no kernels; functions alone are for Compile and Link")

// assembly is what a driver makes one program of.
type assembly struct {
	Units []*unit
	// Link is unset for a single unit that is built whole.
	Link bool
}

// image is a program apart from any context. Binary is empty if the driver gave none.
type image struct {
	backend.Description
	Binary []byte
}

// assemble runs the driver's compiler.
func (a assembly) assemble(driver backend.Builder) (p backend.Program, d backend.Description, err error) {
	var sources []backend.Source
	hasText := false
	for _, u := range a.Units {
		sources, hasText = append(sources, u.Source), hasText || u.Language == backend.OpenCLC
		d.Kernels, d.Stateful = append(d.Kernels, u.Description.Kernels...), d.Stateful || u.Description.Stateful
	}
	if a.Link {
		p, err = driver.Link(sources)
	} else {
		p, err = driver.Build(sources[0])
	}
	if err != nil {
		return nil, d, err
	}
	if hasText {
		err = driver.(backend.Compiler).Describe(p, &d)
	}
	if err == nil && len(d.Kernels) == 0 {
		err = errNoKernels
	}
	if err != nil {
		own.Log(p.Close())
	}
	return p, d, err
}

// binaryOf returns nil where there is no need of a binary, or none to be had, which costs only speed.
func (a assembly) binaryOf(p backend.Program) []byte {
	if a.Units[0].Language == backend.Native {
		return nil
	}
	binary, err := p.Binary()
	if err != nil {
		slog.Debug("gosycl: the driver gave no binary to cache", "reason", err)
	}
	return binary
}

// reload returns the source that loads the assembly's binary. NVIDIA's binaries are PTX, so flags still count.
func (a assembly) reload(binary []byte) backend.Source {
	source := backend.Source{Language: backend.Native, Code: binary}
	if !a.Link {
		source.Flags = driverFlags(a.Units[0].Flags)
	}
	return source
}

// files is nil unless the program must not be kept: its key covers the units' contents, but measuring the
// kernels' parameters reads their headers again.
func (a assembly) files() *cache.Files {
	if slices.ContainsFunc(a.Units, func(u *unit) bool { return u.Language == backend.OpenCLC && !u.files.Unchanged() }) {
		return cache.Unknown(errors.New("a unit's headers are unknown, or changed during the link"))
	}
	return nil
}

// fromText makes a program of OpenCL C with the driver's own compiler.
func (b *Builder) fromText(ctx context.Context, k key, u *unit) (*Program, *cache.Files, error) {
	a, name := assembly{Units: []*unit{u}}, k.onDisk(b.target())
	p, files, err := b.fromDisk(ctx, name, a)
	if p != nil || err != nil {
		return p, files, err
	}
	files, err = u.track(func() (err error) {
		p, err = b.inDriver(ctx, a)
		return err
	})
	if err == nil {
		b.save(ctx, name, a, p, files)
	}
	return p, files, err
}

// fromUnits makes a program of compiled units, whose contents are its key.
func (b *Builder) fromUnits(ctx context.Context, a assembly) (*Program, error) {
	name := b.target().Text("units")
	for _, u := range a.Units {
		name = name.Text(u.digest().String())
	}
	if a.Link {
		name = name.Text("linked")
	} else if len(a.Units[0].Description.Kernels) == 0 {
		return nil, errNoKernels
	}
	p, _, err := b.fromDisk(ctx, name, a)
	if p != nil || err != nil {
		return p, err
	}
	if !slices.ContainsFunc(a.Units, func(u *unit) bool { return u.foreign }) {
		if p, err = b.inDriver(ctx, a); err == nil {
			b.save(ctx, name, a, p, a.files())
		}
		return p, err
	}

	tried, err := b.try(ctx, a)
	if _, refused := errors.AsType[*buildlog.Error](err); refused && a.Units[0].fallback != nil {
		slog.Info("gosycl: the driver refused a native binary; building the SPIR-V in it", "device", b.context.Info.Name, "reason", err)
		a = assembly{Units: []*unit{a.Units[0].fallback}}
		if tried, err = b.try(ctx, a); err == nil && len(tried.Binary) == 0 {
			return b.inDriver(ctx, a) // an entry without a binary would vouch for the refused one
		}
	}
	if err != nil {
		return nil, err
	}
	if p, err = b.fromImage(ctx, a, tried); err == nil {
		b.store(name, tried.Description, tried.Binary, a.files())
	}
	return p, err
}

// fromDisk returns no program and no error on a miss, which a binary that the driver rejects counts as.
func (b *Builder) fromDisk(ctx context.Context, name cache.Key, a assembly) (*Program, *cache.Files, error) {
	var stored image
	var files *cache.Files
	var ok bool
	if stored.Binary, files, ok = b.load(name, &stored.Description); !ok {
		return nil, nil, nil
	}
	p, err := b.fromImage(ctx, a, stored)
	if err == nil || exhausted(err) || ctx.Err() != nil || errors.Is(err, backend.ErrDeviceLost) {
		return p, files, err
	}
	slog.Info("gosycl: the driver rejected a cached binary; building again", "device", b.context.Info.Name, "reason", err)
	b.disk.Remove(name)
	return nil, nil, nil
}

// fromImage loads an image. One without a binary only vouches that the assembly does the driver no harm.
func (b *Builder) fromImage(ctx context.Context, a assembly, i image) (p *Program, err error) {
	if len(i.Binary) == 0 {
		return b.inDriver(ctx, a)
	}
	err = loadSlots.run(ctx, func() error {
		native, err := b.context.native.Build(a.reload(i.Binary))
		if err == nil {
			p = b.newProgram(native, i.Description, len(i.Binary))
		}
		return err
	})
	return p, err
}

func (b *Builder) inDriver(ctx context.Context, a assembly) (p *Program, err error) {
	err = compileSlots.run(ctx, func() error {
		native, description, err := a.assemble(b.context.native)
		if err == nil {
			p = b.newProgram(native, description, len(a.Units[0].Code))
		}
		return err
	})
	return p, err
}

// save puts a program's binary on disk. It is taken before any launch, which could add to it.
func (b *Builder) save(ctx context.Context, name cache.Key, a assembly, p *Program, files *cache.Files) {
	if !b.disk.Enabled() || files.Err() != nil {
		return
	}
	// Taking a binary may run the compiler. The build is paid for, so it is kept even if nobody waits any longer.
	_ = compileSlots.run(context.WithoutCancel(ctx), func() error {
		if binary := a.binaryOf(p.module.native); len(binary) > 0 {
			p.size = int64(len(binary))
			b.store(name, p.Description, binary, files)
		}
		return nil
	})
}
