package device

import (
	"math"

	"github.com/gosycl/gosycl/sycl"
)

const (
	// maxRungs bounds a ladder, and with it the kernels of a GEMM.
	maxRungs = 12
	// maxParts and maxScratch bound the parts of a sum, and the floats that all parts take.
	maxParts, maxScratch = 256, 4 << 20
)

// costs are the nanoseconds that each of the quantities of [plan.work] takes.
type costs [7]float64

func (c *costs) of(work *costs) (ns float64) {
	for i := range c {
		ns += c[i] * work[i]
	}
	return ns
}

// rung is a tile with its costs, on operands that can be loaded in vectors and on those that cannot.
type rung struct {
	Tile               tile
	Aligned, Unaligned costs
}

func (r *rung) costs(aligned bool) *costs {
	if aligned {
		return &r.Aligned
	}
	return &r.Unaligned
}

// ladder is the tiles that a GEMM chooses from.
type ladder []rung

// plan is how one product is done. Its sums are cut into parts of partK terms.
type plan struct {
	tile         *tile
	parts, partK int
}

// newPlan cuts the sums into at most so many parts, none of them empty.
func newPlan(p *problem, t *tile, parts int) plan {
	if parts == 1 {
		return plan{t, 1, p.k}
	}
	partK := ceilDiv(p.k, parts*t.K) * t.K
	return plan{t, ceilDiv(p.k, partK), partK}
}

func (pl plan) groups(p *problem) int {
	return ceilDiv(p.m, pl.tile.M) * ceilDiv(p.n, pl.tile.N) * p.count * pl.parts
}

// work returns what a plan's time depends on: the launch, the groups of the busiest compute unit, their steps,
// the steps of one group, whose latency nothing hides, and the launch, traffic and latency of adding up the parts.
func (pl plan) work(p *problem, units int) costs {
	waves, steps := float64(ceilDiv(pl.groups(p), units)), float64(ceilDiv(pl.partK, pl.tile.K))
	work := costs{1, waves, waves * steps, steps}
	if pl.parts > 1 {
		work[4], work[5], work[6] = 1, float64(p.results()*pl.parts)/float64(units), float64(pl.parts)
	}
	return work
}

// eachPlan calls f with the plans for a tile that are worth a thought. Parts pay only while compute units lack work.
func eachPlan(p *problem, t *tile, units int, f func(plan)) {
	whole := newPlan(p, t, 1)
	f(whole)
	limit := min(maxParts, maxScratch/p.results(), p.k/max(2*t.K, 32), 8*units/whole.groups(p))
	for parts := 2; parts <= limit; parts += max(1, parts/3) {
		f(newPlan(p, t, parts))
	}
}

// choose returns the plan that the costs call fastest.
func (l ladder) choose(p *problem, units int) (best plan) {
	least := math.Inf(1)
	for i := range l {
		costs := l[i].costs(p.aligned)
		eachPlan(p, &l[i].Tile, units, func(pl plan) {
			work := pl.work(p, units)
			if ns := costs.of(&work); ns < least || best.tile == nil {
				best, least = pl, ns
			}
		})
	}
	return best
}

// computeUnits returns the number of the device's parts that each run whole groups.
func computeUnits(info *sycl.DeviceInfo) int {
	if isIntel(info) && info.Type == "gpu" {
		return max(1, info.ComputeUnits/16) // Intel counts vector engines, of which a core has up to 16
	}
	return max(1, info.ComputeUnits)
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }
