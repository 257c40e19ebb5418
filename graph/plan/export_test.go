package plan

import "math"

// Layouts returns the offsets, by allocation, of every candidate that New chooses from, on the line on which
// an arena starts at each multiple of arena. A faulty candidate could otherwise hide behind a smaller one.
func Layouts(g Graph, limits Limits) (layouts []map[int]int64, arena int64) {
	d, _ := newDAG(g)
	pr := newProblem(g, limits, d, newReach(d))
	for _, layout := range [][]int64{pr.sweep(), pr.skyline(math.MaxInt64), pr.pack(pr.peak()), pr.exactSize(byMarkers), pr.exactSize(byUses)} {
		offsets := map[int]int64{}
		for i, offset := range layout {
			offsets[pr.blocks[i].index] = offset
		}
		layouts = append(layouts, offsets)
	}
	return layouts, pr.arena
}
