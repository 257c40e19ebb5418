package core

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// Program is built code. Its kernels keep it alive.
type Program struct {
	own.Object
	// Kernels are sorted by name.
	Kernels []abi.Kernel
	context *Context
	native  backend.Program
}

func (c *Context) newProgram(native backend.Program, kernels []abi.Kernel) *Program {
	kernels = slices.SortedFunc(slices.Values(kernels), func(a, b abi.Kernel) int { return strings.Compare(a.Name, b.Name) })
	p := &Program{Kernels: kernels, context: c, native: native}
	p.Init(own.Program, &c.Object, native.Close)
	return p
}

func (p *Program) signature(name string) (abi.Kernel, error) {
	if i := slices.IndexFunc(p.Kernels, func(k abi.Kernel) bool { return k.Name == name }); i >= 0 {
		return p.Kernels[i], nil
	}
	names := make([]string, len(p.Kernels))
	for i, k := range p.Kernels {
		names[i] = k.Name
	}
	return abi.Kernel{}, fmt.Errorf("the program has no kernel %q, only %q", name, names)
}

// NewKernel makes a kernel with arguments of its own.
func (p *Program) NewKernel(name string) (*Kernel, error) {
	signature, err := p.signature(name)
	if err != nil {
		return nil, err
	}
	native, err := p.native.NewKernel(signature.Symbol)
	if err != nil {
		return nil, fmt.Errorf("create kernel %s: %w", name, err)
	}
	n := len(signature.Params)
	k := &Kernel{
		Signature: signature, context: p.context, native: native, limits: native.Limits(),
		scratch: make([]Arg, n), set: make([]setArg, n),
	}
	k.Init(own.Kernel, &p.Object, native.Close)
	k.Gate(k.whenUnused)
	return k, nil
}
