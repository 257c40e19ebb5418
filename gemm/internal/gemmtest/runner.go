package gemmtest

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"unsafe"
)

// trace has each call printed before it is made, since a fault in generated code ends the process.
var trace = os.Getenv("GOSYCL_TEST_TRACE") != ""

// margin is the number of elements on each side of a row that are watched.
const margin = 16

// region is guarded memory with an operand in it.
type region[T Float] struct {
	memory []T
	start  int
	operand
	// saved is what the rows and their margins held before the call.
	saved []T
}

// place lays an operand against one of the guards, with random rows and with filler round them.
func (g *region[T]) place(t testing.TB, o operand, atEnd bool, filler T, value func() T) []T {
	if len(g.memory) <= o.len() {
		g.memory = guarded[T](t, o.len())
	}
	g.operand, g.start = o, 0
	if atEnd {
		g.start = len(g.memory) - o.len()
	}
	g.eachWindow(func(window []T) {
		for i := range window {
			window[i] = filler
		}
	})
	slice := g.memory[g.start : g.start+o.len() : g.start+o.len()]
	o.eachRow(func(at int) {
		for i := range o.columns {
			slice[at+i] = value()
		}
	})
	return slice
}

func (g *region[T]) eachWindow(f func([]T)) {
	g.eachRow(func(at int) {
		f(g.memory[max(0, g.start+at-margin):min(len(g.memory), g.start+at+g.columns+margin)])
	})
}

func (g *region[T]) save() {
	g.saved = g.saved[:0]
	g.eachWindow(func(window []T) { g.saved = append(g.saved, window...) })
}

func (g *region[T]) unchanged() bool {
	same, rest := true, g.saved
	g.eachWindow(func(window []T) { same, rest = same && sameBits(window, rest[:len(window)]), rest[len(window):] })
	return same
}

func sameBits[T Float](x, y []T) bool {
	view := func(s []T) []byte {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[T]())
	}
	return bytes.Equal(view(x), view(y))
}

// runner gives calls their operands, makes them and checks them.
type runner[T Float] struct {
	Suite[T]
	*rand.Rand
	t             *testing.T
	a, b, c, bias region[T]
	before        []T
	// special is the chance of each element to be a NaN, an infinity or zero.
	special float64
}

func (r *runner[T]) value() T {
	if r.special > 0 && r.Float64() < r.special {
		return T(pick(r.Rand, math.NaN(), math.Inf(1), math.Inf(-1), 0))
	}
	return T(2*r.Float64() - 1)
}

func pick[V any](r *rand.Rand, choices ...V) V { return choices[r.IntN(len(choices))] }

// fill gives a call its operands. Whatever must not be read is NaN: the padding of the inputs, A and B if alpha
// is 0, and C if beta is 0.
func (r *runner[T]) fill(c Call[T], atEnd bool) Call[T] {
	nan := T(math.NaN())
	values := func(scale T) func() T {
		if scale == 0 {
			return func() T { return nan }
		}
		return r.value
	}
	a, b, result := c.operands()
	c.A = r.a.place(r.t, a, atEnd, nan, values(c.Alpha))
	c.B = r.b.place(r.t, b, atEnd, nan, values(c.Alpha))
	c.C = r.c.place(r.t, result, atEnd, -777.25, values(c.Beta))
	c.BiasValues = r.bias.place(r.t, operand{rows: 1, columns: c.biasLen(), count: 1}, atEnd, nan, r.value)
	return c
}

// try makes a call on new operands that lie against the guards at their ends, or else at their starts.
func (r *runner[T]) try(c Call[T], atEnd bool) error {
	c = r.fill(c, atEnd)
	regions := []*region[T]{&r.a, &r.b, &r.bias, &r.c}
	for _, g := range regions {
		g.save()
	}
	r.before = r.before[:0]
	r.c.eachRow(func(at int) { r.before = append(r.before, c.C[at:at+c.N]...) })
	if trace {
		fmt.Fprintln(os.Stderr, c)
	}
	err := r.Multiply(c)
	if err == nil {
		err = c.verify(r.before, r.Rand)
	}
	rest := r.before
	r.c.eachRow(func(at int) { rest = rest[copy(c.C[at:at+c.N], rest):] })
	for i, g := range regions {
		if !g.unchanged() {
			err = errors.Join(err, fmt.Errorf("%s was written", []string{"A", "B", "the bias", "the padding of C"}[i]))
		}
	}
	if err != nil {
		return fmt.Errorf("%v: %w", c, err)
	}
	return nil
}

// check is try that ends the test on a failure.
func (r *runner[T]) check(c Call[T]) {
	if err := r.try(c, r.IntN(4) > 0); err != nil {
		r.t.Fatal(err)
	}
}

// plain returns C = op(A)·op(B) on dense matrices. The low two bits of transposes are those of A and B.
func plain[T Float](m, n, k, transposes int) Call[T] {
	return Call[T]{M: m, N: n, K: k, TransA: transposes&1 != 0, TransB: transposes&2 != 0, Alpha: 1}.padded(0, 0, 0)
}

// varied returns a product whose scales, padding, bias and activation are drawn at random.
func (r *runner[T]) varied(m, n, k, transposes int) Call[T] {
	c := plain[T](m, n, k, transposes)
	c.Alpha, c.Beta = pick[T](r.Rand, 1, 1, -0.75), pick[T](r.Rand, 0, 0, 1, 1.5)
	c.Bias = pick(r.Rand, NoBias, NoBias, BiasPerColumn, BiasPerRow)
	c.Activation, c.Low, c.High = pick(r.Rand, Identity, Identity, Identity, Identity, ReLU, Clamp), -1.5, 2
	if r.IntN(2) == 0 {
		return c
	}
	return c.padded(r.IntN(20), r.IntN(20), r.IntN(20))
}
