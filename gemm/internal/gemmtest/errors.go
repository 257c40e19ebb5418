package gemmtest

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// oneMatrix multiplies blocks of one matrix, whose rows interleave but share no element, as LAPACK does.
func (r *runner[T]) oneMatrix() {
	for _, side := range []int{3, 40} {
		for transposes := range 4 {
			// A and B are the same block, and C stands to its left or right.
			for _, columns := range [][2]int{{0, side}, {side, 0}} {
				whole := make([]T, 2*side*side)
				for i := range whole {
					whole[i] = r.value()
				}
				c := r.varied(side, side, side, transposes)
				c.A, c.B, c.C, c.BiasValues = whole[columns[0]:], whole[columns[0]:], whole[columns[1]:], slices.Clone(whole[:c.biasLen()])
				c.LDA, c.LDB, c.LDC = 2*side, 2*side, 2*side
				var before []T
				for i := range side {
					before = append(before, c.C[i*c.LDC:][:side]...)
				}
				require.NoError(r.t, r.Multiply(c), "%v", c)
				require.NoError(r.t, c.verify(before, r.Rand), "%v", c)
			}
		}
	}
}

type mistake[T Float] struct {
	name string
	make func(c *Call[T])
}

func (r *runner[T]) mistakes() []mistake[T] {
	const huge = math.MaxInt/2 + 1
	shorten := func(s *[]T) { *s = (*s)[:len(*s)-1] }
	// within returns a slice as long as like, which starts at the last element of an operand.
	within := func(operand, like []T) []T { return operand[len(operand)-1:][:len(like)] }
	mistakes := []mistake[T]{
		{"negative m", func(c *Call[T]) { c.M = -1 }},
		{"negative n", func(c *Call[T]) { c.N = -1 }},
		{"negative k", func(c *Call[T]) { c.K = -1 }},
		{"small lda", func(c *Call[T]) { c.LDA-- }},
		{"small ldb", func(c *Call[T]) { c.LDB-- }},
		{"small ldc", func(c *Call[T]) { c.LDC-- }},
		{"negative lda", func(c *Call[T]) { c.LDA = -c.LDA }},
		{"short A", func(c *Call[T]) { shorten(&c.A) }},
		{"short B", func(c *Call[T]) { shorten(&c.B) }},
		{"short C", func(c *Call[T]) { shorten(&c.C) }},
		{"nil A", func(c *Call[T]) { c.A = nil }},
		{"nil C", func(c *Call[T]) { c.C = nil }},
		// Each side is one more than a multiple of four, so these offsets wrap round to 0.
		{"lda that overflows", func(c *Call[T]) { c.LDA = huge }},
		{"ldb that overflows", func(c *Call[T]) { c.LDB = huge }},
		{"ldc that overflows", func(c *Call[T]) { c.LDC = huge }},
		{"sides that overflow", func(c *Call[T]) {
			c.M, c.N, c.K, c.LDA, c.LDB, c.LDC = huge, huge, huge, huge, huge, huge
		}},
		{"C is A", func(c *Call[T]) { c.C = c.A[:len(c.C)] }},
		{"C starts at the end of A", func(c *Call[T]) { c.C = within(c.A, c.C) }},
		{"A starts at the end of C", func(c *Call[T]) { c.A = within(c.C, c.A) }},
		{"short bias per column", func(c *Call[T]) { c.Bias, c.BiasValues = BiasPerColumn, make([]T, c.N-1) }},
		{"short bias per row", func(c *Call[T]) { c.Bias, c.BiasValues = BiasPerRow, make([]T, c.M-1) }},
		{"nil bias", func(c *Call[T]) { c.Bias, c.BiasValues = BiasPerColumn, nil }},
		{"clamp upside down", func(c *Call[T]) { c.Activation, c.Low, c.High = Clamp, 1, -1 }},
		{"negative batch", func(c *Call[T]) { c.Batched, c.Count = true, -1 }},
		{"batch past A", func(c *Call[T]) {
			c.Batched, c.Count, c.StrideA, c.StrideC, c.C = true, 2, 1, len(c.C), c.C[:2*len(c.C)]
		}},
		{"batch past C", func(c *Call[T]) { c.Batched, c.Count, c.StrideC = true, 2, len(c.C) }},
		{"batch into one C", func(c *Call[T]) { c.Batched, c.Count = true, 2 }},
		{"negative stride", func(c *Call[T]) {
			c.Batched, c.Count, c.StrideA, c.StrideC, c.C = true, 2, -1, len(c.C), c.C[:2*len(c.C)]
		}},
		{"stride that overflows", func(c *Call[T]) { c.Batched, c.Count, c.StrideC = true, 5, huge }},
	}
	if r.CopiesB {
		return mistakes
	}
	return append(mistakes,
		mistake[T]{"C is B", func(c *Call[T]) { c.C = c.B[:len(c.C)] }},
		mistake[T]{"C starts at the end of B", func(c *Call[T]) { c.C = within(c.B, c.C) }},
		mistake[T]{"B starts at the end of C", func(c *Call[T]) { c.B = within(c.C, c.B) }},
	)
}

// errors makes each mistake just after the right call, whose checks a GEMM might remember.
func (r *runner[T]) errors() {
	for _, mistake := range r.mistakes() {
		r.t.Run(mistake.name, func(t *testing.T) {
			for _, size := range [][3]int{{5, 9, 13}, {69, 73, 65}} {
				room := 3 * 73 * 73 * size[0] / 69
				memory := make([]T, 3*room)
				for i := range memory {
					memory[i] = r.value()
				}
				for transposes := range 4 {
					c := plain[T](size[0], size[1], size[2], transposes)
					a, b, result := c.operands()
					c.A, c.B, c.C = memory[:a.len()], memory[room:][:b.len()], memory[2*room:][:result.len()]
					require.NoError(t, r.Multiply(c))
					c.C[0]++
					before := slices.Clone(memory)
					mistake.make(&c)
					require.Error(t, r.Multiply(c), "%v", c)
					require.True(t, sameBits(before, memory), "%v: memory was written", c)
				}
			}
		})
	}
}
