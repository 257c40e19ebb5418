package shape

// batchesOverlap compares each matrix of c with those of in that reach into its extent.
func batchesOverlap(count int, c, in Operand) bool {
	if in.Extent() == 0 || in.Start >= c.Start+c.span(count) || c.Start >= in.Start+in.span(count) {
		return false
	}
	for i := range count {
		offset := in.Start - c.Start - i*c.Stride
		first, last := 0, 0
		if in.Stride > 0 {
			first, last = max(0, (-offset-in.Extent())/in.Stride), min(count-1, (c.Extent()-offset)/in.Stride)
		}
		for j := first; j <= last; j++ {
			if overlap(c.Matrix, in.Matrix, offset+j*in.Stride) {
				return true
			}
		}
	}
	return false
}

// overlap reports whether x, at 0, and y, at offset, share an element. Neither is empty.
func overlap(x, y Matrix, offset int) bool {
	if y.Rows < x.Rows {
		x, y, offset = y, x, -offset
	}
	for row := range x.Rows {
		// Only the first row of y that ends after this one starts can be the one that meets it.
		start, first := row*x.LD-offset, 0
		if start >= y.Columns {
			first = (start-y.Columns)/y.LD + 1
		}
		if first < y.Rows && first*y.LD < start+x.Columns {
			return true
		}
	}
	return false
}
