package sycl_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/sycl"
)

func TestRoundTrip(t *testing.T) {
	Each(t, func(r Rig) {
		for _, n := range []int{0, 1, 3, 1<<20 + 1} {
			want := sequence[uint32](n)
			b := Upload(r, want...)
			assert.Equal(r, n, b.Len())
			assert.True(r, slices.Equal(want, Download(r, b)), "length %d", n)
		}
	})
}

func TestAllocIsZeroOnEveryQueue(t *testing.T) {
	Each(t, func(r Rig) {
		for n := 4093; n < 4110; n++ {
			dirty := Upload(r, slices.Repeat([]byte{0xff}, n)...)
			require.NoError(r, dirty.Close())
			assert.Equal(r, make([]byte, n), Download(r, Zeros[byte](r, n)))
		}
		// The clearing of a large buffer must not land on top of what is written at once.
		large := Zeros[uint32](r, 16<<20)
		end := Keep(large.View(large.Len()-1, large.Len()))(r)
		require.NoError(r, sycl.Write(r.Context(), r.Queue, end, []uint32{7}))
		assert.EqualValues(r, 7, Download(r, large)[large.Len()-1])
	})
}

// Random writes, fills and copies on views must do to a buffer what they do to a slice.
func TestViewsBehaveAsSlices(t *testing.T) {
	Each(t, func(r Rig) {
		viewsBehaveAsSlices(r, func(v byte) byte { return v })
		viewsBehaveAsSlices(r, func(v byte) float32 { return float32(v) })
		viewsBehaveAsSlices(r, func(v byte) [3]uint16 { return [3]uint16{1, 2, uint16(v)} })
		viewsBehaveAsSlices(r, func(v byte) [40]int64 { return [40]int64{39: int64(v)} })
	})
}

func viewsBehaveAsSlices[T any](r Rig, value func(byte) T) {
	const n = 200
	random := rand.New(rand.NewPCG(1, 2))
	model, b := make([]T, n), Zeros[T](r, n)
	for range 40 {
		size := random.IntN(n / 2)
		at, from := random.IntN(n/2-size), n/2+random.IntN(n/2-size)
		if random.IntN(2) == 0 {
			at, from = from, at
		}
		view, part := Keep(b.View(at, at+size))(r), model[at:at+size]
		switch random.IntN(3) {
		case 0:
			for i := range part {
				part[i] = value(byte(random.Uint32()))
			}
			Must(sycl.WriteAsync(r.Queue, view, slices.Clone(part)))(r)
		case 1:
			v := value(byte(random.IntN(3)))
			copy(part, slices.Repeat([]T{v}, size))
			Must(sycl.Fill(r.Queue, view, v))(r)
		case 2:
			copy(part, model[from:])
			Must(sycl.Copy(r.Queue, view, Keep(b.View(from, from+size))(r)))(r)
		}
		require.Equal(r, part, Download(r, view))
	}
	got := make([]T, n)
	require.NoError(r, Must(sycl.ReadAsync(r.Queue, got, b))(r).Wait(r.Context()))
	require.Equal(r, model, got)
}

func TestViewAsKernelArgument(t *testing.T) {
	Each(t, func(r Rig) {
		k, at := r.Kernel(kernels, "step_on"), r.Info.Alignment/4
		b := Zeros[uint32](r, 3*at)
		outer := Keep(b.View(at, 3*at))(r)
		inner := Keep(outer.View(at, at+2))(r)
		require.NoError(r, r.Queue.Launch(k, sycl.Range(2), inner, uint32(5)))
		require.NoError(r, inner.Close())
		want := make([]uint32, 3*at)
		want[2*at], want[2*at+1] = 5, 5

		err := r.Queue.Launch(k, sycl.Range(1), Keep(b.View(1, 2))(r), uint32(9))
		if r.Info.ViewAlignment > 4 {
			require.ErrorIs(r, err, sycl.ErrNotSupported)
			require.ErrorContains(r, err, "starts at byte 4")
		} else {
			require.NoError(r, err)
			want[1] = 9
		}
		assert.Equal(r, want, Download(r, b))
	})
}

// NVIDIA's driver 580 crashes on sub-buffers that overlap, and tracks which bytes of a buffer object each one has made valid.
func TestLargeOverlappingViews(t *testing.T) {
	Each(t, func(r Rig) {
		const n = 2 << 20
		k, unit := r.Kernel(kernels, "step_on"), r.Info.Alignment/4
		set := r.Kernel(sycl.OpenCLC(`kernel void set(global uint *x) { x[get_global_id(0)] = get_global_id(0); }`), "set")
		random := rand.New(rand.NewPCG(5, 6))
		for range 3 {
			// The memory is new, and its first use is through a view.
			b := Keep(sycl.Alloc[uint32](r.Device, n, sycl.Uninitialized()))(r)
			model, rest := slices.Concat(sequence[uint32](unit), sequence[uint32](n-unit)), Keep(b.View(unit, n))(r)
			require.NoError(r, r.Queue.Launch(set, sycl.Range(n-unit), rest))
			require.NoError(r, r.Queue.Launch(set, sycl.Range(unit), b))
			for i := range uint32(8) {
				low := unit * (1 + random.IntN(3)*1000)
				high := low + 1 + random.IntN(n-low)
				view := Keep(b.View(low, high))(r)
				switch last := Keep(b.View(high-1, high))(r); i % 3 {
				case 1:
					require.True(r, slices.Equal(model, Download(r, b)))
				case 2:
					model[high-1] = i
					require.NoError(r, sycl.Write(r.Context(), r.Queue, last, []uint32{i}))
				}
				require.NoError(r, r.Queue.Launch(k, sycl.Range(high-low), view, i))
				for j := low; j < high; j++ {
					model[j] = 3*model[j] + i
				}
				require.NoError(r, view.Close())
			}
			require.True(r, slices.Equal(model, Download(r, b)))
		}
	})
}

