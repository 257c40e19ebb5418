//go:build linux

package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/gosycl/gosycl/bench/internal/measure"
)

// bench is the state of a run.
type bench struct {
	*config
	memory *memory
	// programs are the C programs compiled so far into the folder scratch, by their flags.
	programs map[string]string
	scratch  string
	// rivals are the peers that could be started, by thread count.
	rivals map[int][]*process
	// bounds are the processes of limits.
	bounds []*process
}

// result is the GFLOP/s of gosycl and of each peer that has the product.
type result struct {
	shape
	ours        float64
	peers       map[string]float64
	allocations float64
	// limit is what the hardware allows, or 0 if that was not measured.
	limit float64
}

// best returns the fastest peer. There must be one.
func (r result) best() string {
	names := slices.Sorted(maps.Keys(r.peers))
	best := names[0]
	for _, name := range names {
		if r.peers[name] > r.peers[best] {
			best = name
		}
	}
	return best
}

func (r result) ratio() float64 { return r.ours / r.peers[r.best()] }

// series is the results of one class for one type.
type series struct {
	class
	element string
	threads int
	results []result
}

// peersFor starts the peers for a thread count. The first time, it says which they are.
func (b *bench) peersFor(threads int) []*process {
	if _, ok := b.rivals[threads]; !ok {
		first := len(b.rivals) == 0
		b.rivals[threads] = nil
		for _, p := range b.peers() {
			r, err := b.start(p, threads)
			if err == nil {
				b.rivals[threads] = append(b.rivals[threads], r)
			}
			if first && err == nil {
				fmt.Printf("- %s: %s\n", p.name, r.about)
			} else if err != nil && first {
				fmt.Printf("- %s did not run: %.200v\n", p.name, err)
			}
		}
	}
	return b.rivals[threads]
}

// warmUp is how long each library runs before each of its samples. Threads take a millisecond to wake. Packed weights
// are the only operand that the rivals do not share, and a last-level cache takes several passes to admit them.
func warmUp(s shape, threads int) time.Duration {
	if threads > 1 {
		return 3 * time.Millisecond
	}
	return min(time.Duration(s.n*s.k)*time.Nanosecond, 8*time.Millisecond)
}

// race checks every peer's result against gosycl's, and then times them all in turn.
func race[T float](b *bench, s shape, c class, threads int) (result, error) {
	how := c.mode
	p, err := newProblem[T](b.memory, s, how)
	if err != nil {
		return result{}, err
	}
	repeat, err := p.ours(how, threads)
	if err != nil {
		return result{}, err
	}
	p.takeResult()
	if err := repeat(1); err != nil {
		return result{}, err
	}
	ours := p.takeResult()

	loops, names := []measure.Loop{measure.Timed(repeat)}, []string(nil)
	if threads > 1 {
		loops[0] = quietAfter(loops[0])
	}
	for _, rival := range b.peersFor(threads) {
		if rival.prepared != (how == planned) {
			continue
		}
		loop := rival.loop(p.request)
		if _, err := loop(0, 1); errors.Is(err, errors.ErrUnsupported) {
			continue
		} else if err != nil {
			return result{}, err
		}
		if err := agree(ours, p.takeResult(), s.k); err != nil {
			return result{}, fmt.Errorf("%s disagrees: %w", rival.name, err)
		}
		loops, names = append(loops, loop), append(names, rival.name)
	}

	limit := func([]float64) float64 { return 0 }
	if c.bounded && threads == 1 && s.stride == 0 {
		var bounds []measure.Loop
		if bounds, limit, err = limits(b, p); err != nil {
			return result{}, err
		}
		loops = append(loops, bounds...)
	}
	seconds, err := measure.BestAfter(warmUp(s, threads), b.budget, loops...)
	if err != nil {
		return result{}, err
	}
	r := result{shape: s, ours: s.flops() / seconds[0] / 1e9, peers: map[string]float64{}, limit: limit(seconds[len(names)+1:])}
	for i, name := range names {
		r.peers[name] = s.flops() / seconds[i+1] / 1e9
	}
	if threads == 1 && seconds[0] < 1e-3 {
		r.allocations = testing.AllocsPerRun(2, func() { err = repeat(1) })
	}
	return r, err
}

func runClass[T float](b *bench, c class) (series, error) {
	s := series{class: c, element: fmt.Sprintf("%T", T(0)), threads: b.threadsFor(c)}
	shapes := b.shapes
	if shapes == nil {
		shapes = c.shapes(b.seed, b.count)
	}
	for _, shape := range shapes {
		r, err := race[T](b, shape, c, s.threads)
		if err != nil {
			return s, fmt.Errorf("%s, %s, %v: %w", c.name, s.element, shape, err)
		}
		s.results = append(s.results, r)
	}
	return s, nil
}
