package kernelgen

import (
	"fmt"
	"strings"
)

// MaxOperands keeps the arguments of a kernel within the 1024 bytes that every device takes.
const MaxOperands = 48

// Kernel is the source of one kernel, with what a launch has to know of it. It is never changed.
type Kernel struct {
	Name, Text string
	// Params are the outputs and the inputs. The kernel sets every element of the first Outputs, and reads none.
	Params  []Param
	Outputs int
	// Shifted is set if the buffers may start at any element, and not only at multiples of VectorAlignment.
	Shifted   bool
	GroupSize int
	// block is the elements of a work-group.
	block, minGroups int
	// Map is nil for the other kernels.
	Map *Map
}

// Param is a buffer, or one value.
type Param struct {
	Type   Type
	Scalar bool
	// Indices marks a buffer that is never accessed in vectors, and has no say in their width.
	Indices bool
}

// Groups returns the work-groups that n elements take. A reduction of none still has a result to write.
func (k *Kernel) Groups(n int) int { return max(k.minGroups, (n+k.block-1)/k.block) }

// writer makes the text of a kernel, whose parameters are p0, p1 and so on.
type writer struct {
	strings.Builder
	Kernel
	lanes int
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

// begin writes the macros that all kernels use.
func begin(k Kernel, g Geometry) *writer {
	widest := 1
	for _, p := range k.Params {
		if !p.Scalar && !p.Indices {
			widest = max(widest, p.Type.Size())
		}
	}
	w := &writer{Kernel: k, lanes: g.lanes(widest)}
	w.GroupSize, w.block = g.GroupSize, g.block(widest)
	w.line("#pragma OPENCL FP_CONTRACT OFF")
	w.line("#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif")
	w.line("#define GROUP %d\n#define LANES %d\n#define UNROLL %d\n#define TILES %d", g.GroupSize, w.lanes, g.Unroll, g.Tiles)
	w.line("#define TILE (GROUP * LANES * UNROLL)\n#define BLOCK ((ulong)TILE * TILES)")
	// NVIDIA's compiler makes one wide access only of a pointer to a vector, and never of vload.
	if k.Shifted && w.lanes > 1 {
		w.line("#define LOAD(V, p) vload%[1]d(0, p)\n#define STORE(V, p, v) vstore%[1]d(v, 0, p)", w.lanes)
	} else {
		w.line("#define LOAD(V, p) (*(global const V *)(p))\n#define STORE(V, p, v) (*(global V *)(p) = (v))")
	}
	return w
}

// open writes the kernel's head. After it, each pointer is at its first element.
func (w *writer) open() {
	var params, skips, skipping []string
	for i, p := range w.Params {
		format := "global const %v *p%d"
		if p.Scalar {
			format = "%v p%d"
		} else if i < w.Outputs {
			format = "global %v *p%d"
		}
		params = append(params, fmt.Sprintf(format, p.Type, i))
		if w.Shifted && !p.Scalar {
			skips = append(skips, fmt.Sprintf(", ulong skip%d", i))
			skipping = append(skipping, fmt.Sprintf(" p%[1]d += skip%[1]d;", i))
		}
	}
	w.line("kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))")
	w.line("void %s(%s, ulong n, ulong flag%s) {%s", w.Name, strings.Join(params, ", "), strings.Join(skips, ""), strings.Join(skipping, ""))
}

func (w *writer) close() *Kernel {
	w.line("}")
	k := w.Kernel
	k.Text = w.String()
	return &k
}

// lane returns the expression for one lane of a vector.
func (w *writer) lane(vector string, i int) string {
	if w.lanes == 1 {
		return vector
	}
	return fmt.Sprintf("%s.s%x", vector, i)
}

// list joins what f gives for the numbers below n with commas.
func list(n int, f func(int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = f(i)
	}
	return strings.Join(items, ", ")
}
