// Command small times the small calls, such as Open, events, tags and short transfers, on every device. On OpenCL
// it sets them beside the plain calls in C, for which it needs gcc where it runs.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"slices"
	"time"
	"unsafe"

	"github.com/gosycl/gosycl/bench/internal/clpeer"
	"github.com/gosycl/gosycl/bench/internal/measure"
	"github.com/gosycl/gosycl/bench/internal/table"
	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/metrics"
	"github.com/gosycl/gosycl/sycl"
)

//go:embed c/small.c
var peerSource string

const source = `kernel void count(global uint *x) { x[get_global_id(0)] += 1; }`

var (
	budget = flag.Duration("time", 150*time.Millisecond, "time for each figure")
	items  = flag.Int("items", 250, "elements of four bytes in each buffer")
)

// work is a row of the table. Those that have a peer come first, in the order of c/small.c.
type work struct {
	name string
	call func() error
}

const withPeer = 11

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *budget <= 0 || *items < 1 {
		log.Fatal("-time and -items must be positive")
	}
	// The context can be cancelled, as a request's can.
	ctx, cancel := context.WithCancel(context.Background())
	devices, err := sycl.Devices("")
	for _, info := range devices {
		if failure := compare(ctx, info); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", info.ID, failure))
		}
	}
	cancel()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Each call is waited for, and what it makes is closed. Buffers have %d bytes. C's tag is a barrier on a profiling queue.\n", 4**items)
}

func compare(ctx context.Context, info sycl.DeviceInfo) (err error) {
	dev, err := sycl.Open(info.ID)
	if err != nil {
		return err
	}
	// A call on what could not be made fails, so one check serves them all.
	host := slices.Repeat([]uint32{7}, *items)
	q, err1 := dev.NewQueue()
	timed, err2 := dev.NewQueue(sycl.Profiling())
	program, err3 := dev.Build(ctx, sycl.OpenCLC(source))
	k, err4 := program.Kernel("count")
	x, err5 := sycl.Upload(ctx, q, host)
	y, err6 := sycl.Alloc[uint32](dev, *items)
	for _, c := range []io.Closer{dev, q, timed, program, k, x, y} {
		defer c.Close()
	}
	if err := errors.Join(err1, err2, err3, err4, err5, err6); err != nil {
		return err
	}

	wait := func(e *sycl.Event, err error) error {
		if err != nil {
			return err
		}
		return e.Wait(ctx)
	}
	all := sycl.Range(*items)
	works := []work{
		{"Open", func() error { return closed(sycl.Open(info.ID)) }},
		{"NewQueue", func() error { return closed(dev.NewQueue()) }},
		{"Program.Kernel", func() error { return closed(program.Kernel("count")) }},
		{"Submit, Event.Wait", func() error { return wait(q.Submit(k, all, nil, x)) }},
		{"Submit, Event.Times", func() error {
			e, err := timed.Submit(k, all, nil, x)
			if err == nil {
				_, err = e.Times(ctx)
			}
			return err
		}},
		{"Barrier", func() error { return wait(q.Barrier()) }},
		{"Tag, Tag.Time", func() error {
			tag, err := q.Tag()
			if err == nil {
				_, err = tag.Time(ctx)
			}
			return err
		}},
		{"Fill", func() error { return wait(sycl.Fill(q, x, 0)) }},
		{"Copy", func() error { return wait(sycl.Copy(q, y, x)) }},
		{"Upload", func() error { return closed(sycl.Upload(ctx, q, host)) }},
		{"Download", func() error { _, err := sycl.Download(ctx, q, x); return err }},
		{"Buffer.View", func() error { return closed(x.View(0, 1)) }},
		{"metrics.Read", func() error { metrics.Read(); return nil }},
	}
	others, made, err := withoutPeer(ctx, dev, q, k, y)
	for _, c := range made {
		defer c.Close()
	}
	if err != nil {
		return err
	}
	works = append(works, others...)
	err = errors.Join(wait(q.Submit(k, all, nil, x)), wait(sycl.Copy(q, y, x)))
	if got, failure := sycl.Download(ctx, q, y); err != nil || failure != nil || !slices.Equal(got, slices.Repeat([]uint32{8}, *items)) {
		return errors.Join(errors.New("the kernel's result is wrong"), err, failure)
	}
	return report(info, works, host)
}

func closed[T io.Closer](made T, err error) error { return errors.Join(err, made.Close()) }

func report(info sycl.DeviceInfo, works []work, host []uint32) (err error) {
	var repeat cgo.Func
	var peer *clpeer.Peer
	if info.Backend == "opencl" {
		if peer, err = clpeer.Load(peerSource, cgo.Symbol{Name: "small_repeat", Func: &repeat}); err != nil {
			return err
		}
		defer peer.Close()
		if err := peer.Use(info, source, 4*len(host)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, peer.Finish()) }()
	}
	t := table.New("Call", "gosycl, µs", "C, µs", "gosycl / C")
	for i, w := range works {
		loops := []measure.Loop{measure.Timed(func(calls int) (err error) {
			for ; calls > 0 && err == nil; calls-- {
				err = w.call()
			}
			return err
		})}
		if peer != nil && i < withPeer {
			loops = append(loops, measure.Timed(func(calls int) error {
				return clpeer.Status(repeat.Call(uintptr(i), uintptr(unsafe.Pointer(&host[0])), uintptr(calls)))
			}))
		}
		seconds, err := measure.Best(*budget, loops...)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		theirs, ratio := "", ""
		if len(seconds) > 1 {
			theirs, ratio = fmt.Sprintf("%.2f", seconds[1]*1e6), fmt.Sprintf("%.2f", seconds[0]/seconds[1])
		}
		t.Add(w.name, fmt.Sprintf("%.2f", seconds[0]*1e6), theirs, ratio)
	}
	fmt.Printf("%s (%s)\n\n%v\n", info.Name, info.Platform, t)
	return nil
}
