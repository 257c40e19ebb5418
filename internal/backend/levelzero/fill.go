package levelzero

import (
	"bytes"
	_ "embed" // for fillCode
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"unsafe"

	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ze"
)

//go:embed fill.spv
var fillCode []byte

// everyByte holds the patterns of one byte, for however long a driver reads them.
var everyByte = func() (all [256]byte) {
	for i := range all {
		all[i] = byte(i)
	}
	return all
}()

// filler fills with patterns longer than a byte. For each such fill, Intel's driver makes an allocation that
// an immediate list keeps: in 22.43 until it is destroyed, later until it is found idle.
type filler struct {
	sync.Mutex
	program backend.Program
	// kernels are by the bytes of an element.
	kernels [backend.MaxFillPattern + 1]backend.Kernel
}

// fill appends a fill to a list.
func (c *zeContext) fill(list ze.CommandList, dst backend.Span, pattern []byte, o order) error {
	if bytes.Count(pattern, pattern[:1]) == len(pattern) {
		return c.api.CommandListAppendMemoryFill(list, address(dst), unsafe.Pointer(&everyByte[pattern[0]]), 1, uintptr(dst.Size), o.signal, o.n, o.waits)
	}
	c.filler.Lock()
	defer c.filler.Unlock()
	element := 1 << bits.TrailingZeros(uint(dst.Offset|dst.Size|backend.MaxFillPattern))
	k, err := c.fillKernel(element)
	if err != nil {
		return err
	}
	const mostGroups = 1 << 16 // beyond them, work-items take several elements each
	to, n, group := address(dst), dst.Size/element, min(256, k.limits.MaxGroupSize)
	groups, err := k.shape(backend.Range{
		Dims: 1, Global: [3]int{group * min((n+group-1)/group, mostGroups, c.maxGroups[0]), 1, 1}, Local: [3]int{group, 1, 1},
	})
	if err := errors.Join(err, k.set(0, 8, unsafe.Pointer(&to)), k.set(1, 8, unsafe.Pointer(&n)),
		k.SetValue(2, bytes.Repeat(pattern, backend.MaxFillPattern/len(pattern)))); err != nil {
		return err
	}
	return c.api.CommandListAppendLaunchKernel(list, k.handle, &groups, o.signal, o.n, o.waits)
}

func (c *zeContext) fillKernel(element int) (_ *kernel, err error) {
	f := &c.filler
	if f.program == nil {
		if f.program, err = c.buildFill(); err != nil {
			return nil, fmt.Errorf("build the fill kernels: %w", err)
		}
	}
	if f.kernels[element] == nil {
		if f.kernels[element], err = f.program.NewKernel(fmt.Sprint("fill", element)); err != nil {
			return nil, err
		}
	}
	return f.kernels[element].(*kernel), nil
}

// buildFill compiles once for a device, however often it is opened.
func (c *zeContext) buildFill() (backend.Program, error) {
	binary := &c.fillBinary
	binary.Lock()
	defer binary.Unlock()
	if binary.code != nil {
		return c.Build(backend.Source{Language: backend.Native, Code: binary.code})
	}
	p, err := c.Build(backend.Source{Language: backend.SPIRV, Code: fillCode})
	if err == nil {
		binary.code, _ = p.Binary() // without it, the next context compiles too
	}
	return p, err
}

func (f *filler) close() (err error) {
	for _, k := range f.kernels {
		if k != nil {
			err = errors.Join(err, k.Close())
		}
	}
	if f.program != nil {
		err = errors.Join(err, f.program.Close())
	}
	return err
}
