//go:build linux

package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/gosycl/gosycl/bench/internal/measure"
	"github.com/gosycl/gosycl/bench/internal/table"
)

// ranked returns the results that have a peer, from the worst ratio to the best.
func (s series) ranked() []result {
	results := slices.DeleteFunc(slices.Clone(s.results), func(r result) bool { return len(r.peers) == 0 })
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.ratio(), b.ratio()) })
	return results
}

func mean(results []result, value func(result) float64) float64 {
	values := make([]float64, len(results))
	for i, r := range results {
		values[i] = value(r)
	}
	return measure.GeometricMean(values)
}

func summary(all []series) *table.Table {
	t := table.New("Class", "Type", "Threads", "Shapes", "gosycl, GFLOP/s", "Best peer", "Ratio", "Target", "Limit", "Worst ratio", "Worst shape")
	for _, s := range all {
		row := []string{s.name, s.element, strconv.Itoa(s.threads), strconv.Itoa(len(s.results)),
			fmt.Sprintf("%.1f", mean(s.results, func(r result) float64 { return r.ours }))}
		ranked := s.ranked()
		if len(ranked) == 0 {
			t.Add(append(row, "none ran", "", "", "", "", "")...)
			continue
		}
		limit := ""
		if ranked[0].limit > 0 {
			limit = fmt.Sprintf("%.2f", mean(ranked, func(r result) float64 { return r.limit / r.peers[r.best()] }))
		}
		t.Add(append(row, fmt.Sprintf("%.1f", mean(ranked, func(r result) float64 { return r.peers[r.best()] })),
			fmt.Sprintf("%.2f", mean(ranked, result.ratio)), fmt.Sprintf("%.2f", s.target), limit,
			fmt.Sprintf("%.2f", ranked[0].ratio()), ranked[0].String())...)
	}
	return t
}

// details returns a row of GFLOP/s for each shape.
func (s series) details() *table.Table {
	seen := map[string]float64{}
	for _, r := range s.results {
		maps.Copy(seen, r.peers)
	}
	names := slices.Sorted(maps.Keys(seen))
	header := append([]string{s.name + ", " + s.element, "Ratio", "gosycl"}, names...)
	if s.results[0].limit > 0 {
		header = append(header, "Limit")
	}
	t := table.New(header...)
	alone := slices.DeleteFunc(slices.Clone(s.results), func(r result) bool { return len(r.peers) > 0 })
	for _, r := range append(s.ranked(), alone...) {
		row := []string{r.String(), "", fmt.Sprintf("%.1f", r.ours)}
		if len(r.peers) > 0 {
			row[1] = fmt.Sprintf("%.2f", r.ratio())
		}
		for _, name := range names {
			cell := ""
			if speed, ok := r.peers[name]; ok {
				cell = fmt.Sprintf("%.1f", speed)
			}
			row = append(row, cell)
		}
		if r.limit > 0 {
			row = append(row, fmt.Sprintf("%.1f", r.limit))
		}
		t.Add(row...)
	}
	return t
}

// allocations returns the most that one call of a small shape allocated, if any was run.
func allocations(all []series) (most float64, ok bool) {
	for _, s := range all {
		if s.name == "small" && s.threads == 1 {
			for _, r := range s.results {
				most, ok = max(most, r.allocations), true
			}
		}
	}
	return most, ok
}
