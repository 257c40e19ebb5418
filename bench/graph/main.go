// Command graph times the replay of graphs on every device, beside launching by hand and, on the Intel CPU
// device, beside DPC++'s graphs. It also measures Finalize on large graphs.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/gosycl/gosycl/sycl"
)

const source = `
__kernel void step_on(__global uint *x, uint add) { x[0] = x[0] * 3 + add; }
__kernel void sum(__global const uint *x, __global const uint *y, __global uint *z) { z[0] = x[0] + y[0]; }`

var (
	selector = flag.String("device", "", "a device selector; all devices by default")
	budget   = flag.Duration("time", 600*time.Millisecond, "the time for each figure of a replay")
	between  = flag.Int("wait", 1000, "wait for the queue after runs of this many nodes in all; 1 waits after each run")
	short    = flag.Bool("short", false, "only the smallest graphs, to see that it works")
	only     = flag.String("only", "", "replay or finalize; both by default")
)

// rig is an open device.
type rig struct {
	ctx       context.Context
	device    *sycl.Device
	step, sum *sycl.Kernel
}

func main() {
	flag.Parse()
	if *budget <= 0 || *between < 1 || *only != "" && *only != "replay" && *only != "finalize" {
		log.Fatal("-time and -wait must be positive, and -only is replay or finalize")
	}
	infos, err := sycl.Devices(*selector)
	if err != nil {
		log.Fatal(err)
	}
	for _, info := range infos {
		fmt.Printf("### %s: %s (%s)\n\n", info.ID, info.Name, info.Platform)
		if err := measureDevice(context.Background(), info.ID); err != nil {
			log.Fatal(err)
		}
	}
}

func measureDevice(ctx context.Context, id string) (err error) {
	r := rig{ctx: ctx}
	if r.device, err = sycl.Open(id); err != nil {
		return err
	}
	defer r.device.Close()
	program, err := r.device.Build(ctx, sycl.OpenCLC(source))
	if err != nil {
		return err
	}
	defer program.Close()
	if r.step, err = program.Kernel("step_on"); err != nil {
		return err
	}
	defer r.step.Close()
	if r.sum, err = program.Kernel("sum"); err != nil {
		return err
	}
	defer r.sum.Close()
	if *only != "finalize" {
		err = r.replayTable()
	}
	if err == nil && *only != "replay" {
		err = r.finalizeTable()
	}
	return err
}
