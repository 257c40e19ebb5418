package soak

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/gosycl/gosycl/internal/libc"
	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/internal/testenv"
)

// gauge is something of the process that a leak makes grow. Its slack is the growth that means nothing.
type gauge struct {
	name  string
	slack int
	read  func(testing.TB) int
}

const resident = "resident KB"

var gauges = []gauge{
	{"goroutines", 8, func(testing.TB) int { return runtime.NumGoroutine() }},
	// Go never ends a thread, and starts one whenever more goroutines than ever are inside a driver.
	{"threads", goroutines, testenv.Threads},
	{"descriptors", 8, testenv.Descriptors},
	{"Go heap KB", 1 << 10, func(testing.TB) int {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc >> 10)
	}},
	{resident, 64 << 10, func(t testing.TB) int { return testenv.Resident(t) >> 10 }},
}

// census has a reading of each gauge.
type census map[string]int

func takeCensus(t testing.TB) census {
	runtime.GC() // what a sync.Pool or a cleanup holds takes two collections
	debug.FreeOSMemory()
	libc.Trim()
	c := census{}
	for _, g := range gauges {
		c[g.name] = g.read(t)
	}
	return c
}

// growth compares the last third of a history with the first, which is the warm-up. A leak raises even the lowest
// of the late readings, which a busy moment does not. It also adds something in most rounds, unlike what grows in a
// few steps up to a bound: Intel's CPU runtime takes 30 MB whenever more builds than ever run at once.
func growth(history []census) (grown []string) {
	third := len(history) / 3
	for _, g := range gauges {
		var readings, steps []int
		for i, c := range history {
			if readings = append(readings, c[g.name]); i >= third {
				steps = append(steps, readings[i]-readings[i-1])
			}
		}
		slices.Sort(steps)
		rise, steady := slices.Min(readings[len(readings)-third:])-slices.Max(readings[:third]), steps[(len(steps)-1)/2]*len(steps)
		if min(rise, steady) > g.slack {
			grown = append(grown, fmt.Sprint(g.name, ": ", readings))
		}
	}
	return grown
}

func withoutZeros(counts map[string]int) map[string]int {
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	return counts
}

// objects counts what the runtime owns, apart from the compilers, which come and go by themselves.
func objects() map[string]int {
	live := own.Live()
	delete(live, "worker")
	delete(live, "library")
	return live
}

// excess returns by how much the counts exceed the sum of the allowances.
func excess(counts map[string]int, allowances ...map[string]int) map[string]int {
	for kind := range counts {
		for _, allowed := range allowances {
			counts[kind] = max(0, counts[kind]-allowed[kind])
		}
	}
	return withoutZeros(counts)
}

// lasting returns what count still finds once the device has had time to finish with everything.
func lasting(count func() map[string]int) map[string]int {
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Millisecond) {
		if left := count(); len(left) == 0 || time.Now().After(deadline) {
			return left
		}
	}
}
