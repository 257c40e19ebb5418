//go:build linux

package main

import (
	"fmt"

	"github.com/gosycl/gosycl/bench/internal/measure"
)

// fmaLoop returns the loop of FMAs in the form of a peer, with the operations that one call does on elements of a size.
func (c *config) fmaLoop(size int) (p peer, flops float64) {
	return peer{name: "FMA peak", flags: []string{fmt.Sprint("-DPEAK=", c.vectorBytes())}}, float64(1000 * 12 * 2 * c.vectorBytes() / size)
}

func (c *config) vectorBytes() int {
	if c.wide() {
		return 64
	}
	return 32
}

// limits returns two loops that bound a product on one thread: nothing but FMAs, and nothing but reading A and B.
// They are timed in turn with the libraries, and limit turns their times into GFLOP/s.
func limits[T float](b *bench, p *problem[T]) (loops []measure.Loop, limit func(seconds []float64) float64, err error) {
	fma, flops := b.fmaLoop(sizeOf[T]())
	bounds := []peer{fma, {name: "reading", flags: []string{fmt.Sprint("-DREAD=", b.vectorBytes())}}}
	for _, bound := range bounds[len(b.bounds):] {
		r, err := b.start(bound, 1)
		if err != nil {
			return nil, nil, err
		}
		b.bounds = append(b.bounds, r)
	}
	return []measure.Loop{b.bounds[0].loop(p.request), b.bounds[1].loop(p.request)}, func(seconds []float64) float64 {
		return min(flops/seconds[0], p.flops()/seconds[1]) / 1e9
	}, nil
}
