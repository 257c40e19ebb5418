package plan

import (
	"cmp"
	"slices"
)

// pack lays the blocks out largest first, each at the lowest offset that its conflicts leave. It returns nil if
// the conflicts are too many to list.
func (pr *problem) pack(bound int64) []int64 {
	conflicts, ok := pr.conflicts()
	if !ok {
		return nil
	}
	n := len(pr.blocks)
	queue, weight := make([]int32, n), make([]float64, n)
	for i := range pr.blocks {
		queue[i], weight[i] = int32(i), float64(pr.blocks[i].size)
	}
	return pr.retry(packBudget/(1+8*n+len(conflicts.items)/2), bound, weight, func(layout []int64) {
		slices.SortFunc(queue, func(a, b int32) int { return cmp.Or(cmp.Compare(weight[b], weight[a]), int(a-b)) })
		pr.firstFit(layout, queue, conflicts)
	})
}

// firstFit fills layout in the order of queue.
func (pr *problem) firstFit(layout []int64, queue []int32, conflicts adjacency) {
	for i := range layout {
		layout[i] = None
	}
	var starts, ends []int64
	for _, i := range queue {
		starts, ends = starts[:0], ends[:0]
		for _, j := range conflicts.of(i) {
			if layout[j] != None {
				starts, ends = append(starts, layout[j]), append(ends, layout[j]+pr.blocks[j].size)
			}
		}
		// Sorted apart, starts and ends pair up differently and still cover the same bytes.
		slices.Sort(starts)
		slices.Sort(ends)
		offset, size := int64(0), pr.blocks[i].size
		for k, start := range starts {
			if offset+size <= start {
				break
			}
			offset = pr.fit(ends[k], size)
		}
		layout[i] = offset
	}
}

// conflicts lists, for each block, those that it may not share bytes with, unless there are too many.
func (pr *problem) conflicts() (_ adjacency, ok bool) {
	positions := int32(len(pr.order))
	starting := group(int(positions), func(add func(_, _ int32)) {
		for i := range pr.blocks {
			for _, p := range pr.blocks[i].firsts {
				add(p, int32(i))
			}
		}
	})
	// gaps yields each block with the blocks that start from its own start on, yet not after all its uses.
	gaps := func(yield func(block int32, others []int32)) {
		for i := range pr.blocks {
			from := pr.blocks[i].firsts[0]
			for _, s := range pr.blocks[i].after {
				yield(int32(i), starting.items[starting.start[from]:starting.start[s.lo]])
				from = s.hi
			}
			yield(int32(i), starting.items[starting.start[from]:])
		}
	}
	var pairs int64
	gaps(func(_ int32, others []int32) { pairs += int64(len(others)) })
	if pairs > conflictBudget+conflictsPerBlock*int64(len(pr.blocks)) {
		return adjacency{}, false
	}
	return group(len(pr.blocks), func(add func(_, _ int32)) {
		gaps(func(i int32, others []int32) {
			for _, j := range others {
				if j > i {
					add(i, j)
					add(j, i)
				}
			}
		})
	}), true
}
