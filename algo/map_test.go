package algo_test

import (
	"context"
	"fmt"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/algo"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

// checkMap maps in place over mixed types, on a view that starts at an offset and has other elements round it.
func checkMap(r Rig, n, offset int) {
	xs, ys := randoms[uint8](offset+n, 0, 256), randoms[float32](offset+n+1, -99, 99)
	all := Upload(r, ys...)
	x, y, a := view(r, Upload(r, xs...), offset, offset+n), view(r, all, offset, offset+n), float32(n)/7
	mapTo(r, y, "x > 99 ? a*x + y*0.1 : i", algo.Elements("x", x), algo.Elements("y", y), algo.Scalar("a", a))
	for i := range n {
		if at := offset + i; xs[at] > 99 {
			ys[at] = float32(a*float32(xs[at])) + float32(ys[at]*0.1)
		} else {
			ys[at] = float32(i)
		}
	}
	same(r, ys, Download(r, all))
}

func TestMapOfAnyLengthAndOffset(t *testing.T) {
	eachGeometry(t, func(r Rig) {
		for _, n := range lengths {
			checkMap(r, n, 0)
			checkMap(r, n, 1+n%300)
		}
	})
}

func TestMapTakesEveryType(t *testing.T) {
	type celsius float64
	r := oneDevice(t)
	dst := Zeros[float64](r, 1)
	mapTo(r, dst, "0.1 + a + b + c + d + e + f + g + h + min(min, 9L) + step",
		algo.Scalar("a", int8(-1)), algo.Scalar("b", int16(-300)), algo.Scalar("c", int32(-70000)), algo.Scalar("d", -1<<40),
		algo.Scalar("e", uint8(200)), algo.Scalar("f", uint16(60000)), algo.Scalar("g", uint32(1<<31)), algo.Scalar("h", uint64(1<<41)),
		algo.Scalar("min", int64(7)), algo.Elements("step", Upload(r, celsius(0.5))))
	want := 0.1
	for _, term := range []float64{-1, -300, -70000, -1 << 40, 200, 60000, 1 << 31, 1 << 41, 7, 0.5} {
		want += term
	}
	same(r, []float64{want}, Download(r, dst))
}

func TestTheCompilersErrorPointsIntoTheExpression(t *testing.T) {
	Each(t, func(r Rig) {
		x := Zeros[float32](r, 1)
		err := algo.Map(r.Context(), r.Queue, x, "1.5 +\r\n weight % 2", algo.Elements("weight", x))
		var mistake *algo.ExprError
		require.ErrorAs(r, err, &mistake)
		assert.Equal(r, 15, mistake.Offset)
		assert.Contains(r, mistake.Message, "invalid operands")
	})
}

func TestMistakesInACall(t *testing.T) {
	r := oneDevice(t)
	ctx, q, x := r.Context(), r.Queue, Zeros[float32](r, 4)
	closed := Zeros[float32](r, 4)
	require.NoError(t, closed.Close())
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	for want, err := range map[string]error{
		"operand y: it has 3 elements, and the destination 4": algo.Map(ctx, q, x, "y", algo.Elements("y", view(r, x, 0, 3))),
		"operand y: it overlaps the destination":              algo.Map(ctx, q, view(r, x, 1, 4), "y", algo.Elements("y", view(r, x, 0, 3))),
		"operand y: use after Close":                          algo.Map(ctx, q, x, "y", algo.Elements("y", closed)),
		"belongs to another Device":                           algo.Map(ctx, q, Zeros[float32](oneDevice(t), 4), "1"),
		"destination: use after Close":                        algo.Map[float32](ctx, q, nil, "1"),
		"queue: use after Close":                              algo.Map(ctx, nil, x, "1"),
		"the limit is 48":                                     algo.Map(ctx, q, x, "1", make([]algo.Operand, 49)...),
		"context canceled":                                    algo.Map(cancelled, q, x, "1"),
		"take a View of one":                                  algo.SumInto(ctx, q, x, x),
		"source: it overlaps":                                 algo.MaxInto(ctx, q, view(r, x, 0, 1), x),
		"cannot sum float32 as int32":                         algo.InclusiveSum(ctx, q, Zeros[int32](r, 4), x),
	} {
		assert.ErrorContains(t, err, want)
	}
	require.NoError(t, r.Device.Close())
	assert.ErrorIs(t, algo.Map(ctx, q, x, "1"), sycl.ErrClosed)
}

func TestKernelsAreKeptAndBounded(t *testing.T) {
	testenv.RequireLive(t, nil)
	r := oneDevice(t)
	r.Device.LimitCache(2, math.MaxInt32)
	x := Zeros[int32](r, 1)
	for i := range int32(5) {
		mapTo(r, x, "x + a", algo.Elements("x", x), algo.Scalar("a", i))
	}
	assert.EqualValues(t, 1, r.Device.CacheStats().Memory.Misses, "a scalar's value is no part of the kernel")
	for i := range 5 {
		mapTo(r, x, fmt.Sprint("x + ", i), algo.Elements("x", x))
	}
	same(r, []int32{20}, Download(r, x))
	require.NoError(t, r.Queue.Wait(r.Context()))
	live := own.Live()
	live["kernel"], live["program"] = 2, 2
	testenv.RequireLive(t, live)
}

func TestConcurrentCalls(t *testing.T) {
	Each(t, func(r Rig) {
		const n = 100_000
		for _, q := range []*sycl.Queue{r.Queue, Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)} {
			var wg sync.WaitGroup
			for worker := range int32(4) {
				x := Zeros[int32](r, n)
				wg.Go(func() {
					for round := range int32(10) {
						value := worker + round
						assert.NoError(r, algo.Map(r.Context(), q, x, "a", algo.Scalar("a", value)))
						assert.NoError(r, algo.InclusiveSum(r.Context(), q, x, x))
						sum, err := algo.Sum(r.Context(), q, x)
						assert.NoError(r, err)
						assert.Equal(r, int32(int64(value)*n*(n+1)/2), sum)
					}
				})
			}
			wg.Wait()
		}
	})
}

func BenchmarkRepeatedMap(b *testing.B) {
	dev := Keep(sycl.Open(""))(b)
	q, x := Keep(dev.NewQueue())(b), Keep(sycl.Alloc[float32](dev, 64))(b)
	b.ReportAllocs()
	for b.Loop() {
		if err := algo.Map(b.Context(), q, x, "x + a", algo.Elements("x", x), algo.Scalar("a", float32(1))); err != nil {
			b.Fatal(err)
		}
	}
	require.NoError(b, q.Wait(b.Context()))
}

func TestDivisionByZeroLeavesTheOtherElementsRight(t *testing.T) {
	Each(t, func(r Rig) {
		x := Upload[int32](r, 0, -1, 2)
		mapTo(r, x, "a / x", algo.Elements("x", x), algo.Scalar("a", int32(math.MinInt32)))
		assert.EqualValues(r, math.MinInt32/2, Download(r, x)[2])
	})
}
