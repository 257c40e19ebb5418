package sycl_test

import (
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/sycl"
	"github.com/gosycl/gosycl/ze"
)

// These tests need what only the test driver can do: to hold work back, to fail, and to count.

type driverCase struct {
	name string
	run  func(Rig, *zetest.Driver)
}

// onTestDriver runs the cases in one child process, each on a device of its own.
func onTestDriver(t *testing.T, o zetest.Options, cases ...driverCase) {
	o.Env = append(o.Env, OnlyLevelZero...)
	zetest.Run(t, o, func(d *zetest.Driver) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				t.Cleanup(func() {
					d.Hold(false)
					testenv.RequireLive(t, nil)
					d.Heal()
					assert.Empty(t, d.Violations())
					assert.Empty(t, d.Live())
				})
				c.run(Open(t, ""), d)
			})
		}
	})
}

func TestLevelZeroQueues(t *testing.T) {
	for name, o := range map[string]zetest.Options{
		"early": {}, "later": {Later: true}, "later under an early loader": {Later: true, Loader: zetest.SystemLoader},
	} {
		t.Run(name, func(t *testing.T) {
			flagged := o.Later && o.Loader == zetest.PrefixLoader
			onTestDriver(t, o,
				driverCase{"calls of a launch", func(r Rig, d *zetest.Driver) { launchMakesFewCalls(r, d, flagged) }},
				driverCase{"pools", poolsRecycleAndShrink}, driverCase{"waiters", eventIsKeptForItsWaiters},
				driverCase{"shortages", shortagesLoseNothing}, driverCase{"lost device", lostDeviceCloses},
				driverCase{"shared memory", signalsSurviveMigration}, driverCase{"fills", fillsLeaveTheDriverNoPatterns})
		})
	}
}

func launchMakesFewCalls(r Rig, d *zetest.Driver, flagged bool) {
	k, x := r.Kernel(kernels, "step_on"), Upload(r, make([]uint32, 6)...)
	calls := func() (n []int) {
		for _, function := range []string{
			"zeCommandListAppendLaunchKernel", "zeCommandListAppendBarrier", "zeKernelSetArgumentValue",
			"zeKernelSuggestGroupSize", "zeKernelSetGroupSize", "zeEventCreate",
		} {
			n = append(n, d.Calls(function))
		}
		return n
	}
	launch := func() { _ = r.Queue.Launch(k, sycl.Range(6), x, uint32(1)) }
	launch()
	want := calls()
	assert.Zero(r, testing.AllocsPerRun(9, launch))
	if want[0] += 10; !flagged {
		want[1] += 10
	}
	assert.Equal(r, want, calls())
	assert.EqualValues(r, 88573, Download(r, x)[5]) // eleven steps
	assert.ErrorIs(r, r.Queue.Launch(k, sycl.Range(1<<32), x, uint32(1)), sycl.ErrNotSupported)
}

func poolsRecycleAndShrink(r Rig, d *zetest.Driver) {
	burst := func(n int) (peak int) {
		d.Hold(true)
		for range n {
			Must(r.Queue.Barrier())(r)
		}
		peak = d.Live()["event"]
		d.Hold(false)
		require.NoError(r, r.Queue.Wait(r.Context()))
		return peak
	}
	assert.GreaterOrEqual(r, burst(5000), 5000)
	assert.Less(r, d.Live()["event"], 800)
	assert.Less(r, d.Live()["event pool"], 13)
	burst(400)
	created := d.Calls("zeEventCreate")
	for range 5 {
		burst(400)
	}
	assert.Less(r, d.Calls("zeEventCreate")-created, 200, "events are used again")
}

// The first event ends, and is closed, long before the device gets to the commands that wait for it.
func eventIsKeptForItsWaiters(r Rig, d *zetest.Driver) {
	slow, step := r.Kernel(kernels, "slow"), r.Kernel(kernels, "step_on")
	other, busy := Keep(r.Device.NewQueue())(r), Upload[uint32](r, 0)
	d.Hold(true)
	require.NoError(r, r.Queue.Launch(slow, sycl.Range(1), busy, slowRounds(r.Info)/4))
	x := Zeros[uint32](r, 1)
	require.NoError(r, r.Queue.Launch(step, sycl.Range(1), x, uint32(2)))
	first := Must(other.Barrier())(r)
	Must(r.Queue.Submit(step, sycl.Range(1), []*sycl.Event{first}, x, uint32(1)))(r)
	d.Hold(false)
	require.NoError(r, first.Wait(r.Context()))
	assert.Equal(r, []uint32{7}, Download(r, x))
}

