package device

import (
	"math"
	"slices"
)

// sample is the time of one plan on one of a search's shapes.
type sample struct {
	shape   int
	aligned bool
	work    costs
	ns      float64
}

// timedRung is a candidate with its samples.
type timedRung struct {
	rung
	samples []sample
}

// sharedCosts is the first of the costs that do not depend on the tile.
const sharedCosts = 4

// fit sets the costs, none negative, that give the least squared relative error, by coordinate descent.
func fit(rungs []*timedRung) {
	improve := func(rungs []*timedRung, i int, kinds ...bool) {
		var slope, curve float64
		for _, r := range rungs {
			for j := range r.samples {
				if s := &r.samples[j]; slices.Contains(kinds, s.aligned) {
					x := s.work[i] / s.ns
					slope, curve = slope+x*(1-r.costs(s.aligned).of(&s.work)/s.ns), curve+x*x
				}
			}
		}
		for _, r := range rungs {
			for _, aligned := range kinds {
				if c := r.costs(aligned); curve > 0 {
					c[i] = max(0, c[i]+slope/curve)
				}
			}
		}
	}
	for range 500 {
		for i := range len(costs{}) {
			if i >= sharedCosts {
				improve(rungs, i, false, true)
				continue
			}
			for j := range rungs {
				improve(rungs[j:j+1], i, false)
				improve(rungs[j:j+1], i, true)
			}
		}
	}
	for _, r := range rungs {
		for _, aligned := range []bool{false, true} {
			if !slices.ContainsFunc(r.samples, func(s sample) bool { return s.aligned == aligned }) {
				*r.costs(aligned) = *r.costs(!aligned)
			}
		}
	}
}

// logTime returns the mean logarithm of the times that the shapes took under the plans that the costs choose.
// A shape without a sample counts as an hour.
func logTime(rungs []*timedRung, shapes int) (mean float64) {
	predicted, taken := slices.Repeat([]float64{math.Inf(1)}, shapes), slices.Repeat([]float64{3600e9}, shapes)
	for _, r := range rungs {
		for _, s := range r.samples {
			if ns := r.costs(s.aligned).of(&s.work); ns < predicted[s.shape] {
				predicted[s.shape], taken[s.shape] = ns, s.ns
			}
		}
	}
	for _, ns := range taken {
		mean += math.Log(ns) / float64(shapes)
	}
	return mean
}

// pick makes a ladder of the rungs that work best together: it adds or exchanges one at a time while that
// gains 0.1%.
func pick(rungs []*timedRung, shapes int) (l ladder) {
	var chosen []*timedRung
	least := math.Inf(1)
	for {
		var best []*timedRung
		bar := least - 0.001
		for _, r := range rungs {
			for place := range min(len(chosen)+1, maxRungs) {
				next := slices.Concat(chosen[:place], []*timedRung{r}, chosen[min(place+1, len(chosen)):])
				if t := logTime(next, shapes); t < bar {
					best, bar = next, t
				}
			}
		}
		if best == nil {
			break
		}
		chosen, least = best, bar
	}
	for _, r := range chosen {
		l = append(l, r.rung)
	}
	return l
}
