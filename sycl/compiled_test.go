package sycl_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/worker"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/ocl/ocloc"
	"github.com/gosycl/gosycl/spirv"
	"github.com/gosycl/gosycl/sycl"
)

// ahead compiles as `gosycl compile` does: to SPIR-V, or for devices.
func ahead(t testing.TB, source ocloc.Source, devices ...string) []byte {
	t.Helper()
	compiler := ocloc.New(ocloc.Limits{})
	defer compiler.Close()
	var result *ocloc.Result
	var err error
	if len(devices) > 0 {
		result, err = compiler.Native(t.Context(), source, ocloc.Target{Devices: devices})
	} else {
		result, err = compiler.SPIRV(t.Context(), source, "")
	}
	if errors.Is(err, ocloc.ErrUnavailable) {
		testenv.Missing(t, "ocloc", err)
	}
	require.NoError(t, err)
	return result.Code
}

func moduleOf(t testing.TB, text string, flags ...string) []byte {
	t.Helper()
	return ahead(t, ocloc.Source{Text: text, Flags: flags})
}

const looping = `__kernel void f(__global int *out) {
	int sum = 0;
	for (int i = get_global_id(0); i < 4; i++) sum += mad24(i, i, out[0]);
	*out = sum;
}`

func TestCodeCompiledAhead(t *testing.T) {
	module, binary := moduleOf(t, looping), ahead(t, ocloc.Source{Text: looping}, "tgllp")
	eachCold(t, func(r Rig) {
		for _, source := range []sycl.Source{sycl.SPIRV(module), sycl.Native(binary)} {
			if !r.Info.SPIRV {
				require.ErrorIs(r, errorOf(r.Device.Build(r.Context(), source)), sycl.ErrNotSupported)
				continue
			}
			assert.Equal(r, 14, run(r, source))
			assert.ErrorContains(r, r.Queue.Launch(r.Kernel(source, "f"), sycl.Range(1), int32(1)), "out")
			assert.ErrorContains(r, errorOf(r.Device.Build(r.Context(), source, sycl.Flags("-DA"))), "-D")
		}
		assert.ErrorContains(r, errorOf(r.Device.Build(r.Context(), sycl.Native(module))), "Intel GPU binary")
	})
}

// survive builds damaged copies of code and makes their kernels. It returns how many ended a worker.
func survive(r Rig, code []byte, source func([]byte) sycl.Source, flips int, readable func([]byte) bool) (crashes int) {
	attempt := func(damaged []byte) error {
		ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second) // some damage makes a compiler loop
		defer cancel()
		p, err := r.Device.Build(ctx, source(damaged))
		if err != nil {
			return err
		}
		defer p.Close()
		for _, name := range p.Kernels() {
			require.NoError(r, Must(p.Kernel(name))(r).Close())
		}
		return nil
	}
	for size := 0; size < len(code); size += max(4, len(code)/256*4) {
		require.Error(r, attempt(code[:size]), "the first %d bytes", size)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for reached := 0; reached < flips; {
		damaged := slices.Clone(code)
		damaged[random.IntN(len(code))] ^= 1 << random.IntN(8)
		err := attempt(damaged)
		if readable(damaged) {
			reached++
		} else {
			require.Error(r, err)
		}
		if errors.Is(err, worker.ErrCrashed) {
			crashes++
		}
	}
	require.NoError(r, attempt(code))
	return crashes
}

func readableModule(code []byte) bool { return errorOf(spirv.Parse(code)) == nil }

func TestDamagedSPIRVCannotEndTheProcess(t *testing.T) {
	module := moduleOf(t, looping)
	eachCold(t, func(r Rig) {
		r.NeedSPIRV()
		crashes := survive(r, module, sycl.SPIRV, 40, readableModule)
		r.Logf("%d of the modules ended a worker", crashes)
		if Driver(r.Info) == "intel-cpu" {
			assert.Positive(r, crashes, "no damage was bad enough to test anything")
		}
		assert.Equal(r, 14, run(r, sycl.SPIRV(module)))
	})
}

// Intel's GPU driver builds and loads in its capture mode, though it runs nothing.
func TestBuildsOnIntelsGPUDriver(t *testing.T) {
	for _, selector := range []string{"opencl:gpu", "level_zero:gpu"} {
		t.Run(selector, func(t *testing.T) {
			zetest.Capture(t, "tgllp", zetest.SystemLoader, func() {
				needJIT(t)
				binary, other := ahead(t, ocloc.Source{Text: looping}, "tgllp"), ahead(t, ocloc.Source{Text: looping}, "pvc")
				sources := []sycl.Source{sycl.OpenCLC(looping), storingCPP("", "1"), sycl.SPIRV(moduleOf(t, looping)), sycl.Native(binary), sycl.Native(other)}
				for _, warm := range []bool{false, true} {
					r, starts := Open(t, selector), worker.Starts()
					for _, source := range sources {
						assert.Len(t, r.Kernel(source, "f").Signature().Params, 1)
					}
					linked := Keep(r.Device.Link(t.Context(), compile(r, caller), compile(r, "int helper(int x) { return x; }")))(t)
					assert.Len(t, Keep(linked.Kernel("f"))(t).Signature().Params, 1)
					if warm {
						assert.Zero(t, r.Device.CacheStats().Disk.Misses)
						assert.Equal(t, starts, worker.Starts())
					}
				}
				r := Open(t, selector)
				t.Log(survive(r, moduleOf(t, looping), sycl.SPIRV, 8, readableModule), "modules ended a worker")
				readable := func(code []byte) bool { return errorOf(ocloc.EmbeddedSPIRV(code)) == nil }
				t.Log(survive(r, binary, sycl.Native, 40, readable), "binaries ended a worker")
			})
		})
	}
}
