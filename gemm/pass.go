package gemm

import "github.com/gosycl/gosycl/gemm/internal/kernel"

// pass says where a block lies along k. The first applies beta, and the last the bias and the clamp.
type pass uint8

const (
	firstPass pass = 1 << iota
	lastPass
	// These are not passes over C, but over the sums of a block that is done in slices.
	firstSlice pass = iota + 2
	laterSlice
	passes
)

// passAt returns the pass of the block from l to end, of k terms.
func passAt(l, end, k int) (at pass) {
	if l == 0 {
		at |= firstPass
	}
	if end >= k {
		at |= lastPass
	}
	return at
}

// of returns the pass's share of an epilogue.
func (at pass) of(e kernel.Epilogue) kernel.Epilogue {
	if at >= firstSlice {
		return kernel.Epilogue{Alpha: kernel.One}
	}
	if at&firstPass == 0 {
		e.Beta = kernel.One
	}
	if at&lastPass == 0 {
		e.Bias, e.Clamp = kernel.NoBias, false
	}
	return e
}
