package algo_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/algo"
	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

type floats = sycl.Buffer[float32]

func newGraph(r Rig) *graph.Graph { return Keep(graph.New(r.Device), nil)(r) }

func record(r Rig, g *graph.Graph, f func()) []graph.Node {
	r.Helper()
	return Must(g.Record(r.Queue, func() error { f(); return nil }))(r)
}

func run(r Rig, x *graph.Exec) {
	r.Helper()
	require.NoError(r, x.Run(r.Queue))
}

// kernels counts the launches of an executable.
func kernels(r Rig, x *graph.Exec) int {
	var dot strings.Builder
	require.NoError(r, x.WriteDOT(&dot))
	return strings.Count(dot.String(), ": kernel ")
}

func scale(r Rig, dst, x *floats, a float32) {
	r.Helper()
	mapTo(r, dst, "x * a", algo.Elements("x", x), algo.Scalar("a", a))
}

func add(r Rig, dst, x, y *floats) {
	r.Helper()
	mapTo(r, dst, "x + y", algo.Elements("x", x), algo.Elements("y", y))
}

// checkChain has steps that a compiler would contract or fold, and types that round.
func checkChain(r Rig, n int) {
	x, dst, g := Upload(r, randoms[float32](n, -999, 999)...), Zeros[float32](r, n), newGraph(r)
	record(r, g, func() {
		a, b, narrow := graph.Alloc[float32](g, n), graph.Alloc[float32](g, n), graph.Alloc[int8](g, n)
		scale(r, a, x, 0.37)
		add(r, b, a, x)
		g.Free(a)
		mapTo(r, narrow, "(int)b", algo.Elements("b", b))
		c := graph.Alloc[float32](g, n)
		mapTo(r, c, "0.7")
		mapTo(r, c, "sin(c) + exp(b / 999) * narrow", algo.Elements("c", c), algo.Elements("b", b), algo.Elements("narrow", narrow))
		scale(r, c, c, 1.1)
		add(r, c, c, b)
		add(r, dst, c, x)
	})
	fused, unfused := Keep(g.Finalize())(r), Keep(g.Finalize(graph.Unfused()))(r)
	assert.Equal(r, []int{1, 8}, []int{kernels(r, fused), kernels(r, unfused)})
	assert.Zero(r, fused.MemoryBytes())
	assert.Greater(r, unfused.MemoryBytes(), int64(8*n))
	run(r, unfused)
	want := Download(r, dst)
	Must(sycl.Fill(r.Queue, dst, 0))(r)
	run(r, fused)
	same(r, want, Download(r, dst))
}

func TestAChainIsOneKernelWithNoMemory(t *testing.T) {
	eachGeometry(t, func(r Rig) { checkChain(r, 10007) })
}

func TestFusedEqualsUnfusedInRandomGraphs(t *testing.T) {
	const n, room = 100, 2*100 + 28
	r := oneDevice(t)
	outOfOrder := Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)
	saved := 0
	for seed := range uint64(16) {
		r := r
		if seed%2 == 1 {
			r.Queue = outOfOrder
		}
		random, g := rand.New(rand.NewPCG(seed, 1)), newGraph(r)
		kept := []*floats{Zeros[float32](r, room), Zeros[float32](r, room)}
		all := append([]*floats{graph.Alloc[float32](g, room), graph.Alloc[float32](g, room)}, kept...)
		// pick gives views that are the same, apart, or shifted against each other.
		pick := func(b int) *floats {
			low := []int{0, 0, 0, 0, 32, 128}[random.IntN(6)]
			return view(r, all[b], low, low+n)
		}
		record(r, g, func() {
			for range 12 {
				order := random.Perm(len(all))
				dst, x, y := pick(order[0]), pick(order[1]), pick(order[2])
				switch random.IntN(10) {
				case 0:
					Must(sycl.Copy(r.Queue, dst, x))(r)
				case 1:
					require.NoError(r, algo.SumInto(r.Context(), r.Queue, view(r, dst, 0, 1), x))
				case 2:
					scale(r, all[order[0]], all[order[1]], 1.3)
				case 3, 4:
					add(r, dst, dst, x)
				case 5, 6:
					scale(r, dst, x, random.Float32())
				default:
					add(r, dst, x, y)
				}
			}
		})
		results := func(x *graph.Exec) []float32 {
			for i, b := range kept {
				require.NoError(r, sycl.Write(r.Context(), r.Queue, b, randoms[float32](room, 1, 99+i)))
			}
			run(r, x)
			run(r, x)
			return append(Download(r, kept[0]), Download(r, kept[1])...)
		}
		fused, unfused := Keep(g.Finalize())(r), Keep(g.Finalize(graph.Unfused()))(r)
		same(r, results(unfused), results(fused))
		saved += kernels(r, unfused) - kernels(r, fused)
	}
	assert.Greater(t, saved, 30, "the graphs have little to fuse")
}

