package sycl

import (
	"context"
	"fmt"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
)

// Source is code to build. It is trusted: a kernel can do whatever the process can.
type Source struct {
	language backend.Language
	code     string
}

// OpenCLC is source text in OpenCL C.
func OpenCLC(text string) Source { return Source{backend.OpenCLC, text} }

// CPP is source text in SYCL C++, with kernels as free functions. It needs Intel's libsycl-jit, even to be found
// in the disk cache, and a device that takes SPIR-V.
func CPP(text string) Source { return Source{backend.CPP, text} }

// SPIRV is a SPIR-V module for OpenCL. The bytes are copied. The driver first sees them in a worker process, so
// a damaged module cannot end this one while it is built.
func SPIRV(module []byte) Source { return Source{backend.SPIRV, string(module)} }

// Native is a binary for Intel GPUs, as `gosycl compile --device` writes it. It is copied and tried as SPIR-V
// is. On a device that it was not made for, the SPIR-V that it embeds is built instead.
func Native(binary []byte) Source { return Source{backend.Native, string(binary)} }

// BuildOption configures a build.
type BuildOption struct{ apply func(*core.Recipe) }

// Flags passes flags to the compiler, as Flags("-DN=4", "-cl-fast-relaxed-math"). A string may hold several:
// a flag starts at a dash and a letter that follow a space outside double quotes. Nothing else needs quoting.
func Flags(flags ...string) BuildOption {
	return BuildOption{func(r *core.Recipe) { r.Flags = append(r.Flags, flags...) }}
}

// Header gives the text of a file that the source includes by name.
func Header(name, text string) BuildOption {
	return BuildOption{func(r *core.Recipe) {
		if r.Headers == nil {
			r.Headers = map[string]string{}
		}
		r.Headers[name] = text
	}}
}

// Scalar is a type that a specialisation constant can have.
type Scalar interface {
	~bool | ~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// SpecConstant sets a specialisation constant of a SPIR-V module.
func SpecConstant[T Scalar](id uint32, value T) BuildOption {
	return BuildOption{func(r *core.Recipe) {
		if r.Constants == nil {
			r.Constants = map[uint32][]byte{}
		}
		r.Constants[id] = core.Bytes([]T{value})
	}}
}

// Instances names the instances of C++ kernel templates to compile, as Instances("scale<float, 4>"). Each
// becomes a kernel of exactly that name.
func Instances(names ...string) BuildOption {
	return BuildOption{func(r *core.Recipe) { r.Instances = append(r.Instances, names...) }}
}

func (s Source) with(options []BuildOption) *core.Recipe {
	recipe := &core.Recipe{Language: s.language, Code: s.code}
	for _, option := range options {
		if option.apply != nil {
			option.apply(recipe)
		}
	}
	return recipe
}

// Build compiles a source for the device, or takes the program from the caches in memory and on disk. If the
// compiler rejects it, the error is a *[BuildError]. Each Program has its own copy of any program-scope variables.
func (d *Device) Build(ctx context.Context, source Source, options ...BuildOption) (*Program, error) {
	device, err := acquire("device", d.ref())
	if err != nil {
		return nil, err
	}
	defer device.Drop()
	return newProgram(device.Build(ctx, source.with(options)))
}

// Object is a source that has been compiled for [Device.Link]. The compiled code lives in the caches, so there
// is nothing to close, and a link sees a header on disk as it is then.
type Object struct{ recipe *core.Recipe }

// Compile compiles OpenCL C, or reads SPIR-V, that may call functions of other objects and need have no kernel.
// SYCL C++ is accepted too, but has to be whole.
func (d *Device) Compile(ctx context.Context, source Source, options ...BuildOption) (Object, error) {
	device, err := acquire("device", d.ref())
	if err != nil {
		return Object{}, err
	}
	defer device.Drop()
	recipe := source.with(options)
	if err := device.Compile(ctx, recipe); err != nil {
		return Object{}, err
	}
	return Object{recipe}, nil
}

// Link makes one program of objects, through the caches. A function that none of them defines gives a *[BuildError].
func (d *Device) Link(ctx context.Context, objects ...Object) (*Program, error) {
	device, err := acquire("device", d.ref())
	if err != nil {
		return nil, err
	}
	defer device.Drop()
	recipes := make([]*core.Recipe, len(objects))
	for i, object := range objects {
		if recipes[i] = object.recipe; object.recipe == nil {
			return nil, fmt.Errorf("object %d does not come from Compile", i)
		}
	}
	return newProgram(device.Link(ctx, recipes))
}

func newProgram(p *core.Program, err error) (*Program, error) {
	if err != nil {
		return nil, err
	}
	return (*Program)(own.NewRef(&p.Object, p)), nil
}
