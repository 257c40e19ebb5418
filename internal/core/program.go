package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/own"
)

// module is a driver's program. Its kernels keep it alive.
type module struct {
	own.Object
	native backend.Program
}

// Program is a module together with the kernels that are kept for it, which go when it does. If the module held
// them itself, neither could ever be freed.
type Program struct {
	own.Object
	// Description has its kernels sorted by name.
	backend.Description
	builder *Builder
	module  *module
	// size estimates the bytes that the driver holds.
	size int64
	// taken is set once a stateful program has found its one user.
	taken atomic.Bool
}

func (b *Builder) newProgram(native backend.Program, d backend.Description, size int) *Program {
	m := &module{native: native}
	m.Init(own.Program, &b.context.Object, native.Close)
	defer m.Drop()
	d.Kernels = slices.SortedFunc(slices.Values(d.Kernels), func(a, b abi.Kernel) int { return strings.Compare(a.Name, b.Name) })
	p := &Program{Description: d, builder: b, module: m, size: int64(size)}
	p.Init(own.Program, &m.Object, func() error { return b.kernels.forget(p) })
	p.Uncount()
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

// Kernel returns a reference to a kernel. One serves all callers, since a launch locks it.
func (p *Program) Kernel(name string) (*Kernel, error) {
	b := p.builder
	if k := b.kernels.find(p, name); k != nil {
		return k, nil
	}
	signature, err := p.signature(name)
	if err != nil {
		return nil, err
	}
	var native backend.Kernel
	err = b.memory.Retry(context.Background(), func() (err error) {
		native, err = p.module.native.NewKernel(signature.Symbol)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("create kernel %s: %w", name, err)
	}
	n := len(signature.Params)
	k := &Kernel{
		Signature: signature, context: b.context, native: native, limits: native.Limits(),
		scratch: make([]Arg, n), set: make([]setArg, n),
	}
	k.Init(own.Kernel, &p.module.Object, native.Close)
	k.Gate(k.whenUnused)
	b.kernels.keep(p, k)
	return k, nil
}

// kernelCache holds one reference to each kernel that has been asked of a living Program.
type kernelCache struct {
	mu     sync.Mutex
	closed bool
	of     map[*Program]map[string]*Kernel
}

func (c *kernelCache) find(p *Program, name string) *Kernel {
	c.mu.Lock()
	defer c.mu.Unlock()
	k := c.of[p][name]
	if k != nil {
		k.Retain()
	}
	return k
}

// keep leaves out a kernel that another caller has just made too.
func (c *kernelCache) keep(p *Program, k *Kernel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || c.of[p][k.Signature.Name] != nil {
		return
	}
	if c.of == nil {
		c.of = map[*Program]map[string]*Kernel{}
	}
	if c.of[p] == nil {
		c.of[p] = map[string]*Kernel{}
	}
	k.Retain()
	c.of[p][k.Signature.Name] = k
}

func (c *kernelCache) forget(p *Program) error {
	c.mu.Lock()
	kernels := c.of[p]
	delete(c.of, p)
	c.mu.Unlock()
	return releaseKernels(kernels)
}

func (c *kernelCache) clear() {
	c.mu.Lock()
	all := c.of
	c.of = nil
	c.mu.Unlock()
	for _, kernels := range all {
		own.Log(releaseKernels(kernels))
	}
}

func (c *kernelCache) close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.clear()
}

func releaseKernels(kernels map[string]*Kernel) (err error) {
	for _, k := range kernels {
		err = errors.Join(err, k.Release())
	}
	return err
}
