package sycl_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/ocltest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
)

// step is a driver's call that can run out of resources.
type step string

const (
	stepBuild  step = "build"
	stepLink   step = "link"
	stepLoad   step = "load"
	stepKernel step = "kernel"
)

// errOther stands for a failure that is no shortage.
var errOther = errors.New("any other error")

// faults injects failures between a real loader and a driver.
type faults struct {
	// conditions are those that the API has a code for.
	conditions []error
	// fail makes the next call of a step, or with always every call, fail with a condition or with errOther.
	fail func(s step, condition error, always bool)
	heal func()
	// calls counts the calls of a step. Steps may share a count.
	calls func(step) int
	// live counts the native programs and kernels.
	live func() (programs, kernels int)
}

func TestExhaustionOnOpenCL(t *testing.T) {
	for _, driver := range []string{"pocl", "intel-cpu"} {
		t.Run(driver, func(t *testing.T) {
			if !testenv.IsChild(t) {
				testenv.InChild(t, ocltest.Env(t)...)
				return
			}
			id, layer := Find(t, driver).ID, ocltest.Attach(t)
			functions := map[step]string{
				stepBuild: "clBuildProgram", stepLink: "clLinkProgram", stepLoad: "clCreateProgramWithBinary", stepKernel: "clCreateKernel",
			}
			codes := map[error]int32{
				sycl.ErrOutOfResources: ocltest.OutOfResources, sycl.ErrOutOfHostMemory: ocltest.OutOfHostMemory,
				sycl.ErrOutOfDeviceMemory: ocltest.OutOfDeviceMemory, errOther: -59, // CL_INVALID_OPERATION
			}
			testExhaustion(t, id, faults{
				conditions: []error{sycl.ErrOutOfResources, sycl.ErrOutOfHostMemory, sycl.ErrOutOfDeviceMemory},
				fail: func(s step, condition error, always bool) {
					layer.Fail(functions[s], codes[condition], map[bool]int{false: 1, true: ocltest.Always}[always])
				},
				heal: func() {
					for _, function := range functions {
						layer.Fail(function, 0, 0)
					}
				},
				calls: func(s step) int { return layer.Calls(functions[s]) },
				live:  func() (int, int) { return layer.Live().Programs, layer.Live().Kernels },
			})
			testenv.RequireLive(t, nil)
			assert.Zero(t, layer.Live())
			assert.Zero(t, layer.EarlyReleases())
		})
	}
}

// constant is a source whose kernel f stores n.
func constant(n int) sycl.Source {
	return sycl.OpenCLC(fmt.Sprintf("__kernel void f(__global int *out) { *out = %d; }", n))
}

// resultOf launches the kernel f of a program, closes the program, and returns what f stored.
func resultOf(r Rig, p *sycl.Program) int {
	r.Helper()
	defer p.Close()
	k := Must(p.Kernel("f"))(r)
	defer k.Close()
	return launchOne(r, k)
}

func launchOne(r Rig, k *sycl.Kernel) int {
	r.Helper()
	out := Must(sycl.Alloc[int32](r.Device, 1))(r)
	defer out.Close()
	require.NoError(r, r.Queue.Launch(k, sycl.Range(1), out))
	return int(Download(r, out)[0])
}

func run(r Rig, source sycl.Source, options ...sycl.BuildOption) int {
	r.Helper()
	return resultOf(r, Must(r.Device.Build(r.Context(), source, options...))(r))
}

// reach returns a call that gets to a step of the driver, and to a program whose f stores n. n must be new.
func reach(r Rig, s step, n int) func() (*sycl.Program, error) {
	build := func() (*sycl.Program, error) { return r.Device.Build(r.Context(), constant(n)) }
	switch s {
	case stepLink:
		object := Must(r.Device.Compile(r.Context(), constant(n)))(r)
		return func() (*sycl.Program, error) { return r.Device.Link(r.Context(), object) }
	case stepLoad:
		require.NoError(r, Must(build())(r).Close())
		r.Device.ClearCache()
	case stepKernel:
		p := Keep(build())(r)
		return func() (*sycl.Program, error) {
			k, err := p.Kernel("f")
			return p, errors.Join(err, k.Close())
		}
	}
	return build
}

