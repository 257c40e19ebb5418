package core

import (
	"fmt"
	"math"

	"github.com/gosycl/gosycl/internal/backend"
)

// Sides are the sizes of up to three dimensions as a user gave them. Count may be out of range.
type Sides struct {
	Count int
	Size  [3]int
}

// SidesOf pads sizes with ones.
func SidesOf(sizes []int) Sides {
	s := Sides{len(sizes), [3]int{1, 1, 1}}
	for i := range min(len(sizes), len(s.Size)) {
		s.Size[i] = sizes[i]
	}
	return s
}

// Range is an index space that has not been checked. Local is zero where none was given.
type Range struct{ Global, Local Sides }

// Sealed hides a Range from users. sycl.NDRange is defined as one.
type Sealed struct{ r Range }

// Range returns what s holds.
func (s *Sealed) Range() *Range { return &s.r }

func (k *Kernel) checkRange(r *Range) (backend.Range, error) {
	checked := backend.Range{Dims: r.Global.Count, Global: r.Global.Size, Local: r.Local.Size}
	if checked.Dims < 1 || checked.Dims > 3 {
		return checked, k.errorf("a range has 1 to 3 dimensions, got %d", checked.Dims)
	}
	// In floating point, the product cannot overflow.
	g := checked.Global
	if g[0]|g[1]|g[2] < 0 || float64(g[0])*float64(g[1])*float64(g[2]) >= math.MaxInt {
		return checked, k.errorf("the range %v is negative or too large", sidesText(g, checked.Dims))
	}
	required := k.limits.RequiredGroup
	switch {
	case r.Local == Sides{} && required[0] == 0:
		return checked, nil
	case r.Local == Sides{}:
		checked.Local = required
	case r.Local.Count != checked.Dims:
		return checked, k.errorf("the range has %d dimensions and its local size %d", checked.Dims, r.Local.Count)
	case required[0] != 0 && required != checked.Local:
		return checked, k.errorf("requires the local size %v, got %v", required, checked.Local)
	}
	items := 1
	for i, side := range checked.Local {
		if limit := k.context.Info.MaxGroupSides[i]; side < 1 || side > limit {
			return checked, k.errorf("the local size in dimension %d is %d; the device takes 1 to %d", i, side, limit)
		}
		if g[i]%side != 0 {
			return checked, k.errorf("the local size %d does not divide the range %d in dimension %d", side, g[i], i)
		}
		items *= side
	}
	if items > k.limits.MaxGroupSize && required[0] == 0 {
		return checked, k.errorf("a group of %d work-items is above the limit of %d", items, k.limits.MaxGroupSize)
	}
	return checked, nil
}

func sidesText(sides [3]int, dims int) string { return fmt.Sprint(sides[:dims]) }
