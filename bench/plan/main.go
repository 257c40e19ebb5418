// Command plan prints the bytes that the graph planner needs on common allocation patterns, beside DPC++'s
// exact-size rule and the lower bound. It needs no device, and its output depends on its flags alone.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/gosycl/gosycl/bench/internal/pattern"
	"github.com/gosycl/gosycl/graph/plan"
)

const legend = `
Each row is %d programs with random dimensions. Megabytes are means; a ratio is the mean and, in brackets, the worst.
In order, the bound is the peak of live bytes. As dataflow, branches may run together, and the bound is the
heaviest set of buffers that can be live at once. The exact-size rule is simulated, at the same alignment.
`

func main() {
	first := flag.Uint64("seed", 1000, "the first seed")
	count := flag.Uint64("programs", 20, "programs of each kind")
	alignment := flag.Int64("alignment", 128, "the device's alignment in bytes")
	flag.Parse()
	if *count < 1 || *alignment < 1 {
		log.Fatal("-programs and -alignment must be at least 1")
	}

	fmt.Println("| Pattern | Edges | Planned, MB | Exact-size rule, MB | Bound, MB | Planned / bound | Planned / exact-size |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|")
	for _, f := range pattern.Families() {
		var inOrder, dataflow row
		for i := range *count {
			program := f.New(*first + i)
			inOrder.add(program.InOrder(), *alignment)
			if !f.Mixed {
				dataflow.add(program.Dataflow(), *alignment)
			}
		}
		fmt.Printf("| %s | in order | %s |\n", f.Name, inOrder)
		if !f.Mixed {
			fmt.Printf("| %s | dataflow | %s |\n", f.Name, dataflow)
		}
	}
	fmt.Printf(legend, *count)
}

type row struct{ planned, exact, bound, toBound, toExact series }

func (r *row) add(g plan.Graph, alignment int64) {
	p, err := plan.New(g, plan.Limits{Alignment: alignment})
	if err != nil {
		log.Fatal(err)
	}
	exact, bound := pattern.Yardsticks(g, alignment)
	r.planned.add(float64(p.Bytes) / 1e6)
	r.exact.add(float64(exact) / 1e6)
	r.bound.add(float64(bound) / 1e6)
	r.toBound.add(float64(p.Bytes) / float64(bound))
	r.toExact.add(float64(p.Bytes) / float64(exact))
}

func (r row) String() string {
	return fmt.Sprintf("%.1f | %.1f | %.1f | %.3f (%.3f) | %.3f (%.3f)", r.planned.mean(), r.exact.mean(), r.bound.mean(),
		r.toBound.mean(), r.toBound.worst, r.toExact.mean(), r.toExact.worst)
}

type series struct{ sum, count, worst float64 }

func (s *series) add(x float64) { *s = series{s.sum + x, s.count + 1, max(s.worst, x)} }
func (s series) mean() float64  { return s.sum / s.count }
