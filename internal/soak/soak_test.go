package soak

import (
	"context"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosycl/gosycl/internal/testenv"
)

const (
	goroutines = 64
	// patience is how long something may take before it counts as stuck or leaked.
	patience = time.Minute
	// The bounds of a soak's devices are low, so that they evict all the time.
	cachedPrograms, pooledBytes = 8, 1 << 20
)

// watchdog ends the process with the stack of each goroutine, unless stop is called in time. A deadline in a
// context would not find a call that ignores it, and would keep waits off the path that has none.
func watchdog(limit time.Duration, what string) (stop func() bool) {
	return time.AfterFunc(limit, func() {
		debug.SetTraceback("all")
		panic(what + " is stuck")
	}).Stop
}

func newJob(s *site, stream uint64) *job {
	return &job{site: s, Rand: rand.New(rand.NewPCG(*seed, stream)), ctx: context.Background()}
}

// openSite returns the job that owns a new site.
func openSite(t *testing.T, d driver, staged bool) *job {
	j := newJob(&site{selector: d.selector}, 0)
	require.NoError(t, attempt(func() { j.open(staged) }))
	return j
}

func TestSoak(t *testing.T) { eachDriver(t, soak) }

// soak works in rounds, on two devices that stay open throughout. It counts between the rounds, when all is still.
func soak(t *testing.T, d driver) {
	rounds, length := 6, 150*time.Millisecond
	if *duration > 0 {
		rounds = 15
		length = *duration / time.Duration(rounds)
	}
	defer watchdog(*duration+30*patience, "the soak")()
	owners := []*job{openSite(t, d, false), openSite(t, d, true)}
	var sites []*site
	for _, owner := range owners {
		owner.dev.LimitCache(cachedPrograms, 1<<30)
		require.NoError(t, owner.dev.LimitPool(pooledBytes))
		sites = append(sites, owner.site)
		// Each kind runs once in any case, which also makes what a device keeps from its first use on.
		for i, k := range kinds {
			require.NoError(t, newJob(owner.site, uint64(i)).run(k.run), k.name)
		}
	}
	empty := func() {
		for _, s := range sites {
			require.LessOrEqual(t, s.dev.CacheStats().Memory.Entries, cachedPrograms)
			require.LessOrEqual(t, s.dev.PoolStats().Bytes, int64(pooledBytes))
			require.NoError(t, s.queue.Wait(t.Context()))
			s.dev.ClearCache()
			require.NoError(t, s.dev.TrimPool(t.Context()))
		}
	}
	// A site has one each of these, and two kernels.
	n := len(sites)
	ours := map[string]int{"context": n, "device": n, "queue": n, "program": n, "kernel": 2 * n}
	settle := func() {
		require.Empty(t, lasting(func() map[string]int { empty(); return excess(objects(), ours) }), "objects left")
		empty()
	}
	settle()
	theirs := d.live()

	var history []census
	var jobs atomic.Uint64
	for round := range rounds {
		stop := watchdog(length+5*patience, "a round")
		mix(t, sites, &jobs, length)
		settle()
		stop()
		require.Empty(t, excess(d.live(), theirs, d.spare, d.spare), "handles left in the driver")
		require.Empty(t, d.violations())
		history = append(history, takeCensus(t))
		t.Logf("round %2d: %7d jobs, %v", round+1, jobs.Load(), history[round])
		history[round][resident] -= int(jobs.Load()) * d.kept >> 10
	}
	assert.Empty(t, growth(history), "growth after warm-up")

	for _, owner := range owners {
		require.NoError(t, owner.closeAll())
	}
	testenv.RequireLive(t, nil)
	assert.Empty(t, d.live(), "handles left in the driver")
	assert.Empty(t, d.violations())
}

// mix runs jobs for some time. A job's number and the seed decide all that it does.
func mix(t *testing.T, sites []*site, jobs *atomic.Uint64, length time.Duration) {
	var lots []kind
	for _, k := range kinds {
		for range k.weight {
			lots = append(lots, k)
		}
	}
	end := time.Now().Add(length)
	var all sync.WaitGroup
	for range goroutines {
		all.Go(func() {
			for more := true; more; more = time.Now().Before(end) && !t.Failed() {
				number := jobs.Add(1)
				j := newJob(sites[number%uint64(len(sites))], number)
				k := lots[j.IntN(len(lots))]
				ctx, cancel := context.WithCancel(j.ctx)
				if j.heads() { // waits take another path when they can be cancelled
					j.ctx = ctx
				}
				assert.NoError(t, j.run(k.run), "job %d (%s) of seed %d", number, k.name, *seed)
				cancel()
			}
		})
	}
	all.Wait()
	if t.Failed() {
		t.FailNow()
	}
}

// TestGaugesSeeLeaks leaks a little in each of a thousand jobs, far fewer than a long soak has.
func TestGaugesSeeLeaks(t *testing.T) {
	if !testenv.IsChild(t) {
		testenv.InChild(t)
		return
	}
	const rounds, jobs = 3, 350
	var kept [][]byte
	var parked sync.WaitGroup
	defer parked.Wait()
	release := make(chan struct{})
	defer close(release)
	var clean, leaky []census
	for range rounds {
		clean = append(clean, takeCensus(t))
	}
	require.Empty(t, growth(clean))
	for range rounds {
		for i := range jobs {
			kept = append(kept, slices.Repeat([]byte{1}, 128<<10))
			if i%8 == 0 {
				file, err := os.Open(os.DevNull)
				require.NoError(t, err)
				parked.Go(func() {
					defer file.Close()
					runtime.LockOSThread()
					<-release
				})
			}
		}
		leaky = append(leaky, takeCensus(t))
	}
	runtime.KeepAlive(kept)
	assert.Len(t, growth(leaky), len(gauges))
}
