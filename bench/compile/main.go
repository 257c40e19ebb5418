// Command compile times a cold build of a SYCL kernel beside DPC++'s kernel_compiler, each in a new process.
// It needs icpx and the Intel CPU device.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/gosycl/gosycl/bench/internal/coldstart"
	"github.com/gosycl/gosycl/bench/internal/table"
)

var rounds = flag.Int("rounds", 5, "processes for each figure")

func main() {
	flag.Parse()
	coldstart.Main(run)
}

func run(ctx context.Context, dir string) error {
	theirs, err := coldstart.Theirs(ctx, dir, nil)
	if err != nil {
		return err
	}
	// An empty cache, so that the time includes filling it, as a user's first build does.
	ours := func(source string) coldstart.Trial {
		return func(ctx context.Context) (float64, error) {
			cache, err := os.MkdirTemp(dir, "cache-")
			if err != nil {
				return 0, err
			}
			return coldstart.Ours(source, cache)(ctx)
		}
	}
	seconds, err := coldstart.Medians(ctx, *rounds, theirs, ours(coldstart.Full), ours(coldstart.Lean))
	if err != nil {
		return err
	}
	t := table.New("Cold build", "ms", "Time / DPC++'s")
	for i, name := range []string{"DPC++, `<sycl/sycl.hpp>`", "gosycl, the same source", "gosycl, `<gosycl/kernel.hpp>`"} {
		t.Add(name, fmt.Sprintf("%.0f", seconds[i]*1e3), fmt.Sprintf("%.2f", seconds[i]/seconds[0]))
	}
	fmt.Printf("%v\nMedians of %d new processes, from the source to a kernel that is ready to launch.\n", t, *rounds)
	return nil
}
