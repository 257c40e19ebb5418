// Package measure times rivals in turn, so that a noisy machine slows them alike.
package measure

import (
	"math"
	"slices"
	"time"
)

// Loop makes warm calls of some work, then more, and returns how long those others took.
type Loop func(warm, calls int) (time.Duration, error)

// Timed returns the Loop of a function that makes some number of calls. The function holds the loop, so
// that a call pays for no closure.
func Timed(repeat func(calls int) error) Loop {
	return func(warm, calls int) (time.Duration, error) {
		if err := repeat(warm); err != nil {
			return 0, err
		}
		start := time.Now()
		err := repeat(calls)
		return time.Since(start), err
	}
}

// rounds is the number of samples that a budget is cut into. Work that outlasts the budget gets fewRounds.
const rounds, fewRounds = 12, 3

// Best returns the seconds that one call of each loop takes: the least of several samples, taken in turn.
// Each loop gets about budget in all.
func Best(budget time.Duration, loops ...Loop) ([]float64, error) {
	return BestAfter(0, budget, loops...)
}

// BestAfter is Best for loops that need some time, before each sample, to wake their threads or to fill the caches.
func BestAfter(warmUp, budget time.Duration, loops ...Loop) ([]float64, error) {
	sample := budget.Seconds() / rounds
	best, calls := make([]float64, len(loops)), make([]int, len(loops))
	for i := range loops {
		best[i], calls[i] = math.Inf(1), 1
	}
	for round := range rounds {
		if round >= fewRounds && slices.Min(best) > budget.Seconds() {
			break
		}
		for i, loop := range loops {
			// A sample that came out too short is taken again, longer: the clock's own cost would show in it.
			for long := false; !long; {
				warm := max((calls[i]+7)/8, int(math.Ceil(warmUp.Seconds()/best[i])))
				if best[i] > budget.Seconds() {
					warm = 0
				}
				took, err := loop(warm, calls[i])
				if err != nil {
					return nil, err
				}
				each := max(took, time.Nanosecond).Seconds() / float64(calls[i])
				long = took.Seconds() >= sample/2
				best[i] = min(best[i], each)
				calls[i] = int(math.Ceil(sample / best[i]))
			}
		}
	}
	return best, nil
}

// GeometricMean returns the mean that suits ratios.
func GeometricMean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}
