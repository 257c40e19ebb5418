package gemm

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// The sums are whole numbers, so they are exact in any order, and the wanted ones can be written down.
func TestDeepProductGoesInWaves(t *testing.T) {
	if ISA() == "portable" {
		t.Skip("the portable path does not cut k")
	}
	const m, n, k, ldc, threads = 90, 100, 40001, 103, 8
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
	a, b, bias := make([]float64, k*m), make([]float64, k*n), make([]float64, m)
	var weight float64
	for l := range k {
		for i := range m {
			a[l*m+i] = float64(i * (l % 7))
		}
		for j := range n {
			b[l*n+j] = float64((j - 20) * (l % 5))
		}
		weight += float64(l % 7 * (l % 5))
	}
	want := slices.Repeat([]float64{-1}, m*ldc)
	for i := range m {
		bias[i] = float64(i)
		for j := range n {
			want[i*ldc+j] = max(0, 2*weight*float64(i*(j-20))+bias[i])
		}
	}

	plan, err := NewPlan[float64](Trans, NoTrans, m, n, k, 2, m, n, 0, ldc, BiasPerRow(bias), ReLU())
	require.NoError(t, err)
	require.NotNil(t, plan.schedule.gridFor(purpose{threads, true}).layers)
	require.Less(t, plan.schedule.layersAtOnce()*plan.schedule.blockK, k)
	for range 3 {
		c := slices.Repeat([]float64{-1}, m*ldc)
		for i := range m * n {
			c[i/n*ldc+i%n] = math.NaN()
		}
		require.NoError(t, plan.Run(a, b, c))
		require.True(t, slices.Equal(want, c))
		Release()
	}
}
