package team_test

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/team"
	"github.com/gosycl/gosycl/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type work func(task, member int)

func (w work) Do(task, member int) { w(task, member) }

func TestEveryTaskRunsOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			for tasks := 1; tasks < 200; tasks++ {
				runs := make([]int, tasks)
				var inside [4]atomic.Bool
				crew := team.Gather(min(tasks, 4), time.Second)
				crew.Run(work(func(task, member int) {
					assert.False(t, inside[member].Swap(true))
					runs[task]++
					inside[member].Store(false)
				}), tasks)
				crew.Leave()
				for _, n := range runs {
					assert.Equal(t, 1, n)
				}
			}
		})
	}
	wg.Wait()
}

func TestCallerWaitsForALongTask(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var begun, ended atomic.Bool
	crew := team.Gather(2, time.Second)
	defer crew.Leave()
	crew.Run(work(func(_, member int) {
		if member == 0 {
			assert.Eventually(t, begun.Load, time.Minute, time.Millisecond)
			return
		}
		begun.Store(true)
		time.Sleep(20 * time.Millisecond)
		ended.Store(true)
	}), 2)
	assert.True(t, ended.Load())
}

func TestOnlyEnoughWorkWakesHelpers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	require.Eventually(t, func() bool { return team.Helpers() == 0 }, time.Minute, time.Millisecond)
	size := func() int {
		crew := team.Gather(4, 10*time.Microsecond)
		defer crew.Leave()
		return crew.Size()
	}
	for range 30 {
		time.Sleep(2 * time.Millisecond)
		require.Equal(t, 1, size(), "short jobs with pauses between them")
	}
	for i := 0; size() != 4; i++ {
		require.Less(t, i, 1_000_000, "a run of short jobs")
	}
}

func TestCopy(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	src := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(src) // it never fails
	for _, n := range []int{0, 1, 4096, 4097, 2<<20 + 1} {
		dst := make([]byte, n+1)
		team.Copy(dst[:n], src[:n], 4096, 3)
		assert.True(t, bytes.Equal(append(slices.Clone(src[:n]), 0), dst), "%d bytes", n)
	}
}

func TestHelpersTakeOnlyIdleThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	require.Eventually(t, func() bool { return team.Helpers() == 0 }, time.Minute, time.Millisecond)
	for callers := 1; callers <= 5; callers++ {
		free := max(1, 5-callers)
		crew := team.Gather(4, time.Second)
		assert.Equal(t, free, crew.Size())

		// Each task waits until all the threads that are due have come.
		var members sync.Map
		var arrived atomic.Int64
		crew.Run(work(func(_, member int) {
			if _, known := members.LoadOrStore(member, true); !known {
				arrived.Add(1)
			}
			assert.Eventually(t, func() bool { return arrived.Load() >= int64(free) }, time.Minute, time.Millisecond)
		}), 8)
		crew.Leave()
		defer team.Gather(1, 0).Leave()
		assert.EqualValues(t, free, arrived.Load())
		require.Eventually(t, func() bool { return team.Helpers() == 0 }, time.Minute, time.Millisecond)
	}
}