func shortagesLoseNothing(r Rig, d *zetest.Driver) {
	step, x := r.Kernel(kernels, "step_on"), Upload[uint32](r, 0)
	require.NoError(r, r.Device.LimitPool(0)) // which leaves nothing to try again with
	for _, function := range []string{"zeMemAllocDevice", "zeContextMakeMemoryResident", "zeCommandListAppendMemoryFill"} {
		d.FailNth(function, 1, ze.ErrOutOfDeviceMemory)
		b, err := sycl.Alloc[byte](r.Device, 1)
		if err == nil {
			err = errors.Join(r.Queue.Launch(step, sycl.Range(1), b, uint32(0)), b.Close())
		}
		require.ErrorIs(r, err, sycl.ErrOutOfDeviceMemory, function)
		require.ErrorContains(r, err, "UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ("+function)
	}
	require.NoError(r, r.Device.TrimPool(r.Context()))
	q := Keep(r.Device.NewQueue(sycl.OutOfOrder()))(r)
	for _, failure := range []struct {
		function string
		nth      int
	}{{"zeEventPoolCreate", 1}, {"zeEventCreate", 1}, {"zeCommandListAppendBarrier", 1}, {"zeCommandListAppendBarrier", 2}} {
		d.FailNth(failure.function, failure.nth, ze.ErrOutOfHostMemory)
		var err error
		for i := 0; err == nil && i < 100; i++ {
			_, err = q.Tag()
		}
		require.ErrorIs(r, err, sycl.ErrOutOfHostMemory, failure.function)
	}

	// Wait works without a marker, and although the driver's wait fails.
	require.NoError(r, r.Queue.Launch(step, sycl.Range(1), x, uint32(4)))
	d.FailNth("zeCommandListAppendBarrier", 1, ze.ErrOutOfHostMemory)
	d.FailNth("zeEventHostSynchronize", 1, ze.ErrOutOfHostMemory)
	require.NoError(r, r.Queue.Wait(r.Context()))
	assert.Equal(r, []uint32{4}, Download(r, x))

	// An event that cannot be reset is not used again.
	d.Fail("zeEventHostReset", ze.ErrUnknown)
	tagsAdvance(r, q, 5)
	d.Heal()
}

func tagsAdvance(r Rig, q *sycl.Queue, n int) {
	var previous time.Duration
	for range n {
		at := Must(Must(q.Tag())(r).Time(r.Context()))(r)
		require.Greater(r, at, previous)
		previous = at
	}
}

func lostDeviceCloses(r Rig, d *zetest.Driver) {
	loseDevice(r, d, func() { d.FailNth("zeEventHostSynchronize", 1, ze.ErrDeviceLost) })
	assert.ErrorIs(r, errorOf(sycl.Alloc[byte](r.Device, 1<<20)), sycl.ErrDeviceLost)
}

func loseDevice(r Rig, d *zetest.Driver, lose func()) {
	k, x := r.Kernel(kernels, "step_on"), Upload[uint32](r, 1)
	d.Hold(true)
	e := Must(r.Queue.Submit(k, sycl.Range(1), nil, x, uint32(1)))(r)
	tag := Must(r.Queue.Tag())(r)
	Must(sycl.ReadAsync(r.Queue, make([]uint32, 1), x))(r)
	lose()
	for _, err := range []error{e.Wait(r.Context()), errorOf(tag.Time(r.Context())), r.Queue.Wait(r.Context())} {
		require.ErrorIs(r, err, sycl.ErrDeviceLost)
	}
	require.ErrorIs(r, r.Queue.Launch(k, sycl.Range(1), x, uint32(1)), sycl.ErrDeviceLost)
	for _, c := range []io.Closer{k, x, r.Queue} {
		require.NoError(r, c.Close())
	}
}

func signalsSurviveMigration(r Rig, _ *zetest.Driver) {
	x := Keep(sycl.Alloc[uint32](r.Device, 1, sycl.Shared()))(r)
	require.NoError(r, r.Queue.Launch(r.Kernel(kernels, "step_on"), sycl.Range(1), x, uint32(1)))
	testenv.RequireSignalsWork(r)
}

func fillsLeaveTheDriverNoPatterns(r Rig, d *zetest.Driver) {
	const n = 1001
	x := Upload(r, make([]uint16, n)...)
	want, before := slices.Repeat([]uint16{0}, n), d.Calls("zeCommandListAppendMemoryFill")
	for i, low := range []int{1, 2, 4, 8} { // each alignment has its kernel
		high := n - 1 - 200*i
		Must(sycl.Fill(r.Queue, Keep(x.View(low, high))(r), uint16(low)))(r)
		copy(want[low:], slices.Repeat([]uint16{uint16(low)}, high-low))
	}
	assert.Equal(r, want, Download(r, x))
	assert.Equal(r, before, d.Calls("zeCommandListAppendMemoryFill"))
}

func TestLevelZeroFindsAHungDevice(t *testing.T) {
	onTestDriver(t, zetest.Options{}, driverCase{"hang", func(r Rig, d *zetest.Driver) { loseDevice(r, d, d.Hang) }})
}

