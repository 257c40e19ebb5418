package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/srctext"
	"github.com/gosycl/gosycl/spirv"
)

// Recipe is a source with its options, as the user gave them.
type Recipe struct {
	Language backend.Language
	Code     string
	Flags    []string
	Headers  map[string]string
	// Constants are SPIR-V specialisation constants by ID.
	Constants map[uint32][]byte
}

// Build makes a program. If ctx ends first, the driver finishes in the background and its result is dropped.
func (d *Device) Build(ctx context.Context, r *Recipe) (*Program, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	source, kernels, err := d.prepare(r)
	if err != nil {
		return nil, err
	}
	type result struct {
		program *Program
		err     error
	}
	results := make(chan result)
	d.Context.Retain()
	go func() {
		program, err := d.Context.build(source, kernels)
		d.Context.Drop()
		select {
		case results <- result{program, err}:
		case <-ctx.Done():
			if err == nil {
				program.Drop()
			}
		}
	}()
	select {
	case built := <-results:
		return built.program, built.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// prepare checks a recipe and turns it into what a back end takes, with the kernels if the code tells them.
func (d *Device) prepare(r *Recipe) (source backend.Source, kernels []abi.Kernel, err error) {
	source.Language = r.Language
	if source.Flags, err = splitFlags(r.Flags); err != nil {
		return source, nil, err
	}
	if r.Language == backend.SPIRV {
		if len(r.Headers) > 0 {
			return source, nil, errors.New("SPIR-V takes no headers")
		}
		if !d.Context.Info.SPIRV {
			return source, nil, fmt.Errorf("%s does not take SPIR-V: %w", d.Context.Info.Name, errors.ErrUnsupported)
		}
		module, err := spirv.Parse([]byte(r.Code))
		if err != nil {
			return source, nil, err
		}
		source.Code, err = module.Specialize(r.Constants)
		return source, module.Kernels, err
	}

	if len(r.Constants) > 0 {
		return source, nil, errors.New("OpenCL C has no specialisation constants; define a macro with Flags")
	}
	text, err := srctext.Clean("the source", r.Code)
	if err != nil {
		return source, nil, err
	}
	headers, err := srctext.Headers(r.Headers)
	source.Code, source.Headers = []byte(text), make(map[string]string, len(headers))
	for _, h := range headers {
		source.Headers[h.Name] = h.Text
	}
	return source, nil, err
}

func (c *Context) build(source backend.Source, kernels []abi.Kernel) (*Program, error) {
	native, err := c.native.Build(source)
	if err != nil {
		return nil, err
	}
	if kernels == nil {
		if kernels, err = c.native.(backend.Compiler).Signatures(native); err != nil {
			own.Log(native.Close())
			return nil, err
		}
	}
	return c.newProgram(native, kernels), nil
}
