// Command launch times Queue.Launch with three arguments beside the same loop in C, on every OpenCL device.
// It needs gcc where it runs, and no OpenCL headers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"testing"
	"time"

	"github.com/gosycl/gosycl/bench/internal/measure"
	"github.com/gosycl/gosycl/bench/internal/table"
	"github.com/gosycl/gosycl/sycl"
)

const source = `kernel void advance(global const uint *from, global uint *to, uint step) {
	to[get_global_id(0)] = from[get_global_id(0)] + step;
}`

// items is small, so that the launch is timed and not the kernel. batch launches are queued before each wait.
const items, batch = 64, 1000

// mode is a way to launch, numbered as in c/loop.c.
type mode int

const (
	unchanged mode = iota
	setOnce
	changing
	roundTrip
)

var modeNames = []string{"unchanged arguments", "unchanged, set once in C", "changing arguments", "launch and wait"}

func main() {
	log.SetFlags(0)
	budget := flag.Duration("time", 300*time.Millisecond, "time for each figure")
	flag.Parse()
	if err := run(context.Background(), *budget); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, budget time.Duration) error {
	devices, err := sycl.Devices("opencl:*")
	if err != nil {
		return err
	}
	c, err := loadNative()
	if err != nil {
		return err
	}
	defer c.Close()
	t := table.New("Device", "Loop", "gosycl, µs", "C, µs", "gosycl / C", "Allocations")
	for _, info := range devices {
		if err := compare(ctx, t, c, info, budget); err != nil {
			return fmt.Errorf("%s: %w", info.ID, err)
		}
	}
	fmt.Printf("%v\nFigures are for one launch. Except in the last loop, %d are queued and then waited for.\n", t, batch)
	return nil
}

func compare(ctx context.Context, t *table.Table, c *native, info sycl.DeviceInfo, budget time.Duration) (err error) {
	dev, err := sycl.Open(info.ID)
	if err != nil {
		return err
	}
	defer dev.Close()
	q, err := dev.NewQueue()
	if err != nil {
		return err
	}
	defer q.Close()
	program, err := dev.Build(ctx, sycl.OpenCLC(source))
	if err != nil {
		return err
	}
	defer program.Close()
	k, err := program.Kernel("advance")
	if err != nil {
		return err
	}
	defer k.Close()
	var buffers [2]*sycl.Buffer[uint32]
	for i := range buffers {
		if buffers[i], err = sycl.Alloc[uint32](dev, items); err != nil {
			return err
		}
		defer buffers[i].Close()
	}
	if err := c.Use(info, source, items); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Finish()) }()

	ours := func(m mode, calls int) error {
		for i := range calls {
			turn := 0
			if m == changing {
				turn = i & 1
			}
			if err := q.Launch(k, sycl.Range(items), buffers[turn], buffers[1-turn], uint32(1+turn)); err != nil {
				return err
			}
			if m == roundTrip {
				if err := q.Wait(ctx); err != nil {
					return err
				}
			}
		}
		if m == roundTrip {
			return nil
		}
		return q.Wait(ctx)
	}

	// Both sides must do the same work.
	if err := errors.Join(ours(changing, 10), c.repeat(changing, 10)); err != nil {
		return err
	}
	got, ourErr := sycl.Download(ctx, q, buffers[0])
	want, theirErr := c.values()
	if err := errors.Join(ourErr, theirErr); err != nil {
		return err
	}
	if !slices.Equal(got, want) || got[0] == 0 {
		return fmt.Errorf("gosycl computed %v, and C %v", got, want)
	}

	for m := unchanged; m <= roundTrip; m++ {
		batches := func(repeat func(mode, int) error) measure.Loop {
			return measure.Timed(func(n int) (err error) {
				for ; n > 0 && err == nil; n-- {
					err = repeat(m, batch)
				}
				return err
			})
		}
		seconds, err := measure.Best(budget, batches(ours), batches(c.repeat))
		if err != nil {
			return err
		}
		allocations := testing.AllocsPerRun(1, func() { err = ours(m, batch) }) / batch
		if err != nil {
			return err
		}
		t.Add(fmt.Sprintf("%s (%s)", info.Name, info.Platform), modeNames[m], fmt.Sprintf("%.2f", seconds[0]*1e6/batch),
			fmt.Sprintf("%.2f", seconds[1]*1e6/batch), fmt.Sprintf("%.2f", seconds[0]/seconds[1]), fmt.Sprintf("%.2f", allocations))
	}
	return nil
}
