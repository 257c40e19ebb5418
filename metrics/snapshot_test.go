package metrics_test

import (
	"encoding/json"
	"expvar"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/gemm"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/metrics"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/sycl"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnLevelZero(t *testing.T) { OnLevelZero(t) }

func read(r Rig) metrics.Device {
	devices := metrics.Read().Devices
	return devices[slices.IndexFunc(devices, func(d metrics.Device) bool { return d.ID == r.Info.ID })]
}

func TestBytesFollowABuffer(t *testing.T) {
	Each(t, func(r Rig) {
		const size = 1 << 20
		before, dev := read(r), Keep(sycl.Open(r.Info.ID))(r)
		require.NoError(r, Must(sycl.Alloc[byte](dev, size))(r).Close())
		d := read(r)
		assert.Equal(r, []int64{2, size, size}, []int64{int64(d.Open), d.DeviceBytes - before.DeviceBytes, d.Pool.Bytes})

		b := Keep(sycl.Alloc[byte](dev, size))(r)
		require.NoError(r, dev.Close())
		d = read(r)
		assert.Equal(r, []int64{1, size, 0, 1}, []int64{int64(d.Open), d.DeviceBytes - before.DeviceBytes, d.Pool.Bytes, d.Pool.Hits - before.Pool.Hits},
			"a buffer counts after its Device is closed")
		assert.Equal(r, 1, metrics.Read().Objects.Live["buffer"])

		require.NoError(r, b.Close())
		testenv.RequireLive(r, map[string]int{"context": 1, "device": 1, "queue": 1})
		assert.Equal(r, before.DeviceBytes, read(r).DeviceBytes)
		if r.Info.HostMemory {
			Keep(sycl.Alloc[byte](r.Device, size, sycl.Host()))(r)
			assert.EqualValues(r, size, read(r).HostBytes-before.HostBytes)
		}
	})
}

func TestCountersOutliveTheirDevice(t *testing.T) {
	Each(t, func(r Rig) {
		testenv.FreshCache(r)
		before, loads := read(r).Cache, metrics.Read().Compiles["load"].Count
		for range 2 {
			dev := Must(sycl.Open(r.Info.ID))(r)
			for range 3 {
				Must(dev.Build(r.Context(), sycl.OpenCLC(`kernel void f(global int *x) { *x = 1; }`)))(r).Close()
			}
			assert.Equal(r, 1, read(r).Cache.Memory.Entries)
			require.NoError(r, dev.Close())
		}
		after, load := read(r).Cache, metrics.Read().Compiles["load"]
		assert.Equal(r, []int64{4, 2, 0}, []int64{after.Memory.Hits - before.Memory.Hits, after.Memory.Misses - before.Memory.Misses, after.Memory.Bytes})
		assert.Greater(r, after.Disk.Hits, before.Disk.Hits)
		assert.Greater(r, load.Count, loads)
		assert.Positive(r, load.Sum)
		assert.Equal(r, load.Count, load.Buckets[len(load.Buckets)-1].Count)
	})
}

func TestCrashIsARestart(t *testing.T) {
	if _, err := ocloc.Identity(); err != nil {
		testenv.Missing(t, "ocloc", err)
	}
	compiler := ocloc.New(ocloc.Limits{})
	defer compiler.Close()
	before := metrics.Read()
	_, err := compiler.SPIRV(t.Context(), ocloc.Source{Text: "#pragma clang __debug crash\n"}, "tgllp")
	require.ErrorIs(t, err, ocloc.ErrCrashed)
	after := metrics.Read()
	assert.Equal(t, before.Workers.Restarts+1, after.Workers.Restarts)
	assert.Greater(t, after.Workers.Starts, before.Workers.Starts)
	assert.Greater(t, after.Compiles["ocloc"].Count, before.Compiles["ocloc"].Count)
}

func TestGeneratedCode(t *testing.T) {
	if gemm.ISA() == "portable" {
		t.Skip("no code is generated here")
	}
	a := make([]float32, 64)
	require.NoError(t, gemm.Sgemm(gemm.NoTrans, gemm.NoTrans, 8, 8, 8, 1, a, 8, a, 8, 0, make([]float32, 64), 8))
	assert.Positive(t, metrics.Read().GEMM.CodeBytes)
	gemm.Release()
	assert.Zero(t, metrics.Read().GEMM.CodeBytes)
}

func TestReadWhileDevicesComeAndGo(t *testing.T) {
	Each(t, func(r Rig) {
		var wg sync.WaitGroup
		wg.Go(func() {
			for range 5 {
				if dev, err := sycl.Open(r.Info.ID); assert.NoError(r, err) {
					assert.NoError(r, dev.Close())
				}
			}
		})
		for range 200 {
			Must(json.Marshal(metrics.Read()))(r)
		}
		wg.Wait()
		assert.Equal(r, 1, read(r).Open)
	})
}

func ExampleRead() {
	expvar.Publish("gosycl", expvar.Func(func() any { return metrics.Read() }))
}
