package sycl

import "github.com/gosycl/gosycl/internal/core"

// NDRange is the index space of a launch.
type NDRange core.Sealed

// Range returns an index space of one to three dimensions. The first varies fastest: it is get_global_id(0)
// in OpenCL C, and the last dimension of a sycl::nd_item. A launch over an empty range does nothing.
func Range(sizes ...int) (r NDRange) {
	r.sides().Global = core.SidesOf(sizes)
	return r
}

// Local sets the size of a work-group, which must divide the range in each dimension. Without it the size
// is the one that the kernel requires, or else the driver's choice.
func (r NDRange) Local(sizes ...int) NDRange {
	r.sides().Local = core.SidesOf(sizes)
	return r
}

func (r *NDRange) sides() *core.Range { return (*core.Sealed)(r).Range() }
