package sycl_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/cache"
	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/ocltest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/worker"
	"github.com/gosycl/gosycl/sycl"
)

// eachCold is Each with an empty disk cache.
func eachCold(t *testing.T, f func(Rig)) {
	Each(t, func(r Rig) {
		require.NoError(r, errors.Join(r.Queue.Close(), r.Device.Close()))
		testenv.FreshCache(r)
		f(reopen(r))
	})
}

// reopen returns the same device with nothing in memory, as a new process has it.
func reopen(r Rig) Rig { return Open(r.T, r.Info.ID) }

func entries(t testing.TB) []string {
	return Must(filepath.Glob(filepath.Join(os.Getenv("GOSYCL_CACHE_DIR"), "programs", "*.v*.gosycl")))(t)
}

func TestConcurrentBuildsShareOneProgramAndKernel(t *testing.T) {
	eachCold(t, func(r Rig) {
		var callers sync.WaitGroup
		for range 16 {
			callers.Go(func() {
				p, err := r.Device.Build(r.Context(), constant(7))
				assert.NoError(r, err)
				assert.NoError(r, p.Close())
			})
		}
		callers.Wait()
		first, second := r.Kernel(constant(7), "f"), r.Kernel(constant(7), "f")
		stats := r.Device.CacheStats().Memory
		assert.Equal(r, [2]int64{1, 17}, [2]int64{stats.Misses, stats.Hits})
		live := sycl.Objects().Live
		assert.Equal(r, [2]int{1, 1}, [2]int{live["program"], live["kernel"]})

		require.NoError(r, first.Close())
		r.Device.ClearCache()
		assert.Equal(r, 7, launchOne(r, second))
	})
}

func TestLeastRecentlyUsedProgramGoes(t *testing.T) {
	Each(t, func(r Rig) {
		r.Device.LimitCache(2, 0)
		for _, n := range []int{1, 2, 1, 3, 1} {
			require.Equal(r, n, run(r, constant(n)))
		}
		stats := r.Device.CacheStats().Memory
		assert.Equal(r, cache.MemoryStats{Entries: 2, Bytes: stats.Bytes, Hits: 2, Misses: 3, Evictions: 1}, stats)
		require.NoError(r, r.Queue.Wait(r.Context()))
		r.Device.LimitCache(-1, 0)
		assert.Eventually(r, func() bool { return sycl.Objects().Live["program"] == 0 }, 20*time.Second, time.Millisecond)
	})
}

func TestBuildOutlivesItsCallerAndDevice(t *testing.T) {
	eachCold(t, func(r Rig) {
		ctx, cancel := context.WithCancel(r.Context())
		go func() {
			for r.Device.CacheStats().Memory.Misses == 0 {
				runtime.Gosched()
			}
			cancel()
		}()
		if p, err := r.Device.Build(ctx, kernels); err == nil {
			require.NoError(r, p.Close())
		} else {
			require.ErrorIs(r, err, context.Canceled)
		}
		require.NoError(r, errors.Join(r.Queue.Close(), r.Device.Close()))
		testenv.RequireLive(r, nil)
	})
}

func TestEveryInputIsInTheKey(t *testing.T) {
	source := sycl.OpenCLC("#include \"a.h\"\n__kernel void f(__global int *out) { *out = A + B; }")
	eachCold(t, func(r Rig) {
		for _, r := range []Rig{r, r, reopen(r)} { // cold, from memory, from disk
			for _, c := range [][2]int{{1, 10}, {2, 10}, {1, 20}} {
				assert.Equal(r, c[0]+c[1], run(r, source, sycl.Header("a.h", fmt.Sprint("#define A ", c[0])), sycl.Flags(fmt.Sprint("-DB=", c[1]))))
			}
		}
		assert.EqualValues(r, 3, r.Device.CacheStats().Memory.Hits)
	})
}

func TestDriversSettingsAreInTheKey(t *testing.T) {
	testenv.FreshCache(t)
	id := Find(t, "pocl").ID
	for _, c := range []struct {
		value string
		hits  int64
	}{{"0", 0}, {"00", 0}, {"0", 1}} {
		t.Setenv("POCL_VECTORIZER_REMARKS", c.value)
		r := Open(t, id)
		r.Kernel(constant(1), "f")
		assert.Equal(t, c.hits, r.Device.CacheStats().Disk.Hits)
	}
}

