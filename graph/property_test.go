package graph_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/graph"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

// A program is a random list of operations on parts of buffers. Lengths are in a rig's units.
type program struct {
	// lengths has those of the outside buffers, which are all alike, and then those of the graph's own.
	lengths []int
	ops     []operation
}

const outside, outsideLength = 4, 4

type part struct{ buffer, low, high int }

func (p part) overlaps(q part) bool { return p.buffer == q.buffer && p.low < q.high && q.low < p.high }

type operation struct {
	kind     string
	dst, src part
	value    uint32
	// after are earlier operations.
	after []int
}

func (o operation) parts() []part {
	switch o.kind {
	case "barrier":
		return nil
	case "mix", "copy":
		return []part{o.dst, o.src}
	}
	return []part{o.dst}
}

func randomProgram(random *rand.Rand) program {
	p := program{lengths: slices.Repeat([]int{outsideLength}, outside)}
	for len(p.ops) < 40 {
		if random.IntN(3) == 0 {
			p.lengths = append(p.lengths, 1+random.IntN(6))
		}
		pick := func() int { // a recent buffer of the graph, or one from outside
			if b := len(p.lengths) - 1 - random.IntN(3); random.IntN(4) != 0 {
				return b
			}
			return random.IntN(outside)
		}
		dst, src := pick(), pick()
		n := 1 + random.IntN(min(p.lengths[dst], p.lengths[src]))
		partOf := func(b int) part { low := random.IntN(p.lengths[b] - n + 1); return part{b, low, low + n} }
		o := operation{kind: []string{"step", "mix", "mix", "mix", "copy", "fill"}[random.IntN(6)], dst: partOf(dst), src: partOf(src), value: random.Uint32()}
		// Replace can make one of two outside buffers, so no operation has two.
		if len(o.parts()) == 2 && (o.dst.overlaps(o.src) || max(dst, src) < outside) {
			continue
		}
		if random.IntN(25) == 0 {
			o.kind = "barrier"
		}
		if len(p.ops) > 0 && random.IntN(4) == 0 {
			o.after = []int{random.IntN(len(p.ops))}
		}
		p.ops = append(p.ops, o)
	}
	return p
}

func (r rig) viewOf(buffers []*buffer, p part) *buffer {
	return r.view(buffers[p.buffer], p.low*r.unit(), p.high*r.unit())
}

// oneByOne runs the program on a queue, with separate buffers.
func (r rig) oneByOne(p program, buffers []*buffer) {
	for _, n := range p.lengths[outside:] {
		buffers = append(slices.Clip(buffers), Zeros[uint32](r.Rig, n*r.unit()))
	}
	for _, o := range p.ops {
		switch dst, src := r.viewOf(buffers, o.dst), r.viewOf(buffers, o.src); o.kind {
		case "step":
			require.NoError(r, r.Queue.Launch(r.step, sycl.Range(dst.Len()), dst, o.value))
		case "mix":
			require.NoError(r, r.Queue.Launch(r.mix, sycl.Range(dst.Len()), src, dst, o.value))
		case "copy":
			Must(sycl.Copy(r.Queue, dst, src))(r)
		case "fill":
			Must(sycl.Fill(r.Queue, dst, o.value))(r)
		}
	}
}

func (r rig) graphOf(p program, buffers []*buffer) *graph.Graph {
	g := r.newGraph()
	for _, n := range p.lengths[outside:] {
		b := graph.Alloc[uint32](g, n*r.unit())
		g.AllocNode(b).Named(strconv.Itoa(len(buffers)))
		buffers = append(slices.Clip(buffers), b)
	}
	nodes := make([]graph.Node, len(p.ops))
	for i, o := range p.ops {
		switch dst, src := r.viewOf(buffers, o.dst), r.viewOf(buffers, o.src); o.kind {
		case "step":
			nodes[i] = g.Launch(r.step, sycl.Range(dst.Len()), dst, o.value)
		case "mix":
			nodes[i] = g.Launch(r.mix, sycl.Range(dst.Len()), src, dst, o.value)
		case "copy":
			nodes[i] = graph.Copy(g, dst, src)
		case "fill":
			nodes[i] = graph.Fill(g, dst, o.value)
		default:
			nodes[i] = g.Barrier()
		}
		for _, j := range o.after {
			nodes[i].After(nodes[j])
		}
	}
	for b := outside; b < len(buffers); b += 2 {
		g.Free(buffers[b])
	}
	for _, b := range buffers[:outside] {
		g.Launch(r.step, sycl.Range(0), b, u(0)) // so that Replace finds each
	}
	return g
}

