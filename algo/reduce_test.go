package algo_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/algo"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

func checkExtremes[T algo.Number](r Rig, x *sycl.Buffer[T], values []T) {
	r.Helper()
	least, errMin := algo.Min(r.Context(), r.Queue, x)
	greatest, errMax := algo.Max(r.Context(), r.Queue, x)
	at, errAt := algo.ArgMax(r.Context(), r.Queue, x)
	if len(values) == 0 {
		for _, err := range []error{errMin, errMax, errAt} {
			require.ErrorIs(r, err, algo.ErrEmpty)
		}
		return
	}
	want := []T{slices.Min(values), slices.Max(values)}
	isNaN := func(v T) bool { return math.IsNaN(float64(v)) }
	got := []T{Must(least, errMin)(r), Must(greatest, errMax)(r)}
	if isNaN(want[0]) {
		require.True(r, isNaN(got[0]) && isNaN(got[1]), "got %v", got)
		require.Equal(r, slices.IndexFunc(values, isNaN), Must(at, errAt)(r))
		return
	}
	same(r, want, got)
	require.Equal(r, slices.Index(values, want[1]), Must(at, errAt)(r), "of %d", len(values))
}

func checkSums[S, T algo.Number](r Rig, x *sycl.Buffer[T], values []T) {
	r.Helper()
	n := len(values)
	sums := make([]S, n+1)
	for i, v := range values {
		sums[i+1] = sums[i] + S(v)
	}
	same(r, sums[n:], []S{Must(algo.SumAs[S](r.Context(), r.Queue, x))(r)})
	all := Zeros[S](r, n+1)
	dst := view(r, all, 0, n)
	require.NoError(r, algo.InclusiveSum(r.Context(), r.Queue, dst, x))
	same(r, append(slices.Clone(sums[1:]), 0), Download(r, all))
	require.NoError(r, algo.ExclusiveSum(r.Context(), r.Queue, dst, x))
	same(r, sums[:n], Download(r, dst))
}

func checkReductions[S, T algo.Number](r Rig, values []T) {
	r.Helper()
	x := Upload(r, values...)
	checkExtremes(r, x, values)
	checkSums[S](r, x, values)
}

func TestReductionsAndPrefixSumsOfAnyLength(t *testing.T) {
	eachGeometry(t, func(r Rig) {
		for _, n := range lengths {
			checkReductions[float32](r, randoms[float32](n, -200, 200))
			// The maximum comes first at any place, among others like it.
			for _, first := range []int{0, n / 3, n - n/50 - 1, n - 1} {
				values := slices.Repeat([]float32{float32(math.Inf(-1))}, n)
				for i := max(first, 0); i < n; i += 5 {
					values[i] = -1
				}
				checkExtremes(r, Upload(r, values...), values)
			}
		}
		nan, minusZero := float32(math.NaN()), float32(math.Copysign(0, -1))
		for _, values := range [][]float32{{minusZero, 0}, {0, minusZero}, {1, float32(math.Inf(1)), -nan, nan}, {nan, 1}, {1e-45, 0}} {
			checkExtremes(r, Upload(r, values...), values)
			long := slices.Concat(slices.Repeat(values[:1], 40000), values, slices.Repeat(values[:1], 40000))
			checkExtremes(r, Upload(r, long...), long)
		}
	})
}

func TestReductionsOfOtherTypes(t *testing.T) {
	r := oneDevice(t)
	checkReductions[int8](r, randoms[int8](70001, -128, 128))
	checkReductions[uint32](r, randoms[uint16](70001, 0, 1<<16))
	checkReductions[float64](r, randoms[float64](4000, -1e9, 1e9))
	checkExtremes(r, Zeros[uint16](r, 70001), make([]uint16, 70001))
	negative := randoms[int8](70001, -128, 0)
	checkSums[int64](r, Upload(r, negative...), negative)
}

func TestReductionsOfViews(t *testing.T) {
	Each(t, func(r Rig) {
		values := randoms[float32](40000, -200, 200)
		x, results := view(r, Upload(r, values...), 77, 39001), Zeros[float32](r, 3)
		values = values[77:39001]
		checkSums[float32](r, x, values)
		require.NoError(r, algo.MaxInto(r.Context(), r.Queue, view(r, results, 1, 2), x))
		same(r, []float32{0, slices.Max(values), 0}, Download(r, results))
	})
}

func TestFloatSumsAreAccurateAndRepeatable(t *testing.T) {
	Each(t, func(r Rig) {
		const n = 1 << 24 // one running sum of these is off by 15%
		x := Zeros[float32](r, n)
		Must(sycl.Fill(r.Queue, x, 0.1))(r)
		sum := Must(algo.Sum(r.Context(), r.Queue, x))(r)
		assert.InEpsilon(r, 0.1*n, sum, 2e-6)
		require.NoError(r, algo.InclusiveSum(r.Context(), r.Queue, x, x))
		assert.InEpsilon(r, 0.1*n, Download(r, view(r, x, n-1, n))[0], 4e-6)
		sum = Must(algo.Sum(r.Context(), r.Queue, x))(r)
		for range 5 {
			assert.Equal(r, sum, Must(algo.Sum(r.Context(), r.Queue, x))(r))
		}
	})
}

func TestMoreThan2To31Elements(t *testing.T) {
	if os.Getenv("GOSYCL_LARGE") == "" || testing.Short() {
		t.Skip("it takes 2 GiB on each device; set GOSYCL_LARGE=1")
	}
	Each(t, func(r Rig) {
		const n = 1<<31 + 70001
		if r.Info.MaxAllocation < n {
			r.Skipf("the device allocates at most %d bytes", r.Info.MaxAllocation)
		}
		x := Zeros[uint8](r, n)
		mapTo(r, x, "i < last ? 1 : 2", algo.Scalar("last", n-3))
		assert.Equal(r, n+3, Must(algo.SumAs[int](r.Context(), r.Queue, x))(r))
		assert.Equal(r, n-3, Must(algo.ArgMax(r.Context(), r.Queue, x))(r))
		require.NoError(r, algo.InclusiveSum(r.Context(), r.Queue, x, x))
		same(r, []uint8{(n + 1) % 256, (n + 3) % 256}, Download(r, view(r, x, n-2, n)))
	})
}
