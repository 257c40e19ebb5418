// Command memory times allocations and transfers beside the plain calls in C, on every OpenCL device. It needs gcc
// where it runs, and no OpenCL headers.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/gosycl/gosycl/bench/internal/clpeer"
	"github.com/gosycl/gosycl/bench/internal/measure"
	"github.com/gosycl/gosycl/bench/internal/table"
	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/sycl"
)

//go:embed c/plain.c
var plainSource string

const source = `kernel void count(global uint *x) { x[get_global_id(0)] += 1; }`

var (
	budget  = flag.Duration("time", 200*time.Millisecond, "time for each figure")
	largest = flag.Int("bytes", 256<<20, "the largest transfer")
)

// plain is the C side.
type plain struct {
	*clpeer.Peer
	cycle, write, read cgo.Func
}

// bench is both sides on one device.
type bench struct {
	c     *plain
	dev   *sycl.Device
	queue *sycl.Queue
	table *table.Table
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	// The context can be cancelled, as a request's can. Waits are a little cheaper with one that cannot.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	devices, err := sycl.Devices("opencl:*")
	if err != nil {
		return err
	}
	c := new(plain)
	c.Peer, err = clpeer.Load(plainSource, cgo.Symbol{Name: "plain_cycle", Func: &c.cycle},
		cgo.Symbol{Name: "plain_write", Func: &c.write}, cgo.Symbol{Name: "plain_read", Func: &c.read})
	if err != nil {
		return err
	}
	defer c.Close()
	for _, info := range devices {
		if err := compare(ctx, c, info); err != nil {
			return fmt.Errorf("%s: %w", info.ID, err)
		}
	}
	fmt.Println("A cycle allocates 16 MiB, launches, waits and frees. C does not clear its memory, and copies with blocking calls from and to the same pageable memory.")
	return nil
}

func compare(ctx context.Context, c *plain, info sycl.DeviceInfo) (err error) {
	b := &bench{c: c, table: table.New("Work", "gosycl, µs", "C, µs", "C / gosycl")}
	if b.dev, err = sycl.Open(info.ID); err != nil {
		return err
	}
	defer b.dev.Close()
	if b.queue, err = b.dev.NewQueue(); err != nil {
		return err
	}
	defer b.queue.Close()
	if err := c.Use(info, source, *largest); err != nil {
		return err
	}
	if err := errors.Join(b.cycles(ctx), b.transfers(ctx), c.Finish()); err != nil {
		return err
	}
	fmt.Printf("%s (%s)\n\n%v\n", info.Name, info.Platform, b.table)
	return nil
}

// row times one call of ours beside one of those that theirs makes.
func (b *bench) row(work string, ours func() error, theirs func(calls int) error) error {
	seconds, err := measure.Best(*budget, measure.Timed(func(calls int) (err error) {
		for ; calls > 0 && err == nil; calls-- {
			err = ours()
		}
		return err
	}), measure.Timed(theirs))
	if err != nil {
		return fmt.Errorf("%s: %w", work, err)
	}
	b.table.Add(work, fmt.Sprintf("%.1f", seconds[0]*1e6), fmt.Sprintf("%.1f", seconds[1]*1e6), fmt.Sprintf("%.2f", seconds[1]/seconds[0]))
	return nil
}

func (b *bench) cycles(ctx context.Context) error {
	program, err := b.dev.Build(ctx, sycl.OpenCLC(source))
	if err != nil {
		return err
	}
	defer program.Close()
	k, err := program.Kernel("count")
	if err != nil {
		return err
	}
	defer k.Close()
	const elements = 4 << 20
	for _, items := range []int{64, elements} {
		for _, way := range []struct {
			name    string
			options []sycl.AllocOption
		}{{"zeroed", nil}, {"uninitialized", []sycl.AllocOption{sycl.Uninitialized()}}} {
			ours := func() error {
				x, err := sycl.Alloc[uint32](b.dev, elements, way.options...)
				if err != nil {
					return err
				}
				return errors.Join(b.queue.Launch(k, sycl.Range(items), x), b.queue.Wait(ctx), x.Close())
			}
			theirs := func(calls int) error {
				return clpeer.Status(b.c.cycle.Call(4*elements, uintptr(items), uintptr(calls)))
			}
			if err := b.row(fmt.Sprintf("cycle, %s, %d work-items", way.name, items), ours, theirs); err != nil {
				return err
			}
		}
	}

	// The kernel has just counted in all of the block that this gets.
	x, err := sycl.Alloc[uint32](b.dev, elements)
	if err != nil {
		return err
	}
	defer x.Close()
	values, err := sycl.Download(ctx, b.queue, x)
	if err == nil && slices.Max(values) != 0 {
		return errors.New("a new buffer is not zero")
	}
	return err
}
