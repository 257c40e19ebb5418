package team_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/gemm/internal/team"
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
				team.Enter()
				team.Run(work(func(task, member int) {
					assert.False(t, inside[member].Swap(true))
					runs[task]++
					inside[member].Store(false)
				}), tasks, min(tasks, 4))
				team.Leave()
				for _, n := range runs {
					assert.Equal(t, 1, n)
				}
			}
		})
	}
	wg.Wait()
}

func TestHelpersTakeOnlyIdleThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	require.Eventually(t, func() bool { return team.Helpers() == 0 }, time.Minute, time.Millisecond)
	for callers := 1; callers <= 5; callers++ {
		free := max(1, 5-callers)
		assert.Equal(t, free, team.Enter())
		defer team.Leave()

		// Each task waits until all the threads that are due have come.
		var members sync.Map
		var arrived atomic.Int64
		team.Run(work(func(_, member int) {
			if _, known := members.LoadOrStore(member, true); !known {
				arrived.Add(1)
			}
			assert.Eventually(t, func() bool { return arrived.Load() >= int64(free) }, time.Minute, time.Millisecond)
		}), 8, 4)
		assert.EqualValues(t, free, arrived.Load())
		require.Eventually(t, func() bool { return team.Helpers() == 0 }, time.Minute, time.Millisecond)
	}
}
