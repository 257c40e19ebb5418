package plan

import (
	"container/heap"
	"math"
)

// skyline lays the blocks out as rectangles of extent by size, the long and large ones lowest. It returns nil if
// that cannot gain much on toBeat bytes.
func (pr *problem) skyline(toBeat int64) []int64 {
	change := make([]int64, len(pr.order)+1)
	for i := range pr.blocks {
		b := &pr.blocks[i]
		change[b.extent.lo] += b.size
		change[b.extent.hi] -= b.size
	}
	var bound, live int64
	for _, c := range change {
		live += c
		bound = max(bound, live)
	}
	if closeEnough(toBeat, bound) {
		return nil
	}
	weight := make([]float64, len(pr.blocks))
	for i := range pr.blocks {
		b := &pr.blocks[i]
		length := float64(b.extent.hi - b.extent.lo)
		weight[i] = length * length * math.Sqrt(float64(b.size))
	}
	return pr.retry(skylineBudget/(1+len(weight)), bound, weight, func(layout []int64) { pr.build(layout, newShelf(pr.blocks, weight)) })
}

// build fills layout from the bottom up. It takes the lowest ledge of what stands so far and puts a waiting block
// on it. A ledge on which none fits rises to its lower neighbour.
func (pr *problem) build(layout []int64, waiting *shelf) {
	end := int32(len(pr.order))

	// A ledge is known by the position at which it starts.
	type ledge struct {
		height     int64
		prev, next int32
	}
	const wall, gone = math.MaxInt64, -1
	ledges := make([]ledge, end+1)
	type entry struct {
		height int64
		at     int32
	}
	lowest := minHeap[entry]{less: func(a, b entry) bool { return a.height < b.height || (a.height == b.height && a.at < b.at) }}
	set := func(s span, height int64) {
		if s.lo < s.hi {
			ledges[s.lo].height, ledges[s.lo].next, ledges[s.hi].prev = height, s.hi, s.lo
			heap.Push(&lowest, entry{height, s.lo})
		}
	}
	ledges[end].height = wall
	set(span{0, end}, 0)

	for left := len(layout); left > 0; {
		e := heap.Pop(&lowest).(entry)
		if ledges[e.at].height != e.height {
			continue
		}
		s := span{e.at, ledges[e.at].next}
		for ledges[s.hi].height == e.height {
			ledges[s.hi].height, s.hi = gone, ledges[s.hi].next
		}
		i, extent := waiting.take(s)
		if i == None {
			height := ledges[s.hi].height
			if prev := ledges[s.lo].prev; s.lo > 0 {
				height = min(height, ledges[prev].height)
			}
			set(s, height)
			continue
		}
		layout[i] = pr.fit(e.height, pr.blocks[i].size)
		set(span{s.lo, extent.lo}, e.height)
		set(extent, layout[i]+pr.blocks[i].size)
		set(span{extent.hi, s.hi}, e.height)
		left--
	}
}
