// Command cache times Device.Build from memory, and from disk in a new process beside DPC++'s persistent cache.
// It needs icpx and the Intel CPU device.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gosycl/gosycl/bench/internal/coldstart"
	"github.com/gosycl/gosycl/bench/internal/dpcpp"
	"github.com/gosycl/gosycl/bench/internal/measure"
	"github.com/gosycl/gosycl/bench/internal/table"
	"github.com/gosycl/gosycl/sycl"
)

const openCLC = `kernel void saxpy(global const float *x, global float *y, float a) {
	y[get_global_id(0)] += a * x[get_global_id(0)];
}`

var (
	rounds = flag.Int("rounds", 15, "processes for each figure from disk")
	budget = flag.Duration("time", 500*time.Millisecond, "time for each figure from memory")
)

func main() {
	flag.Parse()
	coldstart.Main(func(ctx context.Context, dir string) error {
		cache := filepath.Join(dir, "gosycl")
		if err := os.Setenv("GOSYCL_CACHE_DIR", cache); err != nil {
			return err
		}
		if err := fromMemory(ctx); err != nil {
			return err
		}
		return fromDisk(ctx, dir, cache)
	})
}

func fromMemory(ctx context.Context) error {
	dev, err := coldstart.Open()
	if err != nil {
		return err
	}
	defer dev.Close()
	t := table.New("Build and Close, from memory", "µs", "Allocations")
	for _, c := range []struct {
		name   string
		source sycl.Source
		flags  []sycl.BuildOption
	}{
		{"OpenCL C", sycl.OpenCLC(openCLC), nil},
		{"OpenCL C, with flags", sycl.OpenCLC(openCLC), []sycl.BuildOption{sycl.Flags("-DN=4", "-cl-mad-enable")}},
		{"SYCL C++, `<sycl/sycl.hpp>`", sycl.CPP(coldstart.Full), nil},
	} {
		repeat := func(calls int) error {
			for range calls {
				program, err := dev.Build(ctx, c.source, c.flags...)
				if err != nil {
					return err
				}
				program.Close()
			}
			return nil
		}
		if err := repeat(1); err != nil {
			return err
		}
		seconds, err := measure.Best(*budget, measure.Timed(repeat))
		if err != nil {
			return err
		}
		t.Add(c.name, fmt.Sprintf("%.2f", seconds[0]*1e6), fmt.Sprint(testing.AllocsPerRun(100, func() { _ = repeat(1) })))
	}
	fmt.Println(t)
	return nil
}

func fromDisk(ctx context.Context, dir, cache string) error {
	theirs, err := coldstart.Theirs(ctx, dir, dpcpp.Cached(filepath.Join(dir, "dpcpp")))
	if err != nil {
		return err
	}
	seconds, err := coldstart.Medians(ctx, *rounds, theirs, coldstart.Ours(coldstart.Full, cache), coldstart.Ours(coldstart.Lean, cache))
	if err != nil {
		return err
	}
	t := table.New("From disk", "ms", "Times as fast as DPC++")
	for i, name := range []string{"DPC++, `<sycl/sycl.hpp>`", "gosycl, the same source", "gosycl, `<gosycl/kernel.hpp>`"} {
		t.Add(name, fmt.Sprintf("%.1f", seconds[i]*1e3), fmt.Sprintf("%.1f", seconds[0]/seconds[i]))
	}
	fmt.Printf("%v\nMedians of %d new processes, from the source to a kernel that is ready to launch.\n", t, *rounds)
	return nil
}
