package levelzero

import (
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ze"
)

type kernel struct {
	*device
	handle ze.Kernel
	limits backend.KernelLimits
	// group is the group size that the driver holds, and suggested is its choice for suggestedFor.
	group, suggested, suggestedFor [3]uint32
}

func (p *program) NewKernel(symbol string) (backend.Kernel, error) {
	name, err := cgo.CString(symbol)
	if err != nil {
		return nil, err
	}
	k := &kernel{device: p.device}
	if err := p.api.KernelCreate(p.module, &ze.KernelDesc{Stype: ze.StructureTypeKernelDesc, PKernelName: name}, &k.handle); err != nil {
		return nil, conditions.Name(err)
	}
	properties := ze.KernelProperties{Stype: ze.StructureTypeKernelProperties}
	if err := p.api.KernelGetProperties(k.handle, &properties); err != nil {
		return nil, errors.Join(conditions.Name(err), k.Close())
	}
	k.limits = backend.KernelLimits{
		MaxGroupSize:  p.info.MaxGroupSize,
		RequiredGroup: [3]int{int(properties.RequiredGroupSizeX), int(properties.RequiredGroupSizeY), int(properties.RequiredGroupSizeZ)},
		LocalBytes:    int(properties.LocalMemSize),
	}
	// A kernel that needs many registers has fewer threads to a group than the device has.
	if most := int(properties.MaxNumSubgroups * properties.MaxSubgroupSize); most != 0 {
		k.limits.MaxGroupSize = min(k.limits.MaxGroupSize, most)
	}
	return k, nil
}

func (k *kernel) Limits() backend.KernelLimits { return k.limits }

func (k *kernel) set(index, size int, value unsafe.Pointer) error {
	return conditions.Name(k.api.KernelSetArgumentValue(k.handle, uint32(index), uintptr(size), value))
}

func (k *kernel) SetValue(index int, value []byte) error {
	return k.set(index, len(value), unsafe.Pointer(&value[0]))
}

func (k *kernel) SetLocal(index, size int) error { return k.set(index, size, nil) }

func (k *kernel) SetMemory(index int, arg backend.Memory) error {
	var value unsafe.Pointer
	if m, ok := arg.(*memory); ok {
		value = unsafe.Pointer(&m.pointer)
	}
	return k.set(index, int(unsafe.Sizeof(value)), value)
}

// shape gives the kernel the group size of a launch and returns the number of groups. A launch of the same
// shape as the one before costs no call.
func (k *kernel) shape(r backend.Range) (ze.GroupCount, error) {
	var global, group [3]uint32
	for i, side := range r.Global {
		// Level Zero and Intel's kernels hold a dimension in 32 bits.
		if int64(side) > math.MaxUint32 {
			return ze.GroupCount{}, fmt.Errorf("dimension %d has %d work-items, and Level Zero takes fewer than 2^32: %w", i, side, errors.ErrUnsupported)
		}
		global[i], group[i] = uint32(side), uint32(r.Local[i])
	}
	if group[0] == 0 {
		if err := k.suggest(global); err != nil {
			return ze.GroupCount{}, err
		}
		group = k.suggested
	}
	for i := range global {
		if global[i] /= group[i]; int(global[i]) > k.maxGroups[i] {
			return ze.GroupCount{}, fmt.Errorf("dimension %d has %d groups, and the device takes %d: %w", i, global[i], k.maxGroups[i], errors.ErrUnsupported)
		}
	}
	if group != k.group {
		k.group = [3]uint32{} // a call that fails may still change it
		if err := k.api.KernelSetGroupSize(k.handle, group[0], group[1], group[2]); err != nil {
			return ze.GroupCount{}, conditions.Name(err)
		}
		k.group = group
	}
	return ze.GroupCount{GroupCountX: global[0], GroupCountY: global[1], GroupCountZ: global[2]}, nil
}

func (k *kernel) suggest(global [3]uint32) error {
	if global == k.suggestedFor {
		return nil
	}
	k.suggestedFor = [3]uint32{}
	s := &k.suggested
	if err := k.api.KernelSuggestGroupSize(k.handle, global[0], global[1], global[2], &s[0], &s[1], &s[2]); err != nil {
		return conditions.Name(err)
	}
	// There are no partial groups: with a size that does not divide the range, work-items would be left out.
	for i := range s {
		s[i] = max(s[i], 1)
		for global[i]%s[i] != 0 {
			s[i]--
		}
	}
	k.suggestedFor = global
	return nil
}

func (k *kernel) Close() error { return released(k.api.KernelDestroy(k.handle)) }
