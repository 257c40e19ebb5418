package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/gosycl/gosycl/bench/internal/table"
	"github.com/gosycl/gosycl/graph"
	"github.com/gosycl/gosycl/sycl"
)

const finalizeLegend = `Nodes include alloc and free nodes. Times are the best of three. Memory is the largest rise of the process's resident
size over building and finalizing together, the driver's part included.
`

type buffer = sycl.Buffer[uint32]

// A builder adds about so many nodes to g. The buffer in has an element for each.
type builder func(r rig, g *graph.Graph, in *buffer, nodes int) error

var one = sycl.Range(1)

func chain(r rig, g *graph.Graph, in *buffer, nodes int) error {
	for i := range nodes {
		g.Launch(r.step, one, in, uint32(i))
	}
	return nil
}

func temporary(g *graph.Graph, i int) *buffer { return graph.Alloc[uint32](g, 1+i*7919%4096) }

func pipeline(r rig, g *graph.Graph, in *buffer, nodes int) error {
	for i := range nodes / 2 {
		out := temporary(g, i)
		g.Launch(r.sum, one, in, in, out)
		in = out
	}
	return nil
}

func diamonds(r rig, g *graph.Graph, in *buffer, nodes int) error {
	for i := 0; i < nodes; i += 8 {
		left, right, out := temporary(g, i), temporary(g, i+1), temporary(g, i+2)
		g.Launch(r.sum, one, in, in, left)
		g.Launch(r.sum, one, in, in, right)
		g.Launch(r.sum, one, left, right, out)
		g.Free(left)
		g.Free(right)
		in = out
	}
	return nil
}

// viewsAndReaders fills many views of a buffer, and then has as many nodes read all of it.
func viewsAndReaders(r rig, g *graph.Graph, in *buffer, nodes int) error {
	for i := range nodes / 2 {
		view, err := in.View(i, i+1)
		if err != nil {
			return err
		}
		graph.Fill(g, view, 1)
		if err := view.Close(); err != nil {
			return err
		}
	}
	for i := range nodes / 4 {
		g.Launch(r.sum, one, in, in, temporary(g, i))
	}
	return nil
}

func (r rig) finalizeTable() error {
	sizes := []int{10_000, 100_000}
	if *short {
		sizes = []int{100}
	}
	t := table.New("Graph", "Nodes", "Build, ms", "Finalize, ms", "Memory, MB", "Planned, kB")
	for _, kind := range []struct {
		name  string
		build builder
	}{{"chain", chain}, {"chain of temporaries", pipeline}, {"stacked diamonds", diamonds}, {"views and readers", viewsAndReaders}} {
		for _, nodes := range sizes {
			best := cost{build: time.Hour, finalize: time.Hour}
			for range 3 {
				c, err := r.finalizeOnce(kind.build, nodes)
				if err != nil {
					return fmt.Errorf("%s: %w", kind.name, err)
				}
				best = cost{min(best.build, c.build), min(best.finalize, c.finalize), max(best.resident, c.resident), c.planned}
			}
			t.Add(kind.name, strconv.Itoa(nodes), fmt.Sprintf("%.1f", 1e3*best.build.Seconds()), fmt.Sprintf("%.1f", 1e3*best.finalize.Seconds()),
				fmt.Sprintf("%.0f", float64(best.resident)/1e6), fmt.Sprintf("%.0f", float64(best.planned)/1e3))
		}
	}
	fmt.Print(t, "\n", finalizeLegend, "\n")
	return nil
}

type cost struct {
	build, finalize   time.Duration
	resident, planned int64
}

func (r rig) finalizeOnce(build builder, nodes int) (c cost, err error) {
	in, err := sycl.Alloc[uint32](r.device, nodes)
	if err != nil {
		return c, err
	}
	defer in.Close()
	debug.FreeOSMemory()
	debug.FreeOSMemory() // the first runs the cleanups of the last graph
	// Where the peak cannot be reset, the figure is too high and never too low.
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	before, err := status("VmRSS:")
	if err != nil {
		return c, err
	}

	start := time.Now()
	g := graph.New(r.device)
	defer g.Close()
	if err := build(r, g, in, nodes); err != nil {
		return c, err
	}
	built := time.Now()
	x, err := g.Finalize()
	if err != nil {
		return c, err
	}
	c = cost{build: built.Sub(start), finalize: time.Since(built), planned: x.MemoryBytes()}
	peak, err := status("VmHWM:")
	c.resident = peak - before
	return c, errors.Join(err, x.Close())
}

// status returns one of the process's sizes, in bytes.
func status(field string) (int64, error) {
	var kilobytes int64
	text, err := os.ReadFile("/proc/self/status")
	if err == nil {
		_, rest, _ := strings.Cut(string(text), field)
		_, err = fmt.Sscan(rest, &kilobytes)
	}
	return kilobytes << 10, err
}