func TestUpdatesReachAFusedMap(t *testing.T) {
	Each(t, func(r Rig) {
		x, dst, g := Upload[float32](r, 1, 2), Zeros[float32](r, 2), newGraph(r)
		tmp := graph.Alloc[float32](g, 2)
		nodes := record(r, g, func() { scale(r, tmp, x, 2); scale(r, dst, tmp, 3) })
		exec := Keep(g.Finalize())(r)
		check := func(want []float32, changes ...graph.Change) {
			r.Helper()
			require.NoError(r, exec.Update(changes...))
			run(r, exec)
			same(r, want, Download(r, dst))
			assert.Equal(r, 1, kernels(r, exec))
		}
		check([]float32{6, 12})
		check([]float32{35, 70}, graph.SetArg(nodes[0], 2, float32(5)), graph.SetArg(nodes[1], 2, float32(7)))
		check([]float32{350, 700}, graph.Replace(x, Upload[float32](r, 10, 20)))
		visible := Zeros[float32](r, 2)
		check([]float32{350, 700}, graph.Replace(tmp, visible))
		same(r, []float32{50, 100}, Download(r, visible))

		assert.ErrorContains(r, exec.Update(graph.SetRange(nodes[0], sycl.Range(1<<20))), "its range is fixed")
		assert.ErrorContains(r, exec.Update(graph.SetArg(nodes[0], 3, uint64(9))), "its range is fixed")
		assert.ErrorContains(r, exec.Update(graph.Replace(dst, Zeros[float32](r, 1))), "must stay 2 elements")
		assert.Error(r, exec.Update(graph.Replace(dst, view(r, Zeros[float32](r, 3), 1, 3))))
		check([]float32{350, 700})
	})
}

func TestFusingKeepsOrderAndMistakes(t *testing.T) {
	r := oneDevice(t)
	x, dst := Upload[float32](r, 1, 2), Zeros[float32](r, 2)
	chain := func(between func(*graph.Graph, *floats)) (*graph.Graph, []graph.Node) {
		g := newGraph(r)
		tmp := graph.Alloc[float32](g, 2)
		return g, record(r, g, func() { scale(r, tmp, x, 2); between(g, tmp); scale(r, dst, tmp, 3) })
	}

	g, _ := chain(func(g *graph.Graph, tmp *floats) { g.Free(tmp) })
	_, err := g.Finalize()
	assert.ErrorIs(t, err, graph.ErrUseAfterFree)

	g, _ = chain(func(g *graph.Graph, _ *floats) { g.Tag() })
	assert.Equal(t, 2, kernels(r, Keep(g.Finalize())(r)), "a tag between them times the first")

	g, nodes := chain(func(*graph.Graph, *floats) {})
	nodes[1].After(graph.Fill(g, Zeros[float32](r, 1), 1).After(nodes[0]))
	assert.Equal(t, 2, kernels(r, Keep(g.Finalize())(r)), "a later node was put between them")

	g, _ = chain(func(*graph.Graph, *floats) {})
	require.NoError(t, r.Device.Close())
	run(r, Keep(g.Finalize())(r))
	same(r, []float32{6, 12}, Download(r, dst))
}

func TestReductionsInAGraph(t *testing.T) {
	Each(t, func(r Rig) {
		const n = 70001
		x, sum, at, g := Zeros[float32](r, n), Zeros[float32](r, 1), Zeros[int64](r, 1), newGraph(r)
		record(r, g, func() {
			sums := graph.Alloc[float32](g, n)
			require.NoError(r, algo.SumInto(r.Context(), r.Queue, sum, x))
			require.NoError(r, algo.InclusiveSum(r.Context(), r.Queue, sums, x))
			require.NoError(r, algo.ArgMaxInto(r.Context(), r.Queue, at, sums))
			_, err := algo.Sum(r.Context(), r.Queue, x)
			assert.ErrorIs(r, err, graph.ErrRecording)
		})
		exec := Keep(g.Finalize())(r)
		assert.Greater(r, exec.MemoryBytes(), int64(4*n), "the partial results are the executable's own")
		for _, ones := range []int{50000, 60000} {
			Must(sycl.Fill(r.Queue, view(r, x, 0, ones), 1))(r)
			run(r, exec)
			same(r, []float32{float32(ones)}, Download(r, sum))
			same(r, []int64{int64(ones - 1)}, Download(r, at))
		}
	})
}