func TestLevelZeroTimesSurviveWrapsAndResets(t *testing.T) {
	for name, o := range map[string]zetest.Options{
		"32 bits in nanoseconds": {TimestampBits: 32, KernelTimestampBits: 32, NanosecondResolution: true},
		"36 and 32 bits":         {},
		"64 bits":                {TimestampBits: 64, KernelTimestampBits: 64, Later: true},
	} {
		t.Run(name, func(t *testing.T) { onTestDriver(t, o, driverCase{"clock", timesFollowTheHost}) })
	}
}

func timesFollowTheHost(r Rig, d *zetest.Driver) {
	const pause = 150 * time.Millisecond
	now := func() (before time.Time, at time.Duration, after time.Time) {
		return time.Now(), Must(Must(r.Queue.Tag())(r).Time(r.Context()))(r), time.Now()
	}
	wrap := uint64(0)
	d.SetClock(wrap - uint64(pause/2/zetest.TickNanoseconds)) // whatever the bits, they all wrap during the pause
	for _, meanwhile := range []func(){func() {}, func() { d.SetClock(1 << 30) }} {
		early, first, late := now()
		meanwhile()
		time.Sleep(pause)
		before, second, after := now()
		assert.Greater(r, second-first, before.Sub(late)-time.Millisecond)
		assert.Less(r, second-first, after.Sub(early)+time.Millisecond)
	}
	tagsAdvance(r, r.Queue, 200)
}

func TestLevelZeroBufferOver4GB(t *testing.T) {
	const size = 4<<30 + 4096
	t.Run("refused", func(t *testing.T) {
		onTestDriver(t, zetest.Options{}, driverCase{"alloc", func(r Rig, _ *zetest.Driver) {
			assert.ErrorIs(r, errorOf(sycl.Alloc[byte](r.Device, size)), sycl.ErrOutOfDeviceMemory)
		}})
	})
	t.Run("allowed", func(t *testing.T) {
		// Clearing 4 GB would take them from the machine. Memory that is never touched costs nothing.
		onTestDriver(t, zetest.Options{LargeAllocations: true}, driverCase{"launch", func(r Rig, _ *zetest.Driver) {
			k := r.Kernel(sycl.OpenCLC(`__kernel void f(__global uchar *x, ulong at) { x[at] = 7; }`), "f")
			b := Uninitialised[byte](r, size)
			require.NoError(r, r.Queue.Launch(k, sycl.Range(1), b, uint64(size-1)))
			assert.Equal(r, []byte{7}, Download(r, Keep(b.View(size-1, size))(r)))
		}})
	})
}

func TestLevelZeroReadingsAndSubDevices(t *testing.T) {
	onTestDriver(t, zetest.Options{Later: true, SubDevices: 2}, driverCase{"readings", func(r Rig, _ *zetest.Driver) {
		m := Must(r.Device.Monitor())(r)
		Zeros[byte](r, 1<<20)
		used, total, err := m.Memory()
		require.NoError(r, err)
		assert.Equal(r, []int64{1 << 20, r.Info.GlobalMemory}, []int64{used, total})
		time.Sleep(10 * time.Millisecond)
		assert.InDelta(r, zetest.Celsius, Must(m.Temperature())(r), 0.01)
		assert.InDelta(r, zetest.Watts, Must(m.Power())(r), 0.1)
		assert.InDelta(r, zetest.Utilization, Must(m.Utilization())(r), 0.01)
	}}, driverCase{"sub-device", func(r Rig, _ *zetest.Driver) {
		require.Equal(r, 2, r.Info.SubDevices)
		r.Setenv("ONEAPI_DEVICE_SELECTOR", "")
		tile := Open(r.T, "level_zero:0.1")
		x := Upload[uint32](tile, 2)
		require.NoError(r, tile.Queue.Launch(tile.Kernel(kernels, "step_on"), sycl.Range(1), x, uint32(1)))
		assert.Equal(r, []uint32{7}, Download(tile, x))
		assert.ErrorIs(r, errorOf(tile.Device.Monitor()), sycl.ErrNotSupported)
	}})
}

func TestExhaustionOnLevelZero(t *testing.T) {
	zetest.Run(t, zetest.Options{Env: OnlyLevelZero}, func(d *zetest.Driver) {
		function := func(s step) string {
			if s == stepKernel {
				return "zeKernelCreate"
			}
			return "zeModuleCreate"
		}
		codes := map[error]ze.Code{
			sycl.ErrOutOfHostMemory: ze.ErrOutOfHostMemory, sycl.ErrOutOfDeviceMemory: ze.ErrOutOfDeviceMemory, errOther: ze.ErrUnknown,
		}
		testExhaustion(t, "", faults{
			conditions: []error{sycl.ErrOutOfDeviceMemory, sycl.ErrOutOfHostMemory},
			fail: func(s step, condition error, always bool) {
				if always {
					d.Fail(function(s), codes[condition])
				} else {
					d.FailNth(function(s), 1, codes[condition])
				}
			},
			heal:  d.Heal,
			calls: func(s step) int { return d.Calls(function(s)) },
			live:  func() (int, int) { return d.Live()["module"], d.Live()["kernel"] },
		})
	})
}
