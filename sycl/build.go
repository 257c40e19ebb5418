package sycl

import (
	"context"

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

// SPIRV is a SPIR-V module for OpenCL. The bytes are copied.
func SPIRV(module []byte) Source { return Source{backend.SPIRV, string(module)} }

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

// Build compiles a source for the device. If the compiler rejects it, the error is a *[BuildError].
func (d *Device) Build(ctx context.Context, source Source, options ...BuildOption) (*Program, error) {
	device, err := acquire("device", d.ref())
	if err != nil {
		return nil, err
	}
	defer device.Drop()
	recipe := &core.Recipe{Language: source.language, Code: source.code}
	for _, option := range options {
		if option.apply != nil {
			option.apply(recipe)
		}
	}
	p, err := device.Build(ctx, recipe)
	if err != nil {
		return nil, err
	}
	return (*Program)(own.NewRef(&p.Object, p)), nil
}
