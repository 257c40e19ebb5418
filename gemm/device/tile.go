package device

import (
	"embed"
	"fmt"
	"strings"

	"github.com/gosycl/gosycl/sycl"
)

//go:embed kernels
var kernelFiles embed.FS

// family is a way to multiply, and names its file in kernels/.
type family string

const (
	localFamily    family = "local"
	subGroupFamily family = "subgroup"
	vectorFamily   family = "vector"
	// reduceFamily only adds up the parts of a product.
	reduceFamily family = "reduce"
)

// lanes is the width of a sub-group, and of the vector family's vectors.
const lanes = 16

// driverLocalBytes is left to the driver. NVIDIA's 580 takes 16 bytes of each group's local memory.
const driverLocalBytes = 64

// tile holds the parameters of a kernel. All sizes are powers of two.
type tile struct {
	Family family
	// A group computes M×N results, K terms at a step, and a work-item holds ItemM×ItemN of them in registers.
	M, N, K, ItemM, ItemN int
	// Slices is the number of work-items that share each sum.
	Slices int
	// Registers caps those of a work-item, unless it is 0. Only NVIDIA's compiler can be told.
	Registers int
	// Peel gives the final step code of its own, which takes a branch out of the loop.
	Peel bool
}

func (t tile) String() string {
	text := fmt.Sprintf("%s %dx%dx%d by %dx%d", t.Family, t.M, t.N, t.K, t.ItemM, t.ItemN)
	if t.Slices > 1 {
		text += fmt.Sprintf(", %d slices", t.Slices)
	}
	if t.Registers > 0 {
		text += fmt.Sprintf(", %d registers", t.Registers)
	}
	if t.Peel {
		text += ", peeled"
	}
	return text
}

// items returns the size of a group.
func (t tile) items() int {
	if t.Family == vectorFamily {
		return 1
	}
	return t.M / t.ItemM * (t.N / t.ItemN) * t.Slices
}

// localFloats is room for two steps of both operands, or for one row of results from each work-item.
func (t tile) localFloats() int {
	if t.Family != localFamily {
		return 0
	}
	return max(2*t.K*(t.M+4+t.N+4), t.items()*t.ItemN)
}

// fits reports whether the kernel is right with these parameters, and within the device's limits.
func (t tile) fits(info *sycl.DeviceInfo) bool {
	for _, size := range []int{t.M, t.N, t.K, t.ItemM, t.ItemN, t.Slices} {
		if size < 1 || size > 256 || size&(size-1) != 0 {
			return false
		}
	}
	if t.ItemM > min(t.M, 16) || t.ItemN > min(t.N, 32) || t.Registers != 0 && (!isNVIDIA(info) || t.Registers < 32 || t.Registers > 255) ||
		t.items() > min(info.MaxGroupSize, info.MaxGroupSides[0], maxItems) || t.localFloats() > 0 && 4*t.localFloats()+driverLocalBytes > info.LocalMemory {
		return false
	}
	switch t.Family {
	case localFamily:
		return min(t.ItemM, t.ItemN) >= 4 && t.ItemM*t.ItemN <= 128 && t.K >= max(8, 2*t.Slices) && t.items() >= 32
	case subGroupFamily:
		return isIntel(info) && t.N >= lanes*t.ItemN && t.K >= 4 && t.K <= 16 && t.Slices == 1
	case vectorFamily:
		return t.N == t.ItemN && t.N >= lanes && t.Slices == 1
	}
	return false
}

func isNVIDIA(info *sycl.DeviceInfo) bool { return strings.HasPrefix(info.Vendor, "NVIDIA") }
func isIntel(info *sycl.DeviceInfo) bool  { return strings.HasPrefix(info.Vendor, "Intel") }

// variant is all that a kernel is compiled for: at most eight to a tile. Sizes, factors and options are arguments.
type variant struct {
	tile
	aAlongK, bAlongK bool
	// aligned has A and B loaded in 16-byte vectors.
	aligned bool
}

func (v variant) source() string {
	var text strings.Builder
	number := map[bool]int{true: 1}
	fmt.Fprintf(&text, "#define BM %d\n#define BN %d\n#define BK %d\n#define TM %d\n#define TN %d\n", v.M, v.N, v.K, v.ItemM, v.ItemN)
	fmt.Fprintf(&text, "#define SLICES %d\n#define ITEMS %d\n#define LOCAL_FLOATS %d\n#define PEEL %d\n", v.Slices, v.items(), v.localFloats(), number[v.Peel])
	fmt.Fprintf(&text, "#define A_ALONG_K %d\n#define B_ALONG_K %d\n#define V %d\n", number[v.aAlongK], number[v.bAlongK], 1+3*number[v.aligned])
	for _, name := range []family{"common", v.Family} {
		file, _ := kernelFiles.ReadFile("kernels/" + string(name) + ".cl") // each family has its file
		text.Write(file)
	}
	return text.String()
}

func (v variant) buildOptions() []sycl.BuildOption {
	if v.Registers == 0 {
		return nil
	}
	return []sycl.BuildOption{sycl.Flags(fmt.Sprintf("-cl-nv-maxrregcount=%d", v.Registers))}
}
