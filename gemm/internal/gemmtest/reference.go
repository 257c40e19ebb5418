package gemmtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"unsafe"
)

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// wide is a sum in about twice the precision of float64: the rounded sum, and what rounding lost.
type wide struct{ sum, lost float64 }

func (w *wide) addProduct(x, y float64) {
	product := float64(x * y) // the conversion keeps the compiler from fusing it into the sum
	sum := w.sum + product
	part := sum - w.sum
	w.lost += math.FMA(x, y, -product) + (w.sum - (sum - part)) + (product - part)
	w.sum = sum
}

func (w wide) value() float64 {
	if math.IsInf(w.sum, 0) {
		return w.sum
	}
	return w.sum + w.lost
}

// expected returns an element of the result, given its value before, and how far rounding may take it from that.
func (c *Call[T]) expected(item, i, j int, before T) (want, tolerance float64) {
	var total wide
	var magnitude float64
	if c.Alpha != 0 && c.K > 0 {
		a, stepA, b, stepB := item*c.StrideA+i*c.LDA, 1, item*c.StrideB+j, c.LDB
		if c.TransA {
			a, stepA = item*c.StrideA+i, c.LDA
		}
		if c.TransB {
			b, stepB = item*c.StrideB+j*c.LDB, 1
		}
		var dot wide
		for p := range c.K {
			x, y := float64(c.A[a+p*stepA]), float64(c.B[b+p*stepB])
			dot.addProduct(x, y)
			magnitude += math.Abs(x * y)
		}
		total.addProduct(float64(c.Alpha), dot.value())
		magnitude *= math.Abs(float64(c.Alpha))
	}
	add := func(x, y T) {
		total.addProduct(float64(x), float64(y))
		magnitude += math.Abs(float64(x * y))
	}
	if c.Beta != 0 {
		add(c.Beta, before)
	}
	switch c.Bias {
	case BiasPerColumn:
		add(1, c.BiasValues[j])
	case BiasPerRow:
		add(1, c.BiasValues[i])
	}
	switch want = total.value(); {
	case math.IsNaN(want):
	case c.Activation == ReLU:
		want = max(want, 0)
	case c.Activation == Clamp:
		want = min(max(want, float64(c.Low)), float64(c.High))
	}
	if !(magnitude < math.Inf(1)) {
		return want, 0
	}
	// With operands of random sign the errors of a sum grow as the root of its length, in whatever order it is
	// taken. The bound that holds for any operands would hide a lost term once K is in the thousands.
	epsilon := 0x1p-23
	if sizeOf[T]() == 8 {
		epsilon = 0x1p-52
	}
	return want, (4 + math.Sqrt(float64(c.K))) * epsilon * magnitude
}

// effort is the number of multiplications that the reference may do for one product. Past it, the reference
// takes a sample that has an element of every row and every column, the corner, and elements that are
// NaN or have not changed.
const effort = 1 << 17

// verify checks C against the reference. before holds its rows as they were, without padding.
func (c *Call[T]) verify(before []T, r *rand.Rand) error {
	_, _, result := c.operands()
	var err error
	check := func(item, i, j int) {
		want, tolerance := c.expected(item, i, j, before[(item*c.M+i)*c.N+j])
		got := float64(c.C[item*result.stride+i*c.LDC+j])
		right := got == want || math.Abs(got-want) <= tolerance || math.IsNaN(got) && math.IsNaN(want)
		if !right && err == nil {
			err = fmt.Errorf("element [%d][%d] of product %d is %v, want %v ± %.2g", i, j, item, got, want, tolerance)
		}
	}
	suspects := c.M + c.N
	for item := range result.count {
		if c.M*c.N*c.K <= effort {
			for i := range c.M * c.N {
				check(item, i/c.N, i%c.N)
			}
			continue
		}
		for i := range c.M {
			check(item, i, r.IntN(c.N))
			for j, got := range c.C[item*result.stride+i*c.LDC:][:c.N] {
				if suspects > 0 && (math.IsNaN(float64(got)) || got == before[(item*c.M+i)*c.N+j]) {
					check(item, i, j)
					suspects--
				}
			}
		}
		for j := range c.N {
			check(item, r.IntN(c.M), j)
		}
		check(item, c.M-1, c.N-1)
	}
	return err
}
