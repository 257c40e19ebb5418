// Command everyday times the kernels of package algo beside the device's own copy, and a chain of maps fused
// beside unfused. It checks each result, and needs nothing but a driver where it runs.
//
// To try other geometries than the built-in ones, give lists. Each combination is timed:
//
//	everyday -device opencl:gpu -only map,sum -group 128,256,512 -unroll 1,2,4,8 -tiles 1,4,8,16
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosycl/gosycl/bench/internal/measure"
	"github.com/gosycl/gosycl/bench/internal/table"
	"github.com/gosycl/gosycl/internal/kernelgen"
	"github.com/gosycl/gosycl/sycl"
)

var (
	selector = flag.String("device", "", "the devices to time, as a selector (default all)")
	size     = flag.Int("mb", 256, "MiB in each buffer")
	budget   = flag.Duration("time", 300*time.Millisecond, "time for each figure")
	only     = flag.String("only", "", "some of map, saxpy, sum, max, argmax, scan and chain, with commas (default all)")

	groups  = numbers("group", "work-items in a group")
	vectors = numbers("vector", "bytes in a vector")
	unrolls = numbers("unroll", "vectors that a work-item has in flight")
	tiles   = numbers("tiles", "tiles for a group")
)

func numbers(name, usage string) *[]int {
	list := new([]int)
	flag.Func(name, usage+": powers of two to try, with commas", func(text string) error {
		for field := range strings.SplitSeq(text, ",") {
			n, err := strconv.Atoi(field)
			if err != nil {
				return err
			}
			*list = append(*list, n)
		}
		return nil
	})
	return list
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *size < 1 {
		log.Fatal("-mb must be at least 1")
	}
	devices, err := sycl.Devices(*selector)
	if err != nil {
		log.Fatal(err)
	}
	for _, info := range devices {
		if err := run(context.Background(), info); err != nil {
			log.Fatalf("%s: %v", info.ID, err)
		}
	}
	fmt.Printf("GB/s counts the bytes that a job must read and write, for the copy too. Calls that return nothing are queued\n"+
		"back to back. Geometry is group/vector/unroll/tiles. Buffers hold %d MiB of float32.\n", *size)
}

func run(ctx context.Context, info sycl.DeviceInfo) (err error) {
	b, err := newBench(ctx, info.ID, *size<<20/4)
	defer func() { err = errors.Join(err, b.close()) }()
	if err != nil {
		return err
	}
	kernelgen.Override(nil)
	jobs := b.jobs(kernelgen.For(info.Type, info.MaxGroupSize))
	if names := strings.Split(*only, ","); *only != "" {
		jobs = slices.DeleteFunc(jobs, func(j job) bool { return !slices.Contains(names, j.family) })
	}
	if len(jobs) == 0 {
		return fmt.Errorf("-only %s names no job", *only)
	}
	t := table.New("Job", "Geometry", "µs", "GB/s", "Copy, GB/s", "Share of copy", "Unfused / fused")
	for _, j := range jobs {
		for _, g := range sweep(j.geometry, info.MaxGroupSize) {
			kernelgen.Override(&kernelgen.Geometries{Map: g, Reduce: g, Scan: g})
			cells, err := b.time(j)
			if err != nil { // the other rows are still worth having
				log.Printf("%s, %v: %v", j.name, g, err)
				cells, b.failed = []string{"failed", "", "", "", ""}, true
			}
			t.Add(append([]string{j.name, fmt.Sprintf("%d/%d/%d/%d", g.GroupSize, g.VectorBytes, g.Unroll, g.Tiles)}, cells...)...)
		}
	}
	fmt.Printf("%s (%s)\n\n%v\n", info.Name, info.ID, t)
	if b.failed {
		return errors.New("some jobs failed")
	}
	return nil
}

// sweep returns each combination of the flags' values, with those of base where a flag has none.
func sweep(base kernelgen.Geometry, maxGroup int) []kernelgen.Geometry {
	all := []kernelgen.Geometry{base}
	vary := func(values []int, set func(*kernelgen.Geometry, int)) {
		if len(values) == 0 {
			return
		}
		var next []kernelgen.Geometry
		for _, g := range all {
			for _, value := range values {
				set(&g, value)
				next = append(next, g)
			}
		}
		all = next
	}
	vary(*groups, func(g *kernelgen.Geometry, n int) { g.GroupSize = n })
	vary(*vectors, func(g *kernelgen.Geometry, n int) { g.VectorBytes = n })
	vary(*unrolls, func(g *kernelgen.Geometry, n int) { g.Unroll = n })
	vary(*tiles, func(g *kernelgen.Geometry, n int) { g.Tiles = n })
	return slices.DeleteFunc(all, func(g kernelgen.Geometry) bool {
		err := g.Check()
		if g.GroupSize > maxGroup {
			err = fmt.Errorf("the geometry %v is above the device's %d work-items", g, maxGroup)
		}
		if err != nil {
			log.Print("skipped: ", err)
		}
		return err != nil
	})
}

// time checks a job, then times it in turn with the copy. It returns the cells after the geometry.
func (b *bench) time(j job) ([]string, error) {
	calls, done, err := j.prepare()
	if err != nil {
		return nil, err
	}
	defer done()
	loops := []measure.Loop{b.loop(b.copy)}
	for _, call := range calls {
		loops = append(loops, b.loop(call))
	}
	seconds, err := measure.Best(*budget, loops...)
	if err != nil {
		return nil, err
	}
	bytes := float64(4 * b.x.Len())
	copying, rate, gain := 2*bytes/seconds[0], float64(j.passes)*bytes/seconds[1], ""
	if len(calls) > 1 {
		gain = fmt.Sprintf("%.2f", seconds[2]/seconds[1])
	}
	return []string{
		fmt.Sprintf("%.1f", seconds[1]*1e6), fmt.Sprintf("%.1f", rate/1e9), fmt.Sprintf("%.1f", copying/1e9), fmt.Sprintf("%.0f%%", 100*rate/copying), gain,
	}, nil
}

func (b *bench) loop(call func() error) measure.Loop {
	return measure.Timed(func(calls int) error {
		for range calls {
			if err := call(); err != nil {
				return err
			}
		}
		return b.q.Wait(b.ctx)
	})
}
