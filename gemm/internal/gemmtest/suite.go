package gemmtest

import (
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"
)

// Suite tests one way to multiply.
type Suite[T Float] struct {
	// Multiply does a call, or returns an error and leaves C alone. It is called from several goroutines.
	Multiply func(Call[T]) error
	// CopiesB marks a GEMM that works on a copy of one B. C may overlap that, and a batch has a StrideB of 0.
	CopiesB bool
	// SmallMemory marks a GEMM that cannot be given an operand of over 8 GiB, however sparse.
	SmallMemory bool
}

// Run runs the suite as subtests of t. With -short it takes a part of each.
func (s Suite[T]) Run(t *testing.T) {
	for _, test := range []struct {
		name string
		run  func(*runner[T])
	}{
		{"edges", (*runner[T]).edges},
		{"epilogues", (*runner[T]).epilogues},
		{"empty", (*runner[T]).empty},
		{"skinny", (*runner[T]).skinny},
		{"blocked", (*runner[T]).blocked},
		{"strides", (*runner[T]).strides},
		{"batches", (*runner[T]).batches},
		{"not finite", (*runner[T]).notFinite},
		{"far offsets", (*runner[T]).farOffsets},
		{"same bits", (*runner[T]).sameBits},
		{"properties", (*runner[T]).properties},
		{"one matrix", (*runner[T]).oneMatrix},
		{"errors", (*runner[T]).errors},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(s.runner(t)) })
	}
}

// runner seeds from the test's name, so that each path sees other cases, and the same ones every time.
func (s Suite[T]) runner(t *testing.T) *runner[T] {
	return &runner[T]{Suite: s, t: t, Rand: rand.New(rand.NewPCG(1, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))}
}

// sample is check for the long lists, of which -short takes one in sixteen.
func (r *runner[T]) sample(c Call[T]) {
	if !testing.Short() || r.IntN(16) == 0 {
		r.check(c)
	}
}

// edges covers every remainder of every tile: 70 is past four vectors of 16.
func (r *runner[T]) edges() {
	const side = 70
	for m := 1; m <= side; m++ {
		for n := 1; n <= side; n++ {
			r.sample(r.varied(m, n, 1+r.IntN(pick(r.Rand, 4, 4, 9, 20)), r.IntN(4)))
		}
	}
	for transposes := range 4 {
		for size := 1; size <= side; size++ {
			other := func() int { return 1 + r.IntN(pick(r.Rand, 4, 17, side)) }
			r.sample(r.varied(size, other(), other(), transposes))
			r.sample(r.varied(other(), size, other(), transposes))
			r.sample(r.varied(other(), other(), size, transposes))
		}
		for i := range 17 * 17 {
			r.sample(r.varied(1+i/17, 1+i%17, 1+r.IntN(35), transposes))
		}
	}
}

// epilogues takes every combination that a kernel may be specialised on.
func (r *runner[T]) epilogues() {
	for _, size := range [][3]int{{5, 7, 3}, {19, 37, 18}, {1, 70, 40}, {45, 2, 70}} {
		for i := range 4 * 3 * 3 * 3 * 3 {
			c := plain[T](size[0], size[1], size[2], i%4)
			c.Alpha, c.Beta = []T{1, -0.75, 0}[i/4%3], []T{0, 1, 1.5}[i/12%3]
			c.Bias, c.Activation, c.Low, c.High = Bias(i/36%3), Activation(i/108), -0.5, 0.25
			r.sample(c)
		}
	}
}

func (r *runner[T]) empty() {
	for transposes := range 4 {
		for range 8 {
			for _, size := range [][3]int{{0, 5, 3}, {5, 0, 3}, {5, 19, 0}, {0, 0, 0}, {130, 70, 0}} {
				r.check(r.varied(size[0], size[1], size[2], transposes))
			}
		}
	}
}

func (r *runner[T]) skinny() {
	for few := 1; few <= 17; few++ {
		for transposes := range 4 {
			many, k := 65+r.IntN(100), 65+r.IntN(100)
			switch r.IntN(6) {
			case 0:
				many += 1000
			case 1:
				k += 1000
			}
			r.sample(r.varied(few, many, k, transposes))
			r.sample(r.varied(many, few, k, transposes))
		}
	}
	for transposes := range 4 {
		r.check(r.varied(1+r.IntN(6), 1+r.IntN(6), 20000+r.IntN(64), transposes))
	}
}

// strides gives some of the matrices rows that fall into the same sets of a cache, which changes what is packed.
func (r *runner[T]) strides() {
	side := func() int { return 1 + r.IntN(pick(r.Rand, 10, 40, 40, 250)) }
	for range 400 {
		c := r.varied(side(), side(), side(), r.IntN(4))
		for _, ld := range []*int{&c.LDA, &c.LDB, &c.LDC} {
			*ld = max(*ld, pick(r.Rand, 0, 256, 512, 1024, 1024))
		}
		r.sample(c)
	}
}

// blocked passes the cache blocks of each dimension, with a bias and an activation that must be applied only once.
func (r *runner[T]) blocked() {
	for _, size := range [][3]int{
		{1030, 1100, 20}, {40, 1030, 1100}, {1100, 40, 1030}, {3, 1100, 1030}, {1030, 3, 1100},
		{100, 130, 2100}, {4200, 70, 70}, {70, 4200, 70}, {260, 270, 530},
	} {
		transposes := r.IntN(4)
		c := r.varied(size[0]+r.IntN(16), size[1]+r.IntN(16), size[2]+r.IntN(16), transposes)
		c.Bias, c.Activation = pick(r.Rand, BiasPerColumn, BiasPerRow), pick(r.Rand, Identity, ReLU)
		r.sample(c)
		r.sample(r.varied(size[0], size[1], size[2], 3-transposes))
	}
	for transposes := range 4 {
		c := r.varied(128, 256, 128, transposes)
		c.LDA, c.LDB, c.LDC = 1024, 1024, 1024
		r.check(c)
	}
}

