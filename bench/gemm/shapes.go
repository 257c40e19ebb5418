//go:build linux

package main

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
)

// shape is a product C(m×n) = op(A)·op(B) of row-major matrices. ta and tb are 1 for a transposed operand.
type shape struct {
	m, n, k, ta, tb int
	// stride is the leading dimension of all three matrices, or 0 if they are dense.
	stride int
}

func (s shape) String() string {
	text := fmt.Sprintf("%dx%dx%d:%c%c", s.m, s.n, s.k, "NT"[s.ta], "NT"[s.tb])
	if s.stride != 0 {
		text += fmt.Sprintf(":%d", s.stride)
	}
	return text
}

var shapeSyntax = regexp.MustCompile(`^([1-9]\d{0,5})x([1-9]\d{0,5})x([1-9]\d{0,5})(?::([NT])([NT]))?(?::([1-9]\d{0,5}))?$`)

func parseShape(text string) (shape, error) {
	parts := shapeSyntax.FindStringSubmatch(text)
	if parts == nil {
		return shape{}, fmt.Errorf("%q is not MxNxK, MxNxK:NT or MxNxK:NT:stride", text)
	}
	number := func(i int) int { n, _ := strconv.Atoi(parts[i]); return n }
	transposed := map[string]int{"T": 1}
	return shape{number(1), number(2), number(3), transposed[parts[4]], transposed[parts[5]], number(6)}, nil
}

func (s shape) flops() float64 { return 2 * float64(s.m) * float64(s.n) * float64(s.k) }

// matrix is the storage of an operand.
type matrix struct{ rows, ld int }

func (x matrix) len() int { return x.rows * x.ld }

func (s shape) matrices() (a, b, c matrix) {
	stored := func(rows, columns, transposed int) matrix {
		if transposed == 1 {
			rows, columns = columns, rows
		}
		return matrix{rows, max(columns, s.stride)}
	}
	return stored(s.m, s.k, s.ta), stored(s.k, s.n, s.tb), stored(s.m, s.n, 0)
}

// mode is the way in which gosycl is called.
type mode int

const (
	plain   mode = iota // Sgemm or Dgemm, beside the BLAS libraries
	planned             // a Plan, beside libxsmm
	layer               // packed weights, bias and ReLU, beside a BLAS followed by the same epilogue
)

// class is a family of shapes, with the ratio to the best peer that gosycl aims for.
type class struct {
	name, about string
	mode        mode
	target      float64
	allCores    bool
	// bounded classes are also set beside the limits of the hardware.
	bounded bool
	draw    func(sides) shape
}

var classes = []class{
	{name: "small", about: "each side 2 to 32", target: 2, draw: func(r sides) shape {
		return shape{m: r.even(2, 32), n: r.even(2, 32), k: r.even(2, 32)}
	}},
	{name: "plan", about: "each side 8 to 64, prepared; NN and TN, all that libxsmm prepares", mode: planned, target: 1, draw: func(r sides) shape {
		return shape{m: r.even(8, 64), n: r.even(8, 64), k: r.even(8, 64)}
	}},
	{name: "skinny", about: "M or N 1 to 16, the others 256 to 4096", target: 1.25, bounded: true, draw: func(r sides) shape {
		s := shape{m: r.even(1, 16), n: r.wide(256, 4096), k: r.wide(256, 4096)}
		if r.IntN(2) == 0 {
			s.m, s.n = s.n, s.m
		}
		return s
	}},
	{name: "dense", about: "M 1 to 64, the others 256 to 4096; packed weights, bias, ReLU", mode: layer, target: 1.5, bounded: true, draw: func(r sides) shape {
		return shape{m: r.wide(1, 64), n: r.wide(256, 4096), k: r.wide(256, 4096)}
	}},
	{name: "large", about: "each side 64 to 4096", target: 1, draw: large},
	{name: "parallel", about: "each side 64 to 4096, all cores", target: 1, allCores: true, draw: large},
	{name: "any", about: "each side 1 to 2048", target: 0.85, draw: func(r sides) shape {
		return shape{m: r.wide(1, 2048), n: r.wide(1, 2048), k: r.wide(1, 2048)}
	}},
	{name: "pow2", about: "sides of 4 to 1024 and strides of 1024 to 4096, all powers of two", target: 0.85, draw: func(r sides) shape {
		return shape{m: 1 << r.even(2, 10), n: 1 << r.even(2, 10), k: 1 << r.even(2, 10), stride: 1 << r.even(10, 12)}
	}},
}

func large(r sides) shape {
	return shape{m: r.wide(64, 4096), n: r.wide(64, 4096), k: r.wide(64, 4096)}
}

// shapes draws from the class, taking the transposes in turn. A longer list starts with the shorter one.
func (c class) shapes(seed uint64, count int) []shape {
	r := sides{rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(c.name)))))}
	shapes := make([]shape, count)
	for i := range shapes {
		shapes[i] = c.draw(r)
		shapes[i].ta = i % 2
		if c.mode != planned {
			shapes[i].tb = i / 2 % 2
		}
	}
	return shapes
}

type sides struct{ *rand.Rand }

// even draws every size from low to high equally often.
func (r sides) even(low, high int) int { return low + r.IntN(high-low+1) }

// wide draws every octave equally often.
func (r sides) wide(low, high int) int {
	return int(float64(low) * math.Pow(float64(high+1)/float64(low), r.Float64()))
}
