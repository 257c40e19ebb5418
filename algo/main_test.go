package algo_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/algo"
	"github.com/gosycl/gosycl/internal/core"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/kernelgen"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnLevelZero(t *testing.T) { OnLevelZero(t) }

// small has the shape of a GPU's geometries, with blocks so small that a short buffer takes several passes.
var small = kernelgen.Geometry{GroupSize: 4, VectorBytes: 16, Unroll: 2, Tiles: 2}

func use(t *testing.T, g kernelgen.Geometries) {
	kernelgen.Override(&g)
	t.Cleanup(func() { kernelgen.Override(nil) })
}

func useSmall(t *testing.T) { use(t, kernelgen.Geometries{Map: small, Reduce: small, Scan: small}) }

// eachGeometry runs f on each device, with its own geometries and with the small one.
func eachGeometry(t *testing.T, f func(Rig)) {
	t.Run("own", func(t *testing.T) { Each(t, f) })
	if !testing.Short() {
		t.Run("small", func(t *testing.T) { useSmall(t); Each(t, f) })
	}
}

// oneDevice is for what does not depend on the driver, or would take too many builds on all of them.
func oneDevice(t *testing.T) Rig { return Open(t, Find(t, "intel-cpu").ID) }

// lengths lie around the vectors, tiles and blocks of every geometry.
var lengths = []int{0, 1, 2, 3, 31, 32, 33, 63, 64, 65, 127, 129, 4095, 4096, 4097, 8192, 8193, 32768, 70001}

// randoms returns whole numbers from low up to high, whose sums are exact in any order.
func randoms[T algo.Number](n, low, high int) []T {
	random := rand.New(rand.NewPCG(uint64(n), uint64(high)))
	values := make([]T, n)
	for i := range values {
		values[i] = T(low + random.IntN(high-low))
	}
	return values
}

// same compares bits, and reports the first element that differs.
func same[T algo.Number](r Rig, want, got []T) {
	r.Helper()
	require.Len(r, got, len(want))
	for i := range want {
		if !slices.Equal(core.Bytes(want[i:i+1]), core.Bytes(got[i:i+1])) {
			r.Fatalf("element %d of %d is %v, want %v", i, len(want), got[i], want[i])
		}
	}
}

func view[T any](r Rig, b *sycl.Buffer[T], low, high int) *sycl.Buffer[T] {
	r.Helper()
	return Keep(b.View(low, high))(r)
}

func mapTo[T algo.Number](r Rig, dst *sycl.Buffer[T], expr string, operands ...algo.Operand) {
	r.Helper()
	require.NoError(r, algo.Map(r.Context(), r.Queue, dst, expr, operands...))
}

func TestExamples(t *testing.T) {
	if testenv.IsChild(t) {
		Example()
		Example_graph()
		return
	}
	Find(t, "pocl")
	require.Contains(t, testenv.InChild(t), "12.00 1\n[2 5 10] 0\n")
}
