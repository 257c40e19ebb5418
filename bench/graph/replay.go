package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gosycl/gosycl/bench/internal/dpcpp"
	"github.com/gosycl/gosycl/bench/internal/measure"
	"github.com/gosycl/gosycl/bench/internal/table"
	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/graph"
	"github.com/gosycl/gosycl/sycl"
)

//go:embed testdata/peer.cpp
var peerSource string

const replayLegend = `Microseconds a node, until the device has finished. Each node is a kernel of one work-item with a value of its own.
A chain runs on an in-order queue. Four chains run on an out-of-order queue, and by hand take an event a node.
`

// shape is some chains of equal length, each on a buffer of its own.
type shape struct{ nodes, chains int }

func (s shape) String() string {
	if s.chains == 1 {
		return fmt.Sprintf("%d in a chain", s.nodes)
	}
	return fmt.Sprintf("%d in %d chains", s.nodes, s.chains)
}

func (r rig) replayTable() error {
	shapes := []shape{{2, 1}, {8, 1}, {32, 1}, {128, 1}, {1000, 1}, {10000, 1}, {32, 4}, {1000, 4}}
	if *short {
		shapes = []shape{{2, 1}, {8, 4}}
	}
	headings := []string{"Nodes", "By hand", "Replay", "Native"}
	var peer *dpcpp.Peer
	if info := r.device.Info(); info.Backend == "opencl" && info.Type == "cpu" && strings.HasPrefix(info.Platform, "Intel") {
		dir, err := os.MkdirTemp("", "gosycl-graph")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if peer, err = dpcpp.Build(r.ctx, dir, peerSource); err == nil {
			headings = append(headings, "DPC++")
		} else if errors.Is(err, cgo.ErrUnavailable) {
			fmt.Print("DPC++ is left out: there is no icpx.\n\n")
		} else {
			fmt.Fprintln(os.Stderr, "DPC++ is left out:", err)
		}
	}
	t := table.New(headings...)
	for _, s := range shapes {
		cells, err := r.replayRow(s, peer)
		if err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
		t.Add(cells...)
	}
	fmt.Print(t, "\n", replayLegend, "\n")
	return nil
}

func (r rig) replayRow(s shape, peer *dpcpp.Peer) ([]string, error) {
	var options []sycl.QueueOption
	if s.chains > 1 {
		options = append(options, sycl.OutOfOrder())
	}
	q, err := r.device.NewQueue(options...)
	if err != nil {
		return nil, err
	}
	defer q.Close()
	buffers := make([]*sycl.Buffer[uint32], s.chains)
	for i := range buffers {
		if buffers[i], err = sycl.Alloc[uint32](r.device, 1); err != nil {
			return nil, err
		}
		defer buffers[i].Close()
	}

	runsAWait := (*between + s.nodes - 1) / s.nodes
	loop := func(run func() error) measure.Loop {
		return measure.Timed(func(runs int) (err error) {
			for i := 1; i <= runs && err == nil; i++ {
				if err = run(); err == nil && (i%runsAWait == 0 || i == runs) {
					err = q.Wait(r.ctx)
				}
			}
			return err
		})
	}
	loops := []measure.Loop{loop(r.byHand(q, s, buffers))}
	g := graph.New(r.device)
	for i := range s.nodes {
		g.Launch(r.step, sycl.Range(1), buffers[i%s.chains], uint32(i))
	}
	var x *graph.Exec
	for _, option := range []graph.Option{{}, graph.Native()} {
		exec, err := g.Finalize(option)
		if err != nil {
			return nil, err
		}
		defer exec.Close()
		x, loops = exec, append(loops, loop(func() error { return exec.Run(q) }))
	}
	if peer != nil {
		loops = append(loops, func(warm, runs int) (time.Duration, error) {
			var args []string
			for _, n := range []int{s.nodes, s.chains, runsAWait, warm, runs} {
				args = append(args, strconv.Itoa(n))
			}
			seconds, err := peer.Run(r.ctx, nil, args...)
			if err != nil || len(seconds) != 1 {
				return 0, errors.Join(errors.New("the peer gave no time"), err)
			}
			return time.Duration(seconds[0] * float64(time.Second)), nil
		})
	}

	seconds, err := measure.Best(*budget, loops...)
	if err != nil {
		return nil, err
	}
	cells := []string{s.String()}
	for _, each := range seconds {
		cells = append(cells, fmt.Sprintf("%.2f", 1e6*each/float64(s.nodes)))
	}
	const nativeCell = 3
	if n := x.NativeCommands(); n == 0 {
		cells[nativeCell] = "none"
	} else if n < s.nodes {
		cells[nativeCell] += fmt.Sprintf(" (%d native)", n)
	}
	return cells, nil
}

func (r rig) byHand(q *sycl.Queue, s shape, buffers []*sycl.Buffer[uint32]) func() error {
	last := make([]*sycl.Event, s.chains)
	return func() (err error) {
		for i := 0; i < s.nodes && err == nil; i++ {
			if chain := i % s.chains; s.chains == 1 {
				err = q.Launch(r.step, sycl.Range(1), buffers[0], uint32(i))
			} else {
				last[chain], err = q.Submit(r.step, sycl.Range(1), last[chain:chain+1], buffers[chain], uint32(i))
			}
		}
		return err
	}
}
