package gemmtest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// textbook multiplies untransposed matrices, with no epilogue.
func textbook(c Call[float32]) {
	for i := range c.M {
		for j := range c.N {
			var sum float32
			for p := range c.K {
				sum += c.A[i*c.LDA+p] * c.B[p*c.LDB+j]
			}
			c.C[i*c.LDC+j] = sum
		}
	}
}

func TestFaultsAreCaught(t *testing.T) {
	for name, test := range map[string]struct {
		multiply func(Call[float32])
		want     string
	}{
		"none":            {textbook, ""},
		"nothing is done": {func(Call[float32]) {}, "is NaN"},
		"a term is lost":  {func(c Call[float32]) { c.K--; textbook(c) }, "want"},
		"a row is lost":   {func(c Call[float32]) { c.M--; textbook(c) }, "is NaN"},
		"A is written":    {func(c Call[float32]) { textbook(c); c.A[c.K] = 0 }, "A was written"},
		"C is overrun":    {func(c Call[float32]) { textbook(c); c.C[c.N] = 0 }, "the padding of C was written"},
	} {
		t.Run(name, func(t *testing.T) {
			r := Suite[float32]{Multiply: func(c Call[float32]) error { test.multiply(c); return nil }}.runner(t)
			for _, c := range []Call[float32]{plain[float32](3, 4, 5, 0), plain[float32](20, 30, 2000, 0)} {
				if err := r.try(c.padded(1, 1, 1), true); test.want == "" {
					require.NoError(t, err)
				} else {
					require.ErrorContains(t, err, test.want)
				}
			}
		})
	}
}

func TestReferenceIsWiderThanFloat64(t *testing.T) {
	c := plain[float64](1, 1, 3, 0)
	c.A, c.B = []float64{1 + 0x1p-30, 0x1p-70, -1}, []float64{1 - 0x1p-30, 1, 1}
	want, _ := c.expected(0, 0, 0, 0)
	require.Equal(t, -0x1p-60+0x1p-70, want)
}
