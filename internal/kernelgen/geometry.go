package kernelgen

import (
	"fmt"
	"math/bits"
	"sync/atomic"
)

// VectorAlignment is the most bytes that one access moves, and so the alignment that every vector is content with.
const VectorAlignment = 64

// Geometry is how a kernel divides its elements. A work-group takes a block of Tiles tiles, one after the
// other. In a tile each work-item has Unroll vectors, whose loads are in flight together. All are powers of two.
//
// Nothing depends on the number of compute units, so neither does the order of a sum.
type Geometry struct {
	GroupSize int
	// VectorBytes is for a kernel's widest type. A vector has from 1 to 16 lanes.
	VectorBytes int
	Unroll      int
	Tiles       int
}

// Geometries are those of one type of device.
type Geometries struct{ Map, Reduce, Scan Geometry }

// table is by device type. bench/everyday tries other values.
//
// On a GPU, neighbouring work-items make neighbouring 128-bit accesses. On a CPU a work-group is a loop on one
// core over contiguous memory. A map leaves that loop to the driver, whose vectoriser then covers the user's
// scalar expression and the functions in it. The others have one work-item, and vector types.
var table = map[string]Geometries{
	"gpu": {Map: Geometry{256, 16, 2, 1}, Reduce: Geometry{256, 16, 4, 8}, Scan: Geometry{256, 16, 2, 8}},
	"cpu": {Map: Geometry{4096, 1, 1, 1}, Reduce: Geometry{1, 64, 8, 64}, Scan: Geometry{1, 64, 2, 256}},
}

var override atomic.Pointer[Geometries]

// Override makes g the geometries of every device, for tests and benchmarks. Nil brings back the table.
func Override(g *Geometries) { override.Store(g) }

// For returns the geometries for a type of device whose work-groups have at most maxGroup items.
func For(deviceType string, maxGroup int) Geometries {
	all, known := table[deviceType]
	if forced := override.Load(); forced != nil {
		all = *forced
	} else if !known {
		all = table["gpu"]
	}
	limit := 1 << (bits.Len(uint(max(1, maxGroup))) - 1)
	for _, g := range [...]*Geometry{&all.Map, &all.Reduce, &all.Scan} {
		g.GroupSize = min(g.GroupSize, limit)
	}
	return all
}

// Check refuses a geometry that the kernels cannot have.
func (g Geometry) Check() error {
	for _, n := range [...]int{g.GroupSize, g.VectorBytes, g.Unroll, g.Tiles} {
		if n < 1 || n&(n-1) != 0 || g.VectorBytes > VectorAlignment {
			return fmt.Errorf("the geometry %v needs powers of two, and vectors of at most %d bytes", g, VectorAlignment)
		}
	}
	if g.block(8) < 2 {
		return fmt.Errorf("the geometry %v has blocks of one element, which reduce nothing", g)
	}
	return nil
}

// AppendKey appends bytes that differ for any two geometries.
func (g Geometry) AppendKey(key []byte) []byte {
	log := func(n int) byte { return byte(bits.Len(uint(n))) }
	return append(key, log(g.GroupSize), log(g.VectorBytes), log(g.Unroll), log(g.Tiles))
}

func (g Geometry) lanes(widest int) int { return min(max(g.VectorBytes/widest, 1), 16) }

func (g Geometry) block(widest int) int { return g.GroupSize * g.lanes(widest) * g.Unroll * g.Tiles }
