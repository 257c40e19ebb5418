package soak

import (
	"flag"
	"fmt"
	"testing"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/ocltest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/ze"
)

var (
	duration = flag.Duration("soak", 0, "soak each driver for this long, and sweep every call; without it, both are brief")
	seed     = flag.Uint64("seed", 1, "the seed of all choices")
)

func TestMain(m *testing.M) { testenv.Main(m, gemm.Release) }

// driver is a device together with the view from below its API.
type driver struct {
	selector  string
	functions []string
	calls     func(function string) int
	// fail makes the nth call from now fail, for lack of memory or else for no reason that the runtime knows.
	fail func(function string, nth int, shortage bool)
	heal func(function string)
	// live counts the handles by kind. Kinds with none are left out.
	live func() map[string]int
	// spare is the most handles of a kind that an open device keeps for reuse.
	spare map[string]int
	// kept is the bytes that the driver itself may keep of an average job.
	kept int
	// violations returns and forgets the breaches of the specification.
	violations func() []string
}

// keptByIntel is for Intel's CPU runtime 2025.3, on which the Level Zero test driver runs too. It keeps a little of
// each program that it has loaded, and a note of each host address in a USM copy, which only that test driver makes.
const keptByIntel = 128

// eachDriver runs f in a process of its own for each driver, since a process loads its drivers once.
func eachDriver(t *testing.T, f func(*testing.T, driver)) {
	each := func(name string, env func(*testing.T) []string, attach func(*testing.T) driver) {
		t.Run(name, func(t *testing.T) {
			if testenv.IsChild(t) {
				f(t, attach(t))
				return
			}
			t.Parallel()
			flags := []string{fmt.Sprint("-soak=", *duration), fmt.Sprint("-seed=", *seed), fmt.Sprint("-test.short=", testing.Short())}
			// PoCL's own cache would keep each program of a long run.
			t.Log(testenv.InChildWith(t, flags, append(env(t), "POCL_CACHE_DIR="+t.TempDir())...))
		})
	}
	for _, name := range []string{"pocl", "intel-cpu"} {
		each(name, func(t *testing.T) []string { return append(ocltest.Env(t), "ONEAPI_DEVICE_SELECTOR=opencl:*") },
			func(t *testing.T) driver { return openCL(t, name) })
	}
	for name, later := range map[string]bool{"level-zero-1.3": false, "level-zero-1.11": true} {
		each(name, func(t *testing.T) []string {
			return zetest.Env(t, zetest.Options{Later: later, Env: devtest.OnlyLevelZero})
		}, levelZero)
	}
}

func openCL(t *testing.T, name string) driver {
	const invalidOperation = -59
	id, layer := devtest.Find(t, name).ID, ocltest.Attach(t)
	return driver{
		selector: id, functions: ocltest.Functions(), calls: layer.Calls,
		fail: func(function string, nth int, shortage bool) {
			layer.FailAfter(function, nth-1, map[bool]int32{true: ocltest.OutOfHostMemory, false: invalidOperation}[shortage], 1)
		},
		heal: func(function string) { layer.Fail(function, 0, 0) },
		live: func() map[string]int {
			l := layer.Live()
			return withoutZeros(map[string]int{
				"context": l.Contexts, "queue": l.Queues, "memory": l.Memory, "program": l.Programs, "kernel": l.Kernels, "event": l.Events,
			})
		},
		violations: func() []string { return nil }, kept: map[string]int{"intel-cpu": keptByIntel}[name],
	}
}

func levelZero(t *testing.T) driver {
	d := zetest.Attach(t)
	// Each of a device's two pools keeps eight blocks of 64 events, and the soak's queue has an event in another.
	const blocks = 2*8 + 1
	return driver{
		selector: devtest.Find(t, "test-driver").ID, functions: zetest.Functions(), calls: d.Calls,
		fail: func(function string, nth int, shortage bool) {
			d.FailNth(function, nth, map[bool]ze.Code{true: ze.ErrOutOfHostMemory, false: ze.ErrUnknown}[shortage])
		},
		heal: func(string) { d.Heal() }, live: d.Live, violations: d.Violations, kept: keptByIntel,
		spare: map[string]int{"event pool": blocks, "event": blocks * 64},
	}
}