// testHeadersOnDisk changes what a source includes, two levels down, under both caches.
func testHeadersOnDisk(r Rig, source func(prologue, value string) sycl.Source) {
	first, second := filepath.Join(r.TempDir(), "first é"), r.TempDir()
	write := func(dir, name, text string) {
		require.NoError(r, os.MkdirAll(dir, 0o700))
		require.NoError(r, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	write(first, "outer.h", "#include <inner.h>")
	value := func(r Rig) int {
		return run(r, source("#include <outer.h>", "VALUE"), sycl.Flags("-I"+first, "-I"+second))
	}
	for i, dir := range []string{second, second, first} { // made, changed, shadowed
		write(dir, "inner.h", fmt.Sprint("#define VALUE ", i))
		if i == 1 {
			assert.Equal(r, i, value(reopen(r)), "a stale entry on disk")
		}
		assert.Equal(r, i, value(r))
		assert.Equal(r, i, value(r))
	}
	stats := r.Device.CacheStats().Memory
	assert.Equal(r, [2]int64{3, 2}, [2]int64{stats.Hits, stats.Stale})
	warm := reopen(r)
	assert.Equal(r, 2, value(warm))
	assert.Zero(r, warm.Device.CacheStats().Disk.Misses)
}

func storing(prologue, value string) sycl.Source {
	return sycl.OpenCLC(prologue + "\n__kernel void f(__global int *out) { *out = " + value + "; }")
}

func TestChangedHeadersAreSeen(t *testing.T) {
	eachCold(t, func(r Rig) { testHeadersOnDisk(r, storing) })
}

func TestUnknownHeadersAreNotCached(t *testing.T) {
	eachCold(t, func(r Rig) {
		header := filepath.Join(r.TempDir(), "a.h")
		for n := range 2 {
			require.NoError(r, os.WriteFile(header, fmt.Append(nil, "#define VALUE ", n), 0o600))
			assert.Equal(r, n, run(r, storing("#define NAME <a.h>\n#include NAME", "VALUE"), sycl.Flags("-I"+filepath.Dir(header))))
		}
		assert.Zero(r, r.Device.CacheStats().Memory.Entries)
	})
}

func TestDamagedEntriesAreRebuilt(t *testing.T) {
	eachCold(t, func(r Rig) {
		require.Equal(r, 7, run(r, constant(7)))
		for _, damage := range []func([]byte) []byte{
			func(b []byte) []byte { return b[:len(b)/2] },
			func(b []byte) []byte { b[len(b)/2] ^= 1; return b },
		} {
			files := entries(r)
			require.NotEmpty(r, files)
			for _, file := range files {
				require.NoError(r, os.WriteFile(file, damage(Must(os.ReadFile(file))(r)), 0o600))
			}
			again := reopen(r)
			assert.Equal(r, 7, run(again, constant(7)))
			stats := again.Device.CacheStats().Disk
			assert.Positive(r, stats.Damaged)
			assert.Equal(r, stats.Damaged, stats.Writes)
		}
	})
}

func TestBuildsNeedNoDisk(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	Each(t, func(r Rig) {
		for _, dir := range []string{cache.Off, file} {
			r.Setenv("GOSYCL_CACHE_DIR", dir)
			r := reopen(r)
			assert.Equal(r, 7, run(r, constant(7)))
			assert.Zero(r, r.Device.CacheStats().Disk.Writes)
		}
	})
}

// requireOwnVariables takes a source whose kernel f counts its launches in a program-scope variable.
func requireOwnVariables(r Rig, source sycl.Source, options ...sycl.BuildOption) {
	r.Helper()
	programs := make([]*sycl.Program, 4)
	var callers sync.WaitGroup
	for i := range programs {
		callers.Go(func() { programs[i], _ = r.Device.Build(r.Context(), source, options...) })
	}
	callers.Wait()
	for _, p := range programs {
		k := Keep(p.Kernel("f"))(r)
		assert.Equal(r, 1, launchOne(r, k))
		r.Device.ClearCache()
		assert.Equal(r, 2, resultOf(r, p))
	}
	assert.Equal(r, 1, run(r, source, options...))
	assert.Equal(r, 1, run(r, source, options...))
}

func TestEachBuildHasItsOwnVariables(t *testing.T) {
	const text = "__global int count = 0; __kernel void f(__global int *out) { *out = ++count; }"
	eachCold(t, func(r Rig) {
		flags := sycl.Flags("-cl-std=CL3.0")
		p, err := r.Device.Build(r.Context(), sycl.OpenCLC(text), flags)
		if _, refused := errors.AsType[*sycl.BuildError](err); refused {
			r.Skip("the device has no program-scope variables: ", err)
		}
		require.NoError(r, errors.Join(err, p.Close()))
		requireOwnVariables(r, sycl.OpenCLC(text), flags)
		if r.Info.SPIRV {
			requireOwnVariables(r, sycl.SPIRV(moduleOf(r, text, "-cl-std=CL2.0")))
		}
	})
}

func TestProgramsWithConstantsAreShared(t *testing.T) {
	Each(t, func(r Rig) {
		require.Equal(r, 5, run(r, storing("__constant int table[2] = {4, 5};", "table[1 - get_global_id(0)]")))
		assert.Equal(r, 1, r.Device.CacheStats().Memory.Entries)
	})
}

// A second process finds everything on disk. It has a layer that refuses to compile.
func TestWarmStart(t *testing.T) {
	for _, driver := range []string{"pocl", "intel-cpu"} {
		t.Run(driver, func(t *testing.T) {
			id := Find(t, driver).ID
			if !testenv.IsChild(t) {
				dir := testenv.FreshCache(t)
				useEveryKindOfSource(Open(t, id))
				testenv.InChild(t, append(ocltest.Env(t), "GOSYCL_CACHE_DIR="+dir)...)
				return
			}
			layer := ocltest.Attach(t)
			for _, function := range []string{"clCreateProgramWithSource", "clCreateProgramWithIL", "clCompileProgram", "clLinkProgram"} {
				layer.Fail(function, ocltest.OutOfResources, ocltest.Always)
			}
			r := Open(t, id)
			useEveryKindOfSource(r)
			assert.Zero(t, worker.Starts())
			assert.Zero(t, r.Device.CacheStats().Disk.Misses)
		})
	}
}

func useEveryKindOfSource(r Rig) {
	type pair struct{ A, B int32 }
	out := Zeros[int32](r, 1)
	check := func(k *sycl.Kernel) {
		assert.Error(r, r.Queue.Launch(k, sycl.Range(1), out))
		assert.Error(r, r.Queue.Launch(k, sycl.Range(1), out, struct{ A int32 }{}))
		assert.Error(r, r.Queue.Launch(k, sycl.Range(1), pair{}, pair{}))
		require.NoError(r, r.Queue.Launch(k, sycl.Range(1), out, pair{40, 2}))
		assert.Equal(r, []int32{42}, Download(r, out))
	}
	check(r.Kernel(sycl.OpenCLC("typedef struct { int a, b; } P; __kernel void f(__global int *out, P p) { *out = p.a + p.b; }"), "f"))
	assert.Equal(r, 9, linkAndRun(r, compile(r, caller), compile(r, "int helper(int x) { return x - 1; }")))
	if r.Info.SPIRV {
		needJIT(r)
		check(r.Kernel(sycl.CPP("#include <gosycl/kernel.hpp>\nstruct P { int a, b; }; GOSYCL_KERNEL void f(int *out, P p) { *out = p.a + p.b; }"), "f"))
		scale := r.Kernel(sycl.SPIRV(Must(os.ReadFile("testdata/scale.spv"))(r)), "scale")
		assert.ErrorContains(r, r.Queue.Launch(scale, sycl.Range(1), out, float32(1)), "want int32")
	}
}

func BenchmarkBuildFromMemory(b *testing.B) {
	dev := Keep(sycl.Open(Find(b, "pocl").ID))(b)
	source := constant(1)
	Keep(dev.Build(b.Context(), source, sycl.Flags("-DN=4")))(b)
	b.ReportAllocs()
	for b.Loop() {
		p, err := dev.Build(b.Context(), source, sycl.Flags("-DN=4"))
		if err != nil {
			b.Fatal(err)
		}
		p.Close()
	}
}
