package plan

import "math/rand/v2"

// closeEnough reports whether a layout of size bytes is not worth improving.
func closeEnough(size, bound int64) bool { return size-bound <= bound/64 }

// retry calls lay, which fills a layout and favours the blocks of greater weight. It then raises the weights of
// those that ended up highest and tries again, up to retries times. It returns the smallest layout.
func (pr *problem) retry(retries int, bound int64, weight []float64, lay func(layout []int64)) []int64 {
	random := rand.New(rand.NewPCG(1, 1))
	layout, best := make([]int64, len(weight)), make([]int64, len(weight))
	least, stall := int64(maxBytes)+1, 0
	for range 1 + min(retries, maxRetries) {
		lay(layout)
		size := pr.bytes(layout)
		if stall++; size < least {
			least, stall = size, 0
			copy(best, layout)
		}
		if closeEnough(least, bound) || stall == maxStall {
			break
		}
		var top int64
		for i, offset := range layout {
			top = max(top, offset+pr.blocks[i].size)
		}
		goal := top - size + (least+bound)/2
		for i, offset := range layout {
			if offset+pr.blocks[i].size >= goal {
				// Chance keeps two blocks from changing places for ever.
				weight[i] *= float64(80+random.IntN(64)) / 64
			}
		}
	}
	return best
}
