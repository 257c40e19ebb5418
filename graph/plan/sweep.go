package plan

// sweep lays the blocks out as a first-fit allocator would, passing over the positions once. The bytes of
// a block are on offer at the positions that come after all its uses. Only the latest owner of a byte
// matters, as the earlier ones come before that one.
func (pr *problem) sweep() []int64 {
	positions := len(pr.order)
	// Step 0 is for the blocks without an entry: nothing is on offer yet.
	step := func(position int32) int32 { return position + 1 }
	var few spans
	events := group(positions+2, func(add func(_, _ int32)) {
		for i := range pr.blocks {
			few = append(few[:0], pr.blocks[i].after...).trim(sweepSpans)
			for _, s := range few {
				add(step(s.lo), int32(i))
				if int(s.hi) < positions {
					add(step(s.hi), int32(i))
				}
			}
		}
		for i := range pr.blocks {
			add(step(pr.blocks[i].entry), ^int32(i))
		}
	})

	layout := make([]int64, len(pr.blocks))
	line := newLine(len(pr.blocks), pr.arena)
	var top int64
	for _, i := range events.items {
		if i >= 0 {
			line.toggle(i)
			continue
		}
		size := pr.blocks[^i].size
		offset, ok := line.find(size)
		if !ok {
			if offset = top - line.freeAtTop(); pr.fit(offset, size) != offset {
				offset = pr.fit(top, size)
			}
			top = offset + size
		}
		line.take(^i, offset, size)
		layout[^i] = offset
	}
	return layout
}
