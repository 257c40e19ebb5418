package opencl

import (
	"errors"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ocl"
)

type kernel struct {
	*clContext
	handle ocl.Kernel
	symbol string
	limits backend.KernelLimits
}

func (p *program) NewKernel(symbol string) (backend.Kernel, error) {
	k, err := p.newKernel(symbol)
	if err != nil {
		return nil, conditions.Name(err)
	}
	return k, nil
}

func (p *program) newKernel(symbol string) (*kernel, error) {
	name, err := cgo.CString(symbol)
	if err != nil {
		return nil, err
	}
	handle, err := p.api.CreateKernel(p.handle, name)
	if err != nil {
		return nil, err
	}
	k := &kernel{clContext: p.clContext, handle: handle, symbol: symbol}
	query := ocl.For(p.api.GetKernelWorkGroupInfo, p.id)
	var errs [3]error
	k.limits.MaxGroupSize, errs[0] = ocl.Info[int](query, handle, ocl.KernelWorkGroupSize)
	k.limits.RequiredGroup, errs[1] = ocl.Info[[3]int](query, handle, ocl.KernelCompileWorkGroupSize)
	k.limits.LocalBytes, errs[2] = ocl.Info[int](query, handle, ocl.KernelLocalMemSize)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, errors.Join(err, k.Close())
	}
	return k, nil
}

func (k *kernel) Limits() backend.KernelLimits { return k.limits }

func (k *kernel) set(index, size int, value unsafe.Pointer) error {
	return conditions.Name(k.api.SetKernelArg(k.handle, uint32(index), uintptr(size), value))
}

func (k *kernel) SetValue(index int, value []byte) error {
	return k.set(index, len(value), unsafe.Pointer(&value[0]))
}

func (k *kernel) SetLocal(index, size int) error { return k.set(index, size, nil) }

func (k *kernel) SetMemory(index int, arg backend.Memory) error {
	const handleSize = int(unsafe.Sizeof(ocl.Mem(0)))
	switch m, _ := arg.(*memory); {
	case m == nil:
		return k.set(index, handleSize, nil)
	case m.buffer == 0:
		return conditions.Name(k.usm.SetKernelArgMemPointerINTEL(k.handle, uint32(index), m.pointer))
	default:
		return k.set(index, handleSize, unsafe.Pointer(&m.buffer))
	}
}

func (k *kernel) Close() error { return conditions.Name(k.api.ReleaseKernel(k.handle)) }
