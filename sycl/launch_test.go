package sycl_test

import (
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

func TestSaxpy(t *testing.T) {
	Each(t, func(r Rig) {
		const n = 1001
		k, x, y := r.Kernel(kernels, "saxpy"), Upload(r, sequence[float32](n)...), Zeros[float32](r, n)
		require.NoError(r, r.Queue.Launch(k, sycl.Range(n), x, y, float32(2)))
		require.NoError(r, r.Queue.Launch(k, sycl.Range(0), x, y, float32(100)))
		require.NoError(r, r.Queue.Launch(k, sycl.Range(n), x, y, float32(3)))
		require.NoError(r, r.Queue.Launch(k, sycl.Range(n), y, x, float32(3)))
		for i, got := range Download(r, x) {
			require.EqualValues(r, 16*i, got)
		}
	})
}

func TestLaunchAllocatesNothing(t *testing.T) {
	Each(t, func(r Rig) {
		k, x, y := r.Kernel(kernels, "saxpy"), Upload[float32](r, 1), Upload[float32](r, 0)
		var a float32
		var err error
		assert.Zero(r, testing.AllocsPerRun(200, func() {
			a++
			x, y = y, x
			err = r.Queue.Launch(k, sycl.Range(1).Local(1), x, y, a)
		}))
		require.NoError(r, err)
	})
}

func TestRanges(t *testing.T) {
	Each(t, func(r Rig) {
		k := r.Kernel(kernels, "where")
		for _, c := range []struct {
			space          sycl.NDRange
			x, y, z, group int32
		}{
			{sycl.Range(6).Local(3), 6, 1, 1, 3},
			{sycl.Range(4, 6).Local(2, 3), 4, 6, 1, 6},
			{sycl.Range(4, 3, 10).Local(4, 1, 5), 4, 3, 10, 20},
			{sycl.Range(7, 3, 5), 7, 3, 5, 0},
		} {
			out := Zeros[[4]int32](r, int(c.x*c.y*c.z))
			require.NoError(r, r.Queue.Launch(k, c.space, out))
			for n, got := range Download(r, out) {
				i := int32(n)
				require.Equal(r, []int32{i % c.x, i / c.x % c.y, i / c.x / c.y}, got[:3])
				if c.group != 0 {
					require.Equal(r, c.group, got[3])
				}
			}
		}
		out := Zeros[int32](r, 8)
		require.NoError(r, r.Queue.Launch(r.Kernel(kernels, "in_fours"), sycl.Range(8), out))
		assert.Equal(r, []int32{4, 4, 4, 4, 4, 4, 4, 4}, Download(r, out))
	})
}

func TestLocalMemory(t *testing.T) {
	Each(t, func(r Rig) {
		x := Upload(r, sequence[int32](8)...)
		require.NoError(r, r.Queue.Launch(r.Kernel(kernels, "reverse_groups"), sycl.Range(8).Local(4), x, sycl.Local[int32](4)))
		assert.Equal(r, []int32{3, 2, 1, 0, 7, 6, 5, 4}, Download(r, x))
	})
}

func TestEmptyBufferIsANullPointer(t *testing.T) {
	Each(t, func(r Rig) {
		k, out := r.Kernel(kernels, "is_null"), Zeros[int32](r, 1)
		for n, want := range []int32{1, 2, 2} {
			require.NoError(r, r.Queue.Launch(k, sycl.Range(1), out, Zeros[float32](r, n)))
			assert.Equal(r, []int32{want}, Download(r, out))
		}
		require.NoError(r, r.Queue.Launch(k, sycl.Range(1), out, Zeros[float32](r, 0)))
		assert.Equal(r, []int32{1}, Download(r, out))
	})
}

type config struct {
	count int32
	scale float32
	tag   int8
}

func TestValueArguments(t *testing.T) {
	Each(t, func(r Rig) {
		k, out := r.Kernel(sycl.OpenCLC(valuesText), "values"), Zeros[float32](r, 8)
		good := func() []any {
			return []any{out, int8(-1), uint16(2), 3 << 40, float32(4), [4]float32{5, 0, 0, 1}, [3]int32{6, 0, 1}, config{2, 3, 1}, [300]int32{299: 8}}
		}
		require.NoError(r, r.Queue.Launch(k, sycl.Range(1), good()...))
		assert.Equal(r, []float32{-1, 2, 3, 4, 15, 16, 7, 8}, Download(r, out))

		for _, c := range []struct {
			index int
			value any
			want  string
		}{
			{4, int32(4), "want float32, got int32"},
			{4, 4.0, "want float32, got float64"},
			{5, [4]int32{}, "want [4]float32, got [4]int32"},
			{5, [3]float32{}, "want [4]float32, got [3]float32"},
			{7, struct{ a, b int32 }{}, "want a struct of 12 bytes"},
			{7, &config{}, "points into Go memory"},
			{8, struct {
				p   *int
				pad [298]int32
			}{}, "holds a Go pointer (*int)"},
		} {
			args := good()
			args[c.index] = c.value
			err := r.Queue.Launch(k, sycl.Range(1), args...)
			assert.ErrorContains(r, err, "kernel values: argument "+string(rune('0'+c.index)))
			assert.ErrorContains(r, err, c.want)
		}
	})
}

func TestLaunchMistakes(t *testing.T) {
	Each(t, func(r Rig) {
		other := Open(r.T, r.Info.ID)
		saxpy, reverse, fours := r.Kernel(kernels, "saxpy"), r.Kernel(kernels, "reverse_groups"), r.Kernel(kernels, "in_fours")
		x, y, ints := Upload[float32](r, 1), Upload[float32](r, 5), Zeros[int32](r, 8)
		one, a, launch := sycl.Range(1), float32(1), r.Queue.Launch
		limit := r.Info.MaxGroupSize
		for want, err := range map[string]error{
			"kernel saxpy: takes 3 arguments, got 2":                    launch(saxpy, one, x, y),
			"kernel saxpy: argument 2 (float a): want float32, got int": launch(saxpy, one, x, y, 2),
			"got float64 of 8 bytes":                                    launch(saxpy, one, x, y, 2.0),
			"want float32, got a buffer":                                launch(saxpy, one, x, y, y),
			"want float32, got local memory":                            launch(saxpy, one, x, y, sycl.Local[float32](1)),
			"argument 0 (float* x): want a *sycl.Buffer, got []float32": launch(saxpy, one, []float32{1}, y, a),
			"argument 1 (float* y): got nil":                            launch(saxpy, one, x, nil, a),
			"want a buffer of float32, got one of int32":                launch(saxpy, one, x, ints, a),
			"argument 1 (float* y): the buffer belongs to another":      launch(saxpy, one, x, Zeros[float32](other, 1), a),
			"kernel saxpy: it belongs to another":                       other.Queue.Launch(saxpy, one, x, y, a),
			"want sycl.Local":                                           launch(reverse, one, ints, ints),
			"got 0 elements":                                            launch(reverse, one, ints, sycl.Local[int32](0)),
			"local memory takes from 1 to":                              launch(reverse, one, ints, sycl.Local[int32](math.MaxInt/2)),
			"1 to 3 dimensions, got 0":                                  launch(saxpy, sycl.Range(), x, y, a),
			"1 to 3 dimensions, got 4":                                  launch(saxpy, sycl.Range(1, 1, 1, 1), x, y, a),
			"[-1] is negative":                                          launch(saxpy, sycl.Range(-1), x, y, a),
			"or too large":                                              launch(saxpy, sycl.Range(1<<31, 1<<31, 4), x, y, a),
			"its local size 2":                                          launch(saxpy, one.Local(1, 1), x, y, a),
			"dimension 0 is 0":                                          launch(saxpy, one.Local(0), x, y, a),
			"local size 2 does not divide the range 3":                  launch(saxpy, sycl.Range(3).Local(2), x, y, a),
			"above the limit":                                           launch(saxpy, sycl.Range(limit, 2).Local(limit, 2), x, y, a),
			"requires the local size [4 1 1]":                           launch(fours, sycl.Range(8).Local(8), ints),
		} {
			assert.ErrorContains(r, err, want)
		}
		require.NoError(r, launch(saxpy, one, x, y, a))
		assert.Equal(r, []float32{6}, Download(r, y), "no mistaken launch ran")
	})
}

func TestOneKernelFromManyGoroutines(t *testing.T) {
	Each(t, func(r Rig) {
		k := r.Kernel(kernels, "step_on")
		var wg sync.WaitGroup
		for g := range uint32(16) {
			own := r
			if g%2 == 0 {
				own.Queue = Keep(r.Device.NewQueue())(r)
			}
			x := Zeros[uint32](r, 1)
			wg.Go(func() {
				var want uint32
				for i := range uint32(50) {
					want = want*3 + g + i
					assert.NoError(r, own.Queue.Launch(k, sycl.Range(1), x, g+i))
				}
				got, err := sycl.Download(r.Context(), own.Queue, x)
				assert.NoError(r, err)
				assert.Equal(r, []uint32{want}, got)
			})
		}
		wg.Wait()
	})
}
