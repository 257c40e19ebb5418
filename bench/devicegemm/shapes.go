package main

import (
	"fmt"
	"math"
	"math/rand/v2"
)

type shape struct {
	m, n, k        int
	transA, transB bool
}

func (s shape) String() string {
	return fmt.Sprintf("%dx%dx%d:%c%c", s.m, s.n, s.k, choose(s.transA, 'T', 'N'), choose(s.transB, 'T', 'N'))
}

func (s shape) lda() int { return choose(s.transA, s.m, s.k) }
func (s shape) ldb() int { return choose(s.transB, s.k, s.n) }

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

type shapeSet struct {
	name   string
	shapes []shape
}

// shapeSets returns the large shapes, the random and the skinny. Each set goes through the transposes in turn.
func shapeSets(side, count int, seed uint64) []shapeSet {
	r := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high int) int { return low + r.IntN(high-low+1) }
	set := func(name string, count int, sizes func(i int) (m, n, k int)) shapeSet {
		shapes := make([]shape, count)
		for i := range shapes {
			m, n, k := sizes(i)
			shapes[i] = shape{m, n, k, i&2 != 0, i&1 != 0}
		}
		return shapeSet{name, shapes}
	}
	return []shapeSet{
		set(fmt.Sprintf("%d³", side), 4, func(int) (m, n, k int) { return side, side, side }),
		set(fmt.Sprintf("random, %d to %d", side/32, side/2), count, func(int) (m, n, k int) {
			return between(side/32, side/2), between(side/32, side/2), between(side/32, side/2)
		}),
		set("skinny, a side of 1 to 64", count, func(i int) (m, n, k int) {
			sizes := [3]int{between(side/8, side), between(side/8, side), between(side/8, side)}
			sizes[i%3] = int(math.Pow(65, r.Float64()))
			return sizes[0], sizes[1], sizes[2]
		}),
	}
}
