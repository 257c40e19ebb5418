package device

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/sycl"
)

func gpu(vendor string) *sycl.DeviceInfo {
	return &sycl.DeviceInfo{Vendor: vendor, Type: "gpu", ComputeUnits: 132, MaxGroupSize: 256, MaxGroupSides: [3]int{256}, LocalMemory: 48 << 10}
}

func TestEachDeviceGetsItsDefaults(t *testing.T) {
	assert.Equal(t, localLadder, defaultLadder(gpu("NVIDIA Corporation")))
	assert.Equal(t, subGroupLadder, defaultLadder(gpu("Intel(R) Corporation")))
	other := gpu("Advanced Micro Devices, Inc.")
	assert.Len(t, defaultLadder(other), len(localLadder))
	other.LocalMemory = 1 << 10
	assert.Equal(t, vectorLadder, defaultLadder(other))
	assert.LessOrEqual(t, len(localLadder), maxRungs)
}

func TestPlansSuitTheirShapes(t *testing.T) {
	choose := func(m, n, k int) plan {
		p := problem{m: m, n: n, k: k, count: 1}
		return localLadder.choose(&p, 132)
	}
	large, thin, long := choose(4096, 4096, 4096), choose(1, 4096, 4096), choose(16, 16, 1<<20)
	assert.GreaterOrEqual(t, min(large.tile.M, large.tile.N), 128)
	assert.Equal(t, 1, large.parts)
	assert.LessOrEqual(t, thin.tile.M, 8)
	assert.Greater(t, long.parts, 32)
}

// Each default for GPUs runs in one of its variants on the Intel CPU device.
func TestDefaultTilesAreRight(t *testing.T) {
	r := Open(t, Find(t, "intel-cpu").ID)
	trials := Keep(newTrials(t.Context(), r.Device, verifiedElements))(t)
	for i, rung := range append(localLadder.on(&r.Info), subGroupLadder...) {
		if !testing.Short() || i%4 == 0 {
			assert.NoError(t, trials.verify(t.Context(), &rung.Tile, i%len(everyLayout)), "%v", rung.Tile)
		}
	}
}

func TestIntelDefaultsDoNotSpill(t *testing.T) {
	compiler := ocloc.New(ocloc.Limits{})
	defer compiler.Close()
	spills := func(v variant, device string) bool {
		result, err := compiler.Native(t.Context(), ocloc.Source{Text: v.source()}, ocloc.Target{Devices: []string{device}})
		if errors.Is(err, ocloc.ErrUnavailable) {
			testenv.Missing(t, "ocloc", err)
		}
		require.NoError(t, err)
		// Release 22.43 does not warn of spills. It asks for scratch space in patch token 18, of 16 bytes; zebin does in text.
		return bytes.Contains(result.Code, []byte{18, 0, 0, 0, 16, 0, 0, 0}) || bytes.Contains(result.Code, []byte("per_thread_memory_buffers"))
	}
	require.True(t, spills(variant{tile: subGroupTile(16, 32, 4, 16, 2)}, "tgllp"), "a spill goes unnoticed")
	for _, device := range []string{"tgllp", "dg2", "pvc"} {
		for _, rung := range subGroupLadder {
			for layout := range map[bool]int{false: 4, true: 1}[testing.Short()] {
				assert.False(t, spills(variant{tile: rung.Tile, aAlongK: layout&1 != 0, bAlongK: layout&2 != 0}, device), "%s: %v, layout %d", device, rung.Tile, layout)
			}
		}
	}
}
