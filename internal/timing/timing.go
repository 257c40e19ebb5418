// Package timing keeps the process's histograms of how long each compiler takes.
package timing

import (
	"maps"
	"sync"
	"time"
)

// Bounds are the upper bounds of the buckets.
var Bounds = [...]time.Duration{
	time.Millisecond, 4 * time.Millisecond, 16 * time.Millisecond, 64 * time.Millisecond, 250 * time.Millisecond,
	time.Second, 4 * time.Second, 16 * time.Second, time.Minute,
}

// Histogram counts durations.
type Histogram struct {
	Count int64
	Sum   time.Duration
	// Within counts those of at most each of Bounds.
	Within [len(Bounds)]int64
}

var (
	mu     sync.Mutex
	stages = map[string]Histogram{}
)

// Record counts the time since start for a stage, of which there are few.
func Record(stage string, start time.Time) {
	took := time.Since(start)
	mu.Lock()
	defer mu.Unlock()
	h := stages[stage]
	h.Count++
	h.Sum += took
	for i, bound := range Bounds {
		if took <= bound {
			h.Within[i]++
		}
	}
	stages[stage] = h
}

// Stages returns the histogram of each stage that has run.
func Stages() map[string]Histogram {
	mu.Lock()
	defer mu.Unlock()
	return maps.Clone(stages)
}