// batch makes a batch in which A or B may be shared.
func (r *runner[T]) batch(c Call[T], count int) Call[T] {
	c = c.batched(count, pick(r.Rand, 0, 0, 5))
	if r.IntN(4) == 0 {
		c.StrideA = 0
	}
	if r.IntN(4) == 0 || r.CopiesB {
		c.StrideB = 0
	}
	return c
}

func (r *runner[T]) batches() {
	for transposes := range 4 {
		for _, size := range [][4]int{{3, 5, 4, 1}, {3, 5, 4, 2}, {8, 8, 8, 300}, {17, 33, 9, 7}, {1, 90, 70, 3}, {5, 6, 0, 3}, {70, 90, 110, 5}} {
			r.check(r.batch(r.varied(size[0], size[1], size[2], transposes), size[3]))
		}
	}
}

// notFinite follows each product that has NaNs and infinities with a smaller, clean one, which would pick
// them up from scratch memory.
func (r *runner[T]) notFinite() {
	for transposes := range 4 {
		for _, size := range [][3]int{{4, 4, 4}, {16, 32, 16}, {33, 47, 21}, {2, 200, 130}, {200, 3, 130}, {112, 144, 160}} {
			m, n, k := size[0], size[1], size[2]
			for _, r.special = range []float64{0.3 / float64(k), 0.3 / float64(k), 1} {
				r.sample(r.varied(m, n, k, transposes))
			}
			r.special = 0
			r.sample(r.varied(m-1, n-1, k-1, transposes))
		}
	}
}

// farOffsets puts the last row of each operand in turn, and then the last of a batch, past 2³¹ elements.
func (r *runner[T]) farOffsets() {
	if !sparseMemory || r.SmallMemory {
		r.t.Skip("needs a sparse mapping")
	}
	const far = 1<<31 + 1<<10
	for transposes := range 4 {
		for _, size := range [][3]int{{2, 2, 2}, {7, 19, 5}, {3, 130, 90}, {130, 3, 90}, {80, 90, 100}} {
			for which := range 3 {
				c := r.varied(size[0], size[1], size[2], transposes)
				a, b, result := c.operands()
				*[]*int{&c.LDA, &c.LDB, &c.LDC}[which] = far/([]operand{a, b, result}[which].rows-1) + 1
				r.sample(c)
			}
		}
		c := r.batch(r.varied(9, 10, 11, transposes), 2)
		c.StrideA, c.StrideC = far, far
		if !r.CopiesB {
			c.StrideB = far
		}
		r.check(c)
	}
}

// sameBits repeats products, alone and then while others compete for the threads.
func (r *runner[T]) sameBits() {
	sizes := [][3]int{{200, 210, 220}, {4, 700, 900}, {20, 20, 9000}}
	if testing.Short() {
		sizes = sizes[:1]
	}
	for _, size := range sizes {
		for _, threads := range []int{0, 1, 3} {
			c := r.varied(size[0], size[1], size[2], r.IntN(4))
			c.Threads = threads
			r.check(c)
			c = r.fill(c, true)
			results := make([][]T, 4)
			multiply := func(i int) error {
				own := c
				own.C = slices.Clone(c.C)
				results[i] = own.C
				return r.Multiply(own)
			}
			require.NoError(r.t, multiply(0))
			var group errgroup.Group
			for i := 1; i < len(results); i++ {
				group.Go(func() error { return multiply(i) })
			}
			require.NoError(r.t, group.Wait())
			for _, result := range results[1:] {
				require.True(r.t, sameBits(results[0], result), "%v: two runs differ", c)
			}
		}
	}
}

func (r *runner[T]) properties() {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		require.NoError(r.t, seed.Value.Set("1"))
	}
	side := rapid.OneOf(rapid.IntRange(0, 20), rapid.IntRange(0, 150))
	scale := rapid.Map(rapid.IntRange(-8, 8), func(quarters int) T { return T(quarters) / 4 })
	pad := rapid.IntRange(0, 40)
	rapid.Check(r.t, func(t *rapid.T) {
		r.Rand = rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		c := plain[T](side.Draw(t, "m"), side.Draw(t, "n"), side.Draw(t, "k"), rapid.IntRange(0, 3).Draw(t, "transposes"))
		c = c.padded(pad.Draw(t, "padA"), pad.Draw(t, "padB"), pad.Draw(t, "padC"))
		c.Alpha, c.Beta, c.Low = scale.Draw(t, "alpha"), scale.Draw(t, "beta"), scale.Draw(t, "low")
		c.High = c.Low + T(rapid.IntRange(0, 3).Draw(t, "range"))
		c.Bias = Bias(rapid.IntRange(0, 2).Draw(t, "bias"))
		c.Activation = Activation(rapid.IntRange(0, 2).Draw(t, "activation"))
		c.Threads = rapid.IntRange(0, 4).Draw(t, "threads")
		if rapid.Bool().Draw(t, "batched") {
			c = r.batch(c, rapid.IntRange(1, 3).Draw(t, "count"))
		}
		require.NoError(t, r.try(c, rapid.Bool().Draw(t, "atEnd")))
	})
}
