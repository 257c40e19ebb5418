package sycl

import (
	"reflect"
	"slices"

	"github.com/gosycl/gosycl/abi"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/own"
)

// Program is code that has been built for a device.
type Program own.Ref[core.Program]

// Kernels returns the names of the program's kernels, sorted.
func (p *Program) Kernels() []string {
	var names []string
	for _, k := range p.ref().Peek().Kernels {
		names = append(names, k.Name)
	}
	return names
}

// Kernel returns a kernel by the name that it has in the source.
func (p *Program) Kernel(name string) (*Kernel, error) {
	program, err := acquire("program", p.ref())
	if err != nil {
		return nil, err
	}
	defer program.Drop()
	k, err := program.Kernel(name)
	if err != nil {
		return nil, err
	}
	return (*Kernel)(own.NewRef(&k.Object, k)), nil
}

// Close releases the program. Its kernels keep working.
func (p *Program) Close() error { return p.ref().Close() }

func (p *Program) ref() *own.Ref[core.Program] { return (*own.Ref[core.Program])(p) }

// Kernel is an entry point of a program. It holds no arguments, so many goroutines can launch it at once.
type Kernel own.Ref[core.Kernel]

// Signature returns the kernel's name and parameters.
func (k *Kernel) Signature() abi.Kernel {
	signature := k.ref().Peek().Signature
	signature.Params = slices.Clone(signature.Params)
	return signature
}

// MaxGroupSize returns the most work-items that a work-group of this kernel can have.
func (k *Kernel) MaxGroupSize() int { return k.ref().Peek().MaxGroupSize() }

// Close releases the kernel. Launches that are queued still run.
func (k *Kernel) Close() error { return k.ref().Close() }

func (k *Kernel) ref() *own.Ref[core.Kernel] { return (*own.Ref[core.Kernel])(k) }

// LocalMemory is the argument for a kernel's local pointer.
type LocalMemory = core.Local

// Local asks for n elements of local memory for each work-group.
func Local[T any](n int) LocalMemory {
	return LocalMemory{Elements: n, ElementSize: int(reflect.TypeFor[T]().Size())}
}