func TestRandomGraphsGiveTheResultsOfAQueue(t *testing.T) {
	eachWay(t, func(r rig) {
		for seed := range uint64(12) {
			random := rand.New(rand.NewPCG(seed, 1))
			p := randomProgram(random)
			var want, got []*buffer
			for range outside {
				values := make([]uint32, outsideLength*r.unit())
				for i := range values {
					values[i] = random.Uint32()
				}
				want, got = append(want, r.of(values...)), append(got, r.of(values...))
			}
			x := r.finalize(r.graphOf(p, got))
			r.run(x, 2)
			r.oneByOne(p, want)
			r.oneByOne(p, want)

			// Then the same with the outside buffers shuffled, and some of them the same.
			var changes []graph.Change
			var shuffled []*buffer
			for _, b := range got {
				i := random.IntN(outside)
				changes, shuffled = append(changes, graph.Replace(b, got[i])), append(shuffled, want[i])
			}
			require.NoError(r, x.Update(changes...))
			r.run(x, 2)
			r.oneByOne(p, shuffled)
			r.oneByOne(p, shuffled)
			for i := range got {
				require.Equal(r, Download(r.Rig, want[i]), r.read(got[i]), "seed %d, buffer %d", seed, i)
			}
		}
	})
}

// ancestors works out the order from the rules, pair by pair.
func (p program) ancestors(mixOnlyReads bool) []uint64 {
	before := make([]uint64, len(p.ops))
	// The first to touch some of a zeroed buffer writes it.
	touched, writes := map[part]bool{}, make([][]part, len(p.ops))
	for i, o := range p.ops {
		for k, used := range o.parts() {
			for at := used.low; at < used.high; at++ {
				unit := part{used.buffer, at, at + 1}
				if k == 0 || o.kind == "mix" && !mixOnlyReads || used.buffer >= outside && !touched[unit] {
					writes[i] = append(writes[i], unit)
				}
				touched[unit] = true
			}
		}
		meet := func(a, b []part) bool {
			return slices.ContainsFunc(a, func(x part) bool { return slices.ContainsFunc(b, x.overlaps) })
		}
		for j, earlier := range p.ops[:i] {
			if o.kind == "barrier" || earlier.kind == "barrier" || slices.Contains(o.after, j) ||
				meet(writes[i], earlier.parts()) || meet(writes[j], o.parts()) {
				before[i] |= before[j] | 1<<j
			}
		}
	}
	return before
}

var allocLabel = regexp.MustCompile(`alloc \\"(\d+)\\"\\n(\d+) bytes\\narena (\d+), offset (\d+)`)

func TestRandomGraphsNeverShareLiveBytes(t *testing.T) {
	eachDevice(t, func(r rig) {
		shared := 0
		for seed := range uint64(100) {
			p := randomProgram(rand.New(rand.NewPCG(seed, 2)))
			var buffers []*buffer
			for range outside {
				buffers = append(buffers, Zeros[uint32](r.Rig, outsideLength*r.unit()))
			}
			x := Must(r.graphOf(p, buffers).Finalize())(r)
			var dot strings.Builder
			require.NoError(r, x.WriteDOT(&dot))
			require.NoError(r, x.Close())
			places := map[int]part{}
			for _, match := range allocLabel.FindAllStringSubmatch(dot.String(), -1) {
				var b, size, arena, offset int
				Must(fmt.Sscan(strings.Join(match[1:], " "), &b, &size, &arena, &offset))(r)
				places[b] = part{arena, offset, offset + size}
			}
			require.Len(r, places, len(p.lengths)-outside)

			before, uses := p.ancestors(r.mix.Signature().Params[0].ReadOnly), map[int]uint64{}
			for i, o := range p.ops {
				for _, used := range o.parts() {
					uses[used.buffer] |= 1 << i
				}
			}
			precedes := func(a, b int) bool {
				for i := range p.ops {
					if uses[b]>>i&1 != 0 && uses[a]&^before[i] != 0 {
						return false
					}
				}
				return true
			}
			for a := range places {
				for b := range places {
					if a < b && places[a].overlaps(places[b]) && uses[a] != 0 && uses[b] != 0 {
						shared++
						require.True(r, precedes(a, b) || precedes(b, a), "seed %d: buffers %d and %d", seed, a, b)
					}
				}
			}
		}
		require.Greater(r, shared, 100, "the check had something to check")
	})
}
