package graph

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/core"
)

func touching(accesses ...access) node {
	return node{kind: kindHost, host: &hostCall{accesses: accesses}}
}

func bytesOf(low, high int, m mode) access {
	return access{core.Extent{Low: low, High: high}, m, false}
}

// The order is that of pairing all accesses: no less, which would be a race, and no more.
func TestHazardsGiveExactlyTheOrderOfConflicts(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		size, writeOneIn := 1+random.IntN(40), 1+random.IntN(12)
		var c content
		for range 64 {
			var accesses []access
			for range 1 + random.IntN(3) {
				low, m := random.IntN(size), reads
				if random.IntN(writeOneIn) == 0 {
					m = writes
				}
				accesses = append(accesses, bytesOf(low, low+random.IntN(1+random.IntN(size)+1), m))
			}
			c.nodes = append(c.nodes, touching(accesses...))
		}

		want := make([]uint64, len(c.nodes)) // each node's ancestors
		for i, n := range c.nodes {
			for j, earlier := range c.nodes[:i] {
				for _, a := range n.host.accesses {
					if slices.ContainsFunc(earlier.host.accesses, func(b access) bool {
						return max(a.Low, b.Low) < min(a.High, b.High) && (a.mode == writes || b.mode == writes)
					}) {
						want[i] |= want[j] | 1<<j
					}
				}
			}
		}

		a, err := analyse(&c)
		require.NoError(t, err)
		var got []uint64
		ancestors, successors := make([]uint64, len(a.nodeOf)), a.successors()
		for v, i := range a.nodeOf {
			passed := ancestors[v]
			if i != none {
				got, passed = append(got, passed), passed|1<<i
			}
			for _, w := range successors(v) {
				require.Greater(t, int(w), v)
				ancestors[w] |= passed
			}
		}
		require.Equal(t, want, got, "seed %d", seed)
	}
}

func TestManyReadersAndManyViewsTakeFewEdges(t *testing.T) {
	const n = 5000
	var c content
	for range 2 {
		for i := range n {
			c.nodes = append(c.nodes, touching(bytesOf(i, i+1, writes)))
		}
		for range n {
			c.nodes = append(c.nodes, touching(bytesOf(0, n, reads)))
		}
	}
	for i := range n {
		c.nodes = append(c.nodes, touching(bytesOf(i, i+1, writes)), touching(bytesOf(0, n, reads)))
	}
	a, err := analyse(&c)
	require.NoError(t, err)
	assert.Less(t, len(a.edges), 4*len(c.nodes))
}