func TestAs(t *testing.T) {
	Each(t, func(r Rig) {
		floats := Upload[float32](r, 1, -2, 0)
		bits := Keep(sycl.As[uint32](floats))(r)
		assert.Equal(r, []uint32{math.Float32bits(1), math.Float32bits(-2), 0}, Download(r, bits))
		_, err := sycl.As[float64](floats)
		assert.ErrorContains(r, err, "12 bytes")
	})
}

func TestHostAndSharedMemory(t *testing.T) {
	Each(t, func(r Rig) {
		k := r.Kernel(kernels, "step_on")
		require.ErrorIs(r, Zeros[uint32](r, 1).Access(func([]uint32) {}), sycl.ErrNotSupported)
		for option, has := range map[sycl.AllocOption]bool{sycl.Host(): r.Info.HostMemory, sycl.Shared(): r.Info.SharedMemory} {
			b, err := sycl.Alloc[uint32](r.Device, 3, option)
			if !has {
				require.ErrorIs(r, err, sycl.ErrNotSupported)
				continue
			}
			require.NoError(r, Keep(b, err)(r).Access(func(x []uint32) { x[1] = 10 }))
			require.NoError(r, r.Queue.Launch(k, sycl.Range(3), b, uint32(1)))
			require.NoError(r, r.Queue.Wait(r.Context()))
			var got []uint32
			require.NoError(r, b.Access(func(x []uint32) {
				require.NoError(r, b.Close())
				got = slices.Clone(x)
			}))
			assert.Equal(r, []uint32{1, 31, 1}, got)
		}
	})
}

func errorOf[T any](_ T, err error) error { return err }

func TestBufferMistakes(t *testing.T) {
	Each(t, func(r Rig) {
		b, ctx := Upload[int32](r, 1, 2, 3, 4), r.Context()
		foreign := Zeros[int32](Open(r.T, r.Info.ID), 4)
		for want, err := range map[string]error{
			"negative length":                  errorOf(sycl.Alloc[int32](r.Device, -1)),
			"largest allocation":               errorOf(sycl.Alloc[int64](r.Device, math.MaxInt/4)),
			"holds a Go pointer (string)":      errorOf(sycl.Alloc[struct{ name string }](r.Device, 1)),
			"*int points into Go memory":       errorOf(sycl.Upload(ctx, r.Queue, []*int{nil})),
			"has no bytes":                     errorOf(sycl.Alloc[struct{}](r.Device, 1)),
			"[2:5] is outside":                 errorOf(b.View(2, 5)),
			"[3:2] is outside":                 errorOf(b.View(3, 2)),
			"cannot copy 5 elements to 4":      sycl.Write(ctx, r.Queue, b, make([]int32, 5)),
			"cannot copy 4 elements to 0":      sycl.Read(ctx, r.Queue, nil, b),
			"overlap":                          errorOf(sycl.Copy(r.Queue, Keep(b.View(0, 2))(r), Keep(b.View(1, 3))(r))),
			"source buffer belongs to another": errorOf(sycl.Copy(r.Queue, b, foreign)),
		} {
			assert.ErrorContains(r, err, want)
		}
		assert.ErrorIs(r, errorOf(sycl.Alloc[byte](r.Device, int(r.Info.MaxAllocation)+1)), sycl.ErrOutOfDeviceMemory)
		assert.Equal(r, []int32{1, 2, 3, 4}, Download(r, b))
	})
}

func TestFillsOfEveryWidth(t *testing.T) {
	Each(t, func(r Rig) {
		fillsWith(r, uint16(0x0102))
		fillsWith(r, float32(1))
		fillsWith(r, uint64(0x0102030405060708))
		fillsWith(r, [4]int32{1, 2, 3, 4})
	})
}

func fillsWith[T comparable](r Rig, value T) {
	const n = 100_003
	for _, part := range [][2]int{{1, 2}, {1, n - 1}, {8, n - 3}} {
		b, want := Zeros[T](r, n), make([]T, n)
		copy(want[part[0]:], slices.Repeat([]T{value}, part[1]-part[0]))
		Must(sycl.Fill(r.Queue, Keep(b.View(part[0], part[1]))(r), value))(r)
		assert.True(r, slices.Equal(want, Download(r, b)), "%T in %v", value, part)
	}
}
