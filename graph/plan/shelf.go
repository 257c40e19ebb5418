package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"
)

// shelf holds the blocks that the skyline has yet to place, in classes of equal weight to a power of two.
type shelf struct {
	items   []shelved // highest class first, then by start
	classes []class
	ends    []int32 // a binary tree of the least extent.hi; its leaves are items
}

type shelved struct {
	block, class int32
	extent       span
}

type class struct {
	from, to int   // in items
	shortest int32 // extent
}

func newShelf(blocks []block, weight []float64) *shelf {
	sh := &shelf{items: make([]shelved, len(blocks))}
	for i := range blocks {
		sh.items[i] = shelved{int32(i), int32(math.Ilogb(weight[i])), blocks[i].extent}
	}
	slices.SortFunc(sh.items, func(a, b shelved) int { return int(cmp.Or(b.class-a.class, a.block-b.block)) })

	leaves := 1 << bits.Len(uint(len(blocks)))
	sh.ends = slices.Repeat([]int32{math.MaxInt32}, 2*leaves)
	for i, item := range sh.items {
		sh.setEnd(i, item.extent.hi)
		if i == 0 || item.class != sh.items[i-1].class {
			sh.classes = append(sh.classes, class{from: i, shortest: math.MaxInt32})
		}
		c := &sh.classes[len(sh.classes)-1]
		c.to, c.shortest = i+1, min(c.shortest, item.extent.hi-item.extent.lo)
	}
	return sh
}

func (sh *shelf) setEnd(item int, end int32) {
	for t := len(sh.ends)/2 + item; t > 0; t /= 2 {
		sh.ends[t] = end
		end = min(end, sh.ends[t^1])
	}
}

// take removes the first block of the highest class that has one within s. It returns None if none has.
func (sh *shelf) take(s span) (int32, span) {
	for _, c := range sh.classes {
		if c.shortest > s.hi-s.lo {
			continue
		}
		items := sh.items[c.from:c.to]
		skip := sort.Search(len(items), func(i int) bool { return items[i].extent.lo >= s.lo })
		if skip == len(items) || items[skip].extent.lo+c.shortest > s.hi {
			continue
		}
		if i := sh.firstEnding(c.from+skip, s.hi); i < c.to {
			sh.setEnd(i, math.MaxInt32)
			return sh.items[i].block, sh.items[i].extent
		}
	}
	return None, span{}
}

// firstEnding returns the first item from from on that ends by end, or a number past the items.
func (sh *shelf) firstEnding(from int, end int32) int {
	leaves := len(sh.ends) / 2
	t := leaves + from
	for sh.ends[t] > end {
		if t++; t&(t-1) == 0 {
			return leaves
		}
		t >>= bits.TrailingZeros(uint(t))
	}
	for t < leaves {
		if t *= 2; sh.ends[t] > end {
			t++
		}
	}
	return t - leaves
}