// testExhaustion is the suite for every back end. Nothing else in the process may have a device open.
func testExhaustion(t *testing.T, selector string, f faults) {
	const earlier, held = 1, 2
	n := held
	for i, s := range []step{stepBuild, stepLink, stepLoad, stepKernel} {
		condition := f.conditions[i%len(f.conditions)]
		t.Run(string(s)+" fails once", func(t *testing.T) {
			r := Open(t, selector)
			n++
			attempt := reach(r, s, n)
			require.Equal(t, earlier, run(r, constant(earlier)))
			heldKernel := r.Kernel(constant(held), "f")
			require.NoError(t, r.Queue.Wait(t.Context()))
			before := r.Device.CacheStats().Memory

			f.fail(s, condition, false)
			p := Must(attempt())(t)
			after := r.Device.CacheStats().Memory
			assert.Equal(t, before.Clears+1, after.Clears)
			assert.Equal(t, before.Retries+1, after.Retries)
			// What is left is the new program and the held one, with the kernels that were asked for since or are held.
			programs, kernels := f.live()
			assert.Equal(t, 2, programs)
			assert.Equal(t, map[bool]int{false: 1, true: 2}[s == stepKernel], kernels)
			assert.Equal(t, n, resultOf(r, p))
			assert.Equal(t, held, launchOne(r, heldKernel))
		})

		t.Run(string(s)+" always fails", func(t *testing.T) {
			r := Open(t, selector)
			n++
			attempt := reach(r, s, n)
			defer f.heal()
			for _, condition := range f.conditions {
				f.fail(s, condition, true)
				before := f.calls(s)
				require.ErrorIs(t, errorOf(attempt()), condition)
				assert.Equal(t, 3, f.calls(s)-before)
			}
			var callers sync.WaitGroup
			for range 8 {
				callers.Go(func() { assert.ErrorIs(t, errorOf(attempt()), f.conditions[len(f.conditions)-1]) })
			}
			callers.Wait()
			f.heal()
			assert.Equal(t, n, resultOf(r, Must(attempt())(t)), "the error is not remembered")
		})

		t.Run(string(s)+" fails otherwise", func(t *testing.T) {
			r := Open(t, selector)
			n++
			attempt := reach(r, s, n)
			require.Equal(t, earlier, run(r, constant(earlier)))
			before := r.Device.CacheStats().Memory
			f.fail(s, errOther, false)
			if p, err := attempt(); s == stepLoad {
				require.NoError(t, err, "a rejected binary leads to a rebuild")
				assert.Equal(t, n, resultOf(r, p))
			} else {
				require.Error(t, err)
			}
			assert.Equal(t, earlier, run(r, constant(earlier)))
			after := r.Device.CacheStats().Memory
			assert.Equal(t, before.Clears, after.Clears)
			assert.Greater(t, after.Hits, before.Hits)
		})
	}

	t.Run("a shortage clears the other devices too", func(t *testing.T) {
		r, other := Open(t, selector), Open(t, selector)
		require.Equal(t, earlier, run(other, constant(earlier)))
		f.fail(stepBuild, f.conditions[0], false)
		require.Equal(t, held, run(r, constant(held)))
		assert.Zero(t, other.Device.CacheStats().Memory.Entries)
	})

	t.Run("64 goroutines", func(t *testing.T) { testClearingUnderLoad(Open(t, selector), f) })
	testenv.RequireLive(t, nil)
	programs, kernels := f.live()
	assert.Zero(t, programs+kernels)
}

// testClearingUnderLoad clears the cache again and again, by request and by failures, beside builds and launches.
func testClearingUnderLoad(r Rig, f faults) {
	const goroutines, rounds, sources = 64, 10, 4
	var users sync.WaitGroup
	var done atomic.Int64
	once := func(n int, q *sycl.Queue, out *sycl.Buffer[int32]) error {
		p, err := r.Device.Build(r.Context(), constant(n))
		if err != nil {
			return err
		}
		defer p.Close()
		k, err := p.Kernel("f")
		if err != nil {
			return err
		}
		defer k.Close() // before the launch has run
		return q.Launch(k, sycl.Range(1), out)
	}
	// One failure a round, so that three attempts cannot all meet one.
	for round := range rounds {
		f.fail([]step{stepKernel, stepLoad}[round%2], f.conditions[round%len(f.conditions)], false)
		for g := range goroutines {
			q, out := Must(r.Device.NewQueue())(r), Must(sycl.Alloc[int32](r.Device, 1))(r)
			users.Go(func() {
				defer q.Close()
				defer out.Close()
				n := 1 + (g+round)%sources
				err := once(n, q, out)
				if g%8 == 0 {
					r.Device.ClearCache()
				}
				got, readErr := sycl.Download(r.Context(), q, out)
				if assert.NoError(r, errors.Join(err, readErr)) && assert.EqualValues(r, n, got[0]) {
					done.Add(1)
				}
			})
		}
		users.Wait()
		f.heal()
		r.Device.ClearCache()
	}
	assert.EqualValues(r, goroutines*rounds, done.Load())
	assert.EqualValues(r, rounds, r.Device.CacheStats().Memory.Retries)
}
