package shape_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/gemm/internal/shape"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOverlapAgreesWithCountingElements(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	operand := func() shape.Operand {
		columns := 1 + random.IntN(3)
		m := shape.Matrix{Rows: 1 + random.IntN(4), Columns: columns, LD: columns + random.IntN(12)}
		return shape.Operand{Matrix: m, Start: random.IntN(40), Len: 1000, Stride: random.IntN(25)}
	}
	outcomes := map[bool]int{}
	for range 50000 {
		count, c, a := 1+random.IntN(3), operand(), operand()
		each := func(o shape.Operand, f func(element int)) {
			for i := range count * o.Rows * o.Columns {
				f(o.Start + i/(o.Rows*o.Columns)*o.Stride + i/o.Columns%o.Rows*o.LD + i%o.Columns)
			}
		}
		var written [256]bool
		shared := false
		each(c, func(e int) { shared, written[e] = shared || written[e], true })
		each(a, func(e int) { shared = shared || written[e] })
		outcomes[shared]++
		if err := shape.CheckOperands(count, c, a); shared {
			require.ErrorIs(t, err, shape.ErrOverlap, "%d of %+v and %+v", count, c, a)
		} else {
			require.NoError(t, err, "%d of %+v and %+v", count, c, a)
		}
	}
	require.Greater(t, min(outcomes[false], outcomes[true]), 10000)
}
