package plan

// exactSize lays the blocks out by the rule of DPC++'s graphs: a block takes over from the nearest one of the
// same size that ends at an ancestor of its beginning, and otherwise gets new bytes. ends gives these two
// positions, either of which may be None.
func (pr *problem) exactSize(ends func(*block) (begin, end int32)) []int64 {
	r := pr.reach
	byNode := func(pick func(begin, end int32) int32) adjacency {
		return group(len(pr.order), func(add func(_, _ int32)) {
			for i := range pr.blocks {
				if p := pick(ends(&pr.blocks[i])); p != None {
					add(r.node[p], int32(i))
				}
			}
		})
	}
	beginning := byNode(func(begin, _ int32) int32 { return begin })
	ending := byNode(func(_, end int32) int32 { return end })

	layout := make([]int64, len(pr.blocks))
	var top int64
	extend := func(i int32) {
		layout[i] = pr.fit(top, pr.blocks[i].size)
		top = layout[i] + pr.blocks[i].size
	}
	for i := range pr.blocks {
		if begin, _ := ends(&pr.blocks[i]); begin == None {
			extend(int32(i))
		}
	}

	type ended struct{ block, rank int32 }
	idle := map[int64][]ended{} // by size, oldest first; all but the first may be taken already
	taken := make([]bool, len(pr.blocks))
	search := newSearch(len(pr.order))
	budget := searchBudget
	// donor returns the block that one of size bytes, beginning at a node, takes over from, or None.
	donor := func(node int32, size int64) int32 {
		found, oldest := int32(None), idle[size][0]
		search.run(node, pr.pred, func(v int32) verdict {
			switch {
			case v == node:
				return descend
			case search.edges > budget:
				return stop
			case pr.rank[v] < oldest.rank:
				return prune
			}
			for _, j := range ending.of(v) {
				if !taken[j] && pr.blocks[j].size == size {
					found = j
					return stop
				}
				if budget--; search.edges > budget {
					return stop
				}
			}
			return descend
		})
		// Where the search was cut short, the oldest is the likeliest to be an ancestor. On a chain it always is.
		if found == None && r.before(r.position[pr.order[oldest.rank]], r.position[node]) {
			return oldest.block
		}
		return found
	}

	for rank, node := range pr.order {
		for _, i := range beginning.of(node) {
			budget += searchPerBlock
			size, j := pr.blocks[i].size, int32(None)
			if len(idle[size]) > 0 {
				j = donor(node, size)
			}
			if j == None {
				extend(i)
				continue
			}
			layout[i], taken[j] = layout[j], true
			list := idle[size]
			for len(list) > 0 && taken[list[0].block] {
				list = list[1:]
			}
			idle[size] = list
		}
		for _, i := range ending.of(node) {
			size := pr.blocks[i].size
			idle[size] = append(idle[size], ended{i, int32(rank)})
		}
	}
	return layout
}

// exactSizeBound returns a size that no layout can beat in which only blocks of equal size share.
func (pr *problem) exactSizeBound() (total int64) {
	idle := map[int64]int64{}
	pr.replay(func(size, sign int64) {
		if sign > 0 && idle[size] == 0 {
			total += size
		} else {
			idle[size] -= sign
		}
	})
	return total
}

// byMarkers gives the rule as DPC++ has it.
func byMarkers(b *block) (begin, end int32) { return b.alloc, b.free }

// byUses gives the rule as if the markers lay tight round the uses.
func byUses(b *block) (begin, end int32) { return b.entry, b.exit }
